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
    simulator_join(ctx);
    ctx->launch_rank = NEW(ctx, int, ctx->ranks);
    ctx->node_of = NEW(ctx, int, ctx->ranks);
    for (int rank = 0; ctx->launch_rank && rank < ctx->ranks; rank++)
        ctx->launch_rank[rank] = rank;
    return agree(ctx);
}

/* The lowest rank with this rank's host name. */
static int first_of_name(context *ctx) {
    uint64_t own = hash_text(ctx->host), *hosts = NEW(ctx, uint64_t, ctx->ranks);
    int first = 0;
    if (!agree(ctx)) {
        all_gather(ctx, &own, sizeof own, hosts);
        while (hosts[first] != own)
            first++;
    }
    alloc_free(hosts);
    return first;
}

/* Under a simulator all ranks share one real host, whatever their names. */
static void find_host(context *ctx) {
    if (SIMULATED)
        ctx->host_comm = ctx->comm;
    else
        CHECKED(MPI_Comm_split(ctx->comm, first_of_name(ctx), ctx->rank, &ctx->host_comm));
    CHECKED(MPI_Comm_rank(ctx->host_comm, &ctx->host_rank));
    CHECKED(MPI_Comm_size(ctx->host_comm, &ctx->host_ranks));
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

static int first_sharing_memory(context *ctx) {
#if SIMULATED
    return first_of_name(ctx);
#else
    MPI_Comm sharing;
    CHECKED(MPI_Comm_split_type(ctx->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &sharing));
    int first = ctx->rank;
    all_reduce_on(ctx, sharing, &first, 1, MPI_INT, MPI_MIN);
    CHECKED(MPI_Comm_free(&sharing));
    return first;
#endif
}

static void share_cores(context *ctx, int threads) {
    cpu_mask allowed = machine_allowed_cpus(), on_host = allowed;
    all_reduce_on(ctx, ctx->host_comm, on_host.words, CPU_MASK_WORDS, MPI_UINT64_T, MPI_BOR);
    int host_cores = LESSER(cpu_mask_count(&on_host), machine_cpu_quota());
    ctx->oversubscribed = any_rank(ctx, ctx->host_ranks > host_cores);

    int fair_share = GREATER(1, LESSER(cpu_mask_count(&allowed), host_cores / ctx->host_ranks));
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
    MPI_Comm comm = MPI_COMM_WORLD;
    if (SIMULATED) {
        simulator_host_name(ctx->host, sizeof ctx->host - 1);
    } else {
        if (gethostname(ctx->host, sizeof ctx->host - 1))
            strcpy(ctx->host, "unknown");
        CHECKED(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
        CHECKED(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    }
    if (adopt_communicator(ctx, comm))
        return ctx->status;
    find_host(ctx);
    number_nodes(ctx, first_sharing_memory(ctx));
    ctx->nodes_share_memory = true;
    if (ranks_per_node) {
        int first = ctx->rank - ctx->rank % ranks_per_node;
        ctx->nodes_share_memory = !any_rank(ctx, ctx->node_of[first] != ctx->node_of[ctx->rank]);
        number_nodes(ctx, first);
    }
    ctx->threads = 1;
    if (!SIMULATED)
        share_cores(ctx, threads);
    ctx->wait = SIMULATED             ? WAIT_BLOCK
                : asked != WAIT_AUTO  ? asked
                : ctx->oversubscribed ? WAIT_SLEEP
                                      : WAIT_POLL;
    return ctx->status;
}

static void free_communicator(MPI_Comm *comm) {
    if (*comm != MPI_COMM_NULL && *comm != MPI_COMM_WORLD)
        CHECKED(MPI_Comm_free(comm));
}

/* Numbers the nodes anew, given the number that this rank's had. */
static void renumber_nodes(context *ctx, int node) {
    int first = 0;
    all_gather(ctx, &node, sizeof node, ctx->node_of);
    while (ctx->node_of[first] != node)
        first++;
    number_nodes(ctx, first);
}

void context_renumber(context *ctx, int rank) {
    int node = ctx->node_of[ctx->rank];
    MPI_Comm old = ctx->comm;
    CHECKED(MPI_Comm_split(old, 0, rank, &ctx->comm));
    free_communicator(&old);
    ctx->rank = rank;
    renumber_nodes(ctx, node);
}

int context_split(context *whole, bool member, context *part) {
    MPI_Comm comm;
    CHECKED(MPI_Comm_split(whole->comm, member ? 0 : MPI_UNDEFINED, whole->rank, &comm));
    memset(part, 0, sizeof *part);
    if (member) {
        *part = *whole;
        if (!adopt_communicator(part, comm)) {
            all_gather(part, &whole->rank, sizeof whole->rank, part->launch_rank);
            find_host(part);
            renumber_nodes(part, whole->node_of[whole->rank]);
        }
        if (part->status)
            fail(whole, part->status, "%s", part->message);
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
    simulator_leave(ctx);
    if (!SIMULATED)
        free_communicator(&ctx->host_comm);
    free_communicator(&ctx->comm);
    alloc_free(ctx->launch_rank);
    alloc_free(ctx->node_of);
    ctx->ranks = 0;
}
