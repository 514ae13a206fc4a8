/* Awareness is asked at run time: an MPI that was built with CUDA may still have it switched off,
 * and then crashes on a device pointer. */
#include "comm/devices.h"

#include <string.h>
#if defined(OPEN_MPI) && OPEN_MPI
#include <mpi-ext.h>
#endif

#include "base/machine.h"
#include "base/text.h"
#include "comm/collective.h"

const char *const awareness_names[AWARENESS_CHOICES + 1] = {
    [AWARE_AUTO] = "auto", [AWARE_YES] = "yes", [AWARE_NO] = "no"};

const char *devices_compiled_awareness(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_CUDA_AWARE_SUPPORT ? "yes" : "no";
#else
    return "not stated";
#endif
}

bool devices_query_awareness(void) {
#if defined(MPIX_GPU_SUPPORT_CUDA)
    /* MPICH before 4.0 asserts in MPIX_Query_cuda_support if it was built without GPUs. */
    int aware = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &aware) == MPI_SUCCESS && aware;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support() == 1;
#elif defined(CRAY_MPICH_VERSION)
    return machine_setting("MPICH_GPU_SUPPORT_ENABLED") == 1;
#else
    return false;
#endif
}

static void fail_cuda(void *ctx, const char *call, const char *cause) {
    context_break(ctx, STATUS_CALL_FAILED, "%.*s failed: %s", (int)strcspn(call, "("), call, cause);
}

typedef struct card {
    char bus_id[32];
} card;

static void count_sharers(context *ctx, devices *d) {
    card mine = {""}, *cards = NEW(ctx, card, ctx->topology.host_ranks);
    memcpy(mine.bus_id, gpu_describe(d->gpu)->bus_id, sizeof mine.bus_id);
    if (!collective_agree(ctx)) {
        cards[ctx->topology.host_rank] = mine;
        collective_reduce_on(ctx, ctx->topology.host_comm, cards,
                             (size_t)ctx->topology.host_ranks * sizeof mine, MPI_BYTE, MPI_BOR);
        for (int i = 0; i < ctx->topology.host_ranks; i++)
            d->sharers += !strcmp(cards[i].bus_id, mine.bus_id);
        d->any_shared = collective_any(ctx, d->sharers > 1);
        d->all_mps = !collective_any(ctx, !gpu_describe(d->gpu)->mps);
        d->mps_unknown = collective_any(ctx, !gpu_describe(d->gpu)->mps_known);
    }
    alloc_free(cards);
}

int devices_open(context *ctx, awareness_choice choice, devices *d) {
    *d = (devices){.overridden = choice != AWARE_AUTO};
    char why[GPU_TEXT_BYTES] = "";
    d->gpu = gpu_open(fail_cuda, ctx, why);
    d->mpi_aware =
        d->overridden ? choice == AWARE_YES : !collective_any(ctx, !devices_query_awareness());
    int64_t lacking = collective_sum(ctx, !d->gpu);
    if (!lacking) {
        count_sharers(ctx, d);
        return ctx->failure.status;
    }
    if (lacking < ctx->ranks)
        snprintf(d->why_none, sizeof d->why_none,
                 "rank %d on %s: ", ctx->topology.launch_rank[ctx->rank], ctx->topology.host);
    text_append(d->why_none, sizeof d->why_none, "%s", why);
    collective_broadcast(ctx, d->why_none, sizeof d->why_none,
                         (int)collective_max(ctx, d->gpu ? -1 : ctx->rank));
    devices_close(d);
    return STATUS_OK;
}

void devices_close(devices *d) {
    gpu_close(d->gpu);
    d->gpu = NULL;
}

bool devices_would_fit(context *ctx, const devices *d, double bytes, char why[MESSAGE_BYTES]) {
    /* The sum over the host bounds a card's share, and so does the largest times its sharers. */
    double on_host = bytes, largest = bytes, free_bytes = (double)gpu_free_bytes(d->gpu);
    collective_reduce_on(ctx, ctx->topology.host_comm, &on_host, 1, MPI_DOUBLE, MPI_SUM);
    collective_reduce_on(ctx, ctx->topology.host_comm, &largest, 1, MPI_DOUBLE, MPI_MAX);
    double on_card = d->sharers == 1 ? bytes : LESSER(on_host, largest * d->sharers);
    snprintf(why, MESSAGE_BYTES,
             "needs about %s of device memory on GPU %d of %s, which has %s free",
             text_bytes(on_card).text, gpu_describe(d->gpu)->device, ctx->topology.host,
             text_bytes(free_bytes).text);
    return !collective_complain(ctx, on_card > free_bytes, why);
}

const char *devices_caveat(const devices *d, const char *engine) {
    if (d->nccl_loops_back && !strcmp(engine, "nccl"))
        return d->any_shared ? "loopback, shared card" : "loopback";
    return d->any_shared ? "shared card" : NULL;
}
