/* Finds out which ranks share a host or a node, and how many threads each may use. */
#include "base/context.h"

#include <string.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/alloc.h"
#include "base/collective.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/random.h"

static uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++)
        hash = random_mix(hash + (unsigned char)*text);
    return hash;
}

static int adopt_communicator(context *ctx, MPI_Comm comm) {
    ctx->comm = comm;
    CHECKED(MPI_Comm_rank(comm, &ctx->rank));
    CHECKED(MPI_Comm_size(comm, &ctx->ranks));
    ctx->host_comm = MPI_COMM_NULL;
    ctx->launch_rank = NEW(ctx, int, ctx->ranks);
    ctx->node_of = NEW(ctx, int, ctx->ranks);
    uint64_t *hosts = NEW(ctx, uint64_t, ctx->ranks);
    if (!agree(ctx)) {
        int launch_rank = 0, first_on_host = 0;
        CHECKED(MPI_Comm_rank(MPI_COMM_WORLD, &launch_rank));
        all_gather(ctx, &launch_rank, sizeof launch_rank, ctx->launch_rank);
        uint64_t host = hash_text(ctx->host);
        all_gather(ctx, &host, sizeof host, hosts);
        while (hosts[first_on_host] != host)
            first_on_host++;
        CHECKED(MPI_Comm_split(comm, first_on_host, ctx->rank, &ctx->host_comm));
        CHECKED(MPI_Comm_rank(ctx->host_comm, &ctx->host_rank));
        CHECKED(MPI_Comm_size(ctx->host_comm, &ctx->host_ranks));
    }
    alloc_free(hosts);
    return ctx->status;
}

/* Numbers the nodes from 0, given the lowest rank of this rank's node. */
static void number_nodes(context *ctx, int first_on_node) {
    all_gather(ctx, &first_on_node, sizeof first_on_node, ctx->node_of);
    ctx->nodes = 0;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        int first = ctx->node_of[rank];
        ctx->node_of[rank] = first == rank ? ctx->nodes++ : ctx->node_of[first];
    }
}

static int first_sharing_memory(const context *ctx) {
    MPI_Comm sharing;
    CHECKED(MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &sharing));
    int first = ctx->rank;
    all_reduce_on(ctx, sharing, &first, 1, MPI_INT, MPI_MIN);
    CHECKED(MPI_Comm_free(&sharing));
    return first;
}

static void share_cores(context *ctx, int threads) {
    cpu_mask allowed = machine_allowed_cpus(), on_host = allowed;
    all_reduce_on(ctx, ctx->host_comm, on_host.words, CPU_MASK_WORDS, MPI_UINT64_T, MPI_BOR);
    int host_cores = LESSER(cpu_mask_count(&on_host), machine_cpu_quota());
    ctx->oversubscribed = any_rank(ctx, ctx->host_ranks > host_cores);

    int fair_share = GREATER(1, LESSER(cpu_mask_count(&allowed), host_cores / ctx->host_ranks));
    ctx->threads = 1;
#ifdef _OPENMP
    if (!threads)
        threads = machine_setting("OMP_NUM_THREADS") > 0 ? omp_get_max_threads() : fair_share;
    ctx->threads = threads;
    omp_set_num_threads(threads);
#else
    (void)threads, (void)fair_share;
#endif
    int cores = cpu_mask_count(&allowed);
    if (any_rank(ctx, ctx->threads > cores))
        warn(ctx,
             "a rank has more threads than cores to run them on (rank 0: %d threads, %d cores); "
             "lower OMP_NUM_THREADS or change the launcher's binding",
             ctx->threads, cores);
}

int context_open(context *ctx, int ranks_per_node, int threads) {
    /* Until the cores are counted, assume that spinning would starve another rank. */
    wait_style asked = ctx->wait;
    ctx->wait = WAIT_SLEEP;
    if (gethostname(ctx->host, sizeof ctx->host - 1))
        strcpy(ctx->host, "unknown");

    MPI_Comm comm;
    CHECKED(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    CHECKED(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    if (adopt_communicator(ctx, comm))
        return ctx->status;
    number_nodes(ctx, first_sharing_memory(ctx));
    ctx->nodes_share_memory = true;
    if (ranks_per_node) {
        int first = ctx->rank - ctx->rank % ranks_per_node;
        ctx->nodes_share_memory = !any_rank(ctx, ctx->node_of[first] != ctx->node_of[ctx->rank]);
        number_nodes(ctx, first);
    }
    share_cores(ctx, threads);
    ctx->wait = asked != WAIT_AUTO ? asked : ctx->oversubscribed ? WAIT_SLEEP : WAIT_POLL;
    return STATUS_OK;
}

int context_split(context *whole, bool member, context *part) {
    MPI_Comm comm;
    CHECKED(MPI_Comm_split(whole->comm, member ? 0 : MPI_UNDEFINED, whole->rank, &comm));
    memset(part, 0, sizeof *part);
    if (member) {
        *part = *whole;
        if (adopt_communicator(part, comm)) {
            fail(whole, part->status, "%s", part->message);
        } else {
            int first = 0;
            while (whole->node_of[part->launch_rank[first]] != whole->node_of[whole->rank])
                first++;
            number_nodes(part, first);
        }
    }
    return agree(whole);
}

int context_rejoin(context *whole, context *part) {
    if (part->status)
        fail(whole, part->status, "%s", part->message);
    context_close(part);
    /* The ranks that stand aside must not spin on cores that the others share. */
    wait_style usual = whole->wait;
    whole->wait = WAIT_SLEEP;
    agree(whole);
    whole->wait = usual;
    return whole->status;
}

void context_close(context *ctx) {
    if (!ctx->ranks)
        return;
    if (ctx->host_comm != MPI_COMM_NULL)
        CHECKED(MPI_Comm_free(&ctx->host_comm));
    CHECKED(MPI_Comm_free(&ctx->comm));
    alloc_free(ctx->launch_rank);
    alloc_free(ctx->node_of);
    ctx->ranks = 0;
}
