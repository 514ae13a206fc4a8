/* The collectives that steer a run. They are never timed, so when ranks outnumber cores they
 * sleep: MPICH spins, which makes each call cost tens of milliseconds there. All are collective
 * over the context. */
#pragma once

#include "base/context.h"

enum { TAG_BYTES = 1 };

void barrier(const context *ctx);
/* Lets all ranks go on as nearly at once as it can. The largest result bounds how far apart. */
double start_together(const context *ctx);
void broadcast(const context *ctx, void *data, size_t bytes, int root);
void all_gather(const context *ctx, const void *mine, size_t bytes, void *all);
void gather(const context *ctx, const void *mine, size_t bytes, void *all, int root);
void all_to_all(const context *ctx, const void *send, size_t bytes_each, void *receive);

/* In place. */
void all_reduce(const context *ctx, void *values, size_t count, MPI_Datatype type, MPI_Op op);
void all_reduce_on(const context *ctx, MPI_Comm comm, void *values, size_t count, MPI_Datatype type,
                   MPI_Op op);

int64_t sum_over_ranks(const context *ctx, int64_t value);
int64_t max_over_ranks(const context *ctx, int64_t value);
double max_real_over_ranks(const context *ctx, double value);
bool any_rank(const context *ctx, bool condition);

/* Each process's peak resident memory, summed. */
int64_t peak_memory_bytes(const context *ctx);

/* Whether any rank complains. If so, every rank's `why` becomes that of one that does. */
bool share_complaint(const context *ctx, bool complains, char why[MESSAGE_BYTES]);

/* Replaces each value with its sum over the lower ranks. */
void sum_below_rank(const context *ctx, int64_t *values, size_t count);

/* Not collective. Completes the requests in the context's style of waiting. */
void wait_for(const context *ctx, int count, MPI_Request *requests);

/* Not collective. Blocking transfers of any length. */
void send_bytes(const context *ctx, const void *data, size_t bytes, int to);
void receive_bytes(const context *ctx, void *data, size_t bytes, int from);

void sleep_seconds(double seconds);

/* MPI_STATUSES_IGNORE, hidden from gcc 11 and later, which take MPICH's for an empty array. */
static inline MPI_Status *no_statuses(void) {
    MPI_Status *none = MPI_STATUSES_IGNORE;
    __asm__("" : "+r"(none));
    return none;
}

/* Call after each poll that found nothing, with the number of such polls in a row. */
static inline void yield_if_crowded(const context *ctx, unsigned idle_polls) {
    enum { POLLS_BEFORE_SLEEP = 32 };
    if (ctx->wait == WAIT_SLEEP && idle_polls >= POLLS_BEFORE_SLEEP && idle_polls % 8 == 0)
        sleep_seconds(1e-6);
}

/* MPI counts are ints; longer transfers go in pieces of this size. */
#define MAX_TRANSFER_BYTES ((size_t)1 << 30)
