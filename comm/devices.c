/* Awareness is asked at run time: an MPI that was built with CUDA may still have it switched off,
 * and then crashes on a device pointer. */
#include "comm/devices.h"

#include <string.h>
#if defined(OPEN_MPI) && OPEN_MPI
#include <mpi-ext.h>
#endif

#include "base/alloc.h"
#include "base/collective.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/text.h"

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

static int launcher_local_rank(void) {
    const char *names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (machine_setting(names[i]) >= 0)
            return (int)machine_setting(names[i]);
    return -1;
}

void devices_preselect(void) {
    if (launcher_local_rank() >= 0)
        gpu_preselect(launcher_local_rank());
}

static void fail_cuda(const char *call, const char *cause) {
    fail_now(STATUS_BAD_INPUT, "%.*s failed: %s", (int)strcspn(call, "("), call, cause);
}

typedef struct card {
    char bus_id[32];
} card;

static void count_sharers(context *ctx, devices *d) {
    card mine = {""}, *cards = NEW(ctx, card, ctx->host_ranks);
    memcpy(mine.bus_id, gpu_describe(d->gpu)->bus_id, sizeof mine.bus_id);
    if (!agree(ctx)) {
        cards[ctx->host_rank] = mine;
        all_reduce_on(ctx, ctx->host_comm, cards, (size_t)ctx->host_ranks * sizeof mine, MPI_BYTE,
                      MPI_BOR);
        for (int i = 0; i < ctx->host_ranks; i++)
            d->sharers += !strcmp(cards[i].bus_id, mine.bus_id);
        d->any_shared = any_rank(ctx, d->sharers > 1);
        d->all_mps = !any_rank(ctx, !gpu_describe(d->gpu)->mps);
    }
    alloc_free(cards);
}

int devices_open(context *ctx, awareness_choice choice, devices *d) {
    *d = (devices){.overridden = choice != AWARE_AUTO};
    char why[GPU_TEXT_BYTES] = "";
    d->gpu = gpu_open(launcher_local_rank() >= 0 ? launcher_local_rank() : ctx->host_rank,
                      fail_cuda, why);
    d->mpi_aware = d->overridden ? choice == AWARE_YES : !any_rank(ctx, !devices_query_awareness());
    int64_t lacking = sum_over_ranks(ctx, !d->gpu);
    if (!lacking) {
        count_sharers(ctx, d);
        return ctx->status;
    }
    if (lacking < ctx->ranks)
        snprintf(d->why_none, sizeof d->why_none, "rank %d on %s: ", ctx->launch_rank[ctx->rank],
                 ctx->host);
    text_append(d->why_none, sizeof d->why_none, "%s", why);
    broadcast(ctx, d->why_none, sizeof d->why_none,
              (int)max_over_ranks(ctx, d->gpu ? -1 : ctx->rank));
    devices_close(d);
    return STATUS_OK;
}

void devices_close(devices *d) {
    gpu_close(d->gpu);
    d->gpu = NULL;
}

bool devices_would_fit(const context *ctx, const devices *d, double bytes,
                       char why[MESSAGE_BYTES]) {
    /* The sum over the host bounds a card's share, and so does the largest times its sharers. */
    double on_host = bytes, largest = bytes, free_bytes = (double)gpu_free_bytes(d->gpu);
    all_reduce_on(ctx, ctx->host_comm, &on_host, 1, MPI_DOUBLE, MPI_SUM);
    all_reduce_on(ctx, ctx->host_comm, &largest, 1, MPI_DOUBLE, MPI_MAX);
    double on_card = d->sharers == 1 ? bytes : LESSER(on_host, largest * d->sharers);
    snprintf(why, MESSAGE_BYTES,
             "needs about %s of device memory on GPU %d of %s, which has %s free",
             text_bytes(on_card).text, gpu_describe(d->gpu)->device, ctx->host,
             text_bytes(free_bytes).text);
    return !share_complaint(ctx, on_card > free_bytes, why);
}
