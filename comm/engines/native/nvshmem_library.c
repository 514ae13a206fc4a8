/* A process has one NVSHMEM, which counts its users and stops with the last. It always spans the
 * ranks that first started it, so a second user must have the same ones. */
#include "comm/engines/native/nvshmem_library.h"

#include <stdio.h>

#include "base/random.h"
#include "comm/collective.h"
#include "comm/engines/native/peer_library.h"

enum { START_WITH_ID = 1 << 3, VERSION_1 = 1 << 16 };
enum { NOT_STARTED, BOOTSTRAPPED, STARTED, STARTED_WITHOUT_WAITS };

/* Each begins with its version and size. */
typedef struct nvshmem_id {
    int version;
    char bytes[124];
} nvshmem_id;

typedef struct nvshmem_attributes {
    int version;
    void *mpi_comm;
    struct {
        int version;
        struct {
            int version;
            nvshmem_id *id;
            int rank, ranks;
        } by_id;
        char reserved[96];
    } arguments;
} nvshmem_attributes;

#define SHARED_CARD_ADVICE                                                     \
    "NVSHMEM cannot wait for a signal on a shared card, unless MPS is on and " \
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE is at most 100 divided by the ranks"

/* Tells one start from another, for the process; 0 if it was the program's own. */
static uint64_t start_token;

static bool load(const context *ctx, nvshmem_library *n, char why[MESSAGE_BYTES]) {
    const peer_function functions[] = {{"nvshmem_malloc", &n->allocate},
                                       {"nvshmem_free", &n->release},
                                       {"nvshmemx_putmem_signal_on_stream", &n->put_with_signal},
                                       {"nvshmemx_signal_op_on_stream", &n->signal},
                                       {"nvshmemx_signal_wait_until_on_stream", &n->wait_until},
                                       {"nvshmemx_init_status", &n->status},
                                       {"nvshmem_my_pe", &n->own_pe},
                                       {"nvshmem_n_pes", &n->pes},
                                       {"nvshmemx_get_uniqueid", &n->get_id},
                                       {"nvshmemx_set_attr_uniqueid_args", &n->set_id},
                                       {"nvshmemx_hostlib_init_attr", &n->start},
                                       {"nvshmemx_hostlib_finalize", &n->stop}};
    return peer_library_load(ctx, "NVSHMEM", "libnvshmem_host.so.3", functions, COUNT_OF(functions),
                             why);
}

void nvshmem_library_needs(context *ctx, const devices *d, engine_needs *need) {
    if (load(ctx, &(nvshmem_library){0}, need->refusal) && d->sharers > 1 && !d->all_mps &&
        !d->mps_unknown)
        snprintf(need->refusal, sizeof need->refusal, SHARED_CARD_ADVICE);
    peer_library_warn_if_crowded(ctx, "NVSHMEM",
                                 !need->refusal[0] &&
                                     machine_setting("NVSHMEM_DISABLE_LOCAL_ONLY_PROXY") < 1);
}

/* Whether it is running already. A failure is noted if that is for other ranks than these. */
static bool is_running(context *ctx, const nvshmem_library *n) {
    bool running = n->status() >= STARTED;
    int64_t facts[] = {running, running ? (int64_t)(start_token >> 1) : 0,
                       running && n->pes() != ctx->ranks};
    if (collective_first_difference(ctx, facts, COUNT_OF(facts)) >= 0 || facts[2])
        context_fail(ctx, STATUS_UNAVAILABLE,
                     "NVSHMEM is running on another set of ranks, and a process can have only one");
    return running;
}

static void start(context *ctx, nvshmem_library *n, bool running) {
    nvshmem_id id = {VERSION_1 + sizeof id};
    nvshmem_attributes a = {
        VERSION_1 + sizeof a,
        NULL,
        {VERSION_1 + sizeof a.arguments, {VERSION_1 + sizeof a.arguments.by_id}}};
    if (!running && ctx->rank == 0 && n->get_id(&id))
        context_fail(ctx, STATUS_UNAVAILABLE,
                     "nvshmemx_get_uniqueid failed on %s; NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME names "
                     "the interface that it uses",
                     ctx->topology.host);
    if (collective_agree(ctx))
        return;
    collective_broadcast(ctx, &id, sizeof id, 0);
    for (size_t i = 0; !running && i < sizeof id.bytes; i++)
        start_token = random_at(i ? start_token : 1, (uint8_t)id.bytes[i]);
    cpu_mask binding = peer_library_unbind();
    n->started =
        !n->set_id(ctx->rank, ctx->ranks, &id, &a) && !WAITING(ctx, n->start(START_WITH_ID, &a));
    machine_allow_cpus(&binding);
    /* It returns 0 even if only its bootstrap has worked, and would then exit at the next call. */
    if (!n->started || n->status() < STARTED)
        context_fail(ctx, STATUS_UNAVAILABLE,
                     "NVSHMEM did not start on %s; NVSHMEM_DEBUG=WARN says why",
                     ctx->topology.host);
    else if (n->status() == STARTED_WITHOUT_WAITS)
        context_fail(ctx, STATUS_UNAVAILABLE, SHARED_CARD_ADVICE);
}

int nvshmem_library_open(context *ctx, nvshmem_library *n) {
    char why[MESSAGE_BYTES];
    *n = (nvshmem_library){.pe_of = NEW(ctx, int, ctx->ranks)};
    if (!load(ctx, n, why))
        context_fail(ctx, STATUS_UNAVAILABLE, "%s", why);
    if (!collective_agree(ctx))
        start(ctx, n, is_running(ctx, n));
    /* Stopping is collective, so it is left running unless it started everywhere. */
    n->started = !collective_any(ctx, !n->started);
    if (!collective_agree(ctx))
        collective_all_gather(ctx, &(int){n->own_pe()}, sizeof(int), n->pe_of);
    return ctx->failure.status;
}

void nvshmem_library_close(nvshmem_library *n) {
    if (n->started)
        n->stop();
    alloc_free(n->pe_of);
}
