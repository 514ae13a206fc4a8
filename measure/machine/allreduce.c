/* Every round has new numbers, and its result is checked against a closed form. */
#include "measure/machine/allreduce.h"

#include <string.h>

#include "base/random.h"
#include "comm/collective.h"
#include "comm/engine.h"
#include "comm/ranks.h"

static MPI_Op mpi_op(reduce_op op) {
    return op == REDUCE_MIN ? MPI_MIN : op == REDUCE_MAX ? MPI_MAX : MPI_SUM;
}

static void by_library(const reduction *r) {
    CHECKED(r->ctx,
            MPI_Allreduce(r->given, r->result, r->count, MPI_DOUBLE, mpi_op(r->op), r->ctx->comm));
}

static void by_reduce_and_broadcast(const reduction *r) {
    CHECKED(r->ctx,
            MPI_Reduce(r->given, r->result, r->count, MPI_DOUBLE, mpi_op(r->op), 0, r->ctx->comm));
    CHECKED(r->ctx, MPI_Bcast(r->result, r->count, MPI_DOUBLE, 0, r->ctx->comm));
}

static void trade(const reduction *r, int to, double *into, int from) {
    MPI_Request requests[2];
    CHECKED(r->ctx,
            MPI_Irecv(into, r->count, MPI_DOUBLE, from, TAG_DATA, r->ctx->comm, &requests[0]));
    CHECKED(r->ctx,
            MPI_Isend(r->result, r->count, MPI_DOUBLE, to, TAG_DATA, r->ctx->comm, &requests[1]));
    CHECKED(r->ctx, MPI_Waitall(2, requests, wait_no_statuses()));
}

static void merge_from(const reduction *r, int to, int from) {
    trade(r, to, r->other, from);
    CHECKED(r->ctx, MPI_Reduce_local(r->other, r->result, r->count, MPI_DOUBLE, mpi_op(r->op)));
}

/* Each rank beyond the largest power of two first hands its values to a partner below it, and gets
 * the result from that partner at the end. */
static void by_recursive_doubling(const reduction *r) {
    int rank = r->ctx->rank, core = 1;
    while (core <= r->ctx->ranks / 2)
        core *= 2;
    bool has_guest = rank + core < r->ctx->ranks;
    memcpy(r->result, r->given, (size_t)r->count * sizeof *r->result);
    if (rank >= core) {
        trade(r, rank - core, r->other, rank - core);
        memcpy(r->result, r->other, (size_t)r->count * sizeof *r->result);
        return;
    }
    if (has_guest)
        merge_from(r, MPI_PROC_NULL, rank + core);
    for (int distance = 1; distance < core; distance *= 2)
        merge_from(r, rank ^ distance, rank ^ distance);
    if (has_guest)
        trade(r, rank + core, r->other, MPI_PROC_NULL);
}

const reduce_method *reduce_method_at(size_t index) {
    static const reduce_method methods[] = {{"library", by_library},
                                            {"reduce-bcast", by_reduce_and_broadcast},
                                            {"doubling", by_recursive_doubling}};
    return index < COUNT_OF(methods) ? &methods[index] : NULL;
}

int reduce_next_size(int ranks, int most) {
    int64_t next = ranks < 16            ? ranks + 1
                   : ranks & (ranks - 1) ? (int64_t)ranks / 3 * 4
                                         : ranks / 2 * 3;
    return ranks == most ? 0 : (int)LESSER(next, most);
}

/* The ranks hold base + 0 to base + P - 1, in a rotation that differs for each element and round.
 */
static double base_of(const reduction *r, int element) {
    return (double)(random_at(r->round, (uint64_t)element) >> 44);
}

static void fill(reduction *r) {
    r->round++;
    for (int i = 0; i < r->count; i++)
        r->given[i] = base_of(r, i) + (double)((r->round + (uint64_t)i + (uint64_t)r->ctx->rank) %
                                               (uint64_t)r->ctx->ranks);
}

typedef struct reduce_case {
    reduction reduction;
    const reduce_method *method;
} reduce_case;

static void run(void *data, double phases[MAX_PHASES]) { // NOLINT(readability-non-const-parameter)
    const reduce_case *c = data;
    (void)phases;
    c->method->run(&c->reduction);
}

static void check(void *data) {
    reduce_case *c = data;
    reduction *r = &c->reduction;
    double ranks = r->ctx->ranks;
    for (int i = 0; i < r->count && !r->ctx->failure.status; i++) {
        double base = base_of(r, i), expected = r->op == REDUCE_MIN ? base
                                                : r->op == REDUCE_MAX
                                                    ? base + ranks - 1
                                                    : ranks * (base + (ranks - 1) / 2);
        if (r->result[i] != expected)
            context_fail(
                r->ctx, STATUS_WRONG_DATA,
                "wrong result from the %s method on %d ranks: element %d on rank %d (on %s) is "
                "%.17g, and should be %.17g",
                c->method->name, r->ctx->ranks, i, r->ctx->rank, r->ctx->topology.host,
                r->result[i], expected);
    }
    fill(r);
}

static void measure_among(context *ctx, reduce_case *c, effort asked, reduce_times *times) {
    reduction *r = &c->reduction;
    r->given = NEW(ctx, double, 3 * (int64_t)r->count);
    if (r->given) {
        r->result = r->given + r->count;
        r->other = r->result + r->count;
        fill(r);
    }
    if (!repeat_timed(ctx, asked, &(repetition){c, run, check, true, .activity = "allreduce"},
                      &times->rounds)) {
        times->mean = times->rounds.own_mean / ctx->ranks;
        collective_reduce(ctx, &times->mean, 1, MPI_DOUBLE, MPI_SUM);
        times->least_mean = -collective_max_real(ctx, -times->rounds.own_mean);
        times->most_mean = collective_max_real(ctx, times->rounds.own_mean);
    }
    alloc_free(r->given);
}

int reduce_measure(context *ctx, int ranks, const reduce_method *method, reduce_op op, int count,
                   effort asked, reduce_times *times) {
    context members;
    if (!ranks_split(ctx, ctx->rank < ranks, &members) && members.ranks)
        measure_among(&members, &(reduce_case){{&members, op, count}, method}, asked, times);
    return ranks_rejoin(ctx, &members);
}
