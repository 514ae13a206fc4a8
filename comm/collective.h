/* The collectives that steer a run: the port's, and those built on them. */
#pragma once

#include "comm/port/collectives.h"

/* Gives every rank the failure of the lowest rank that has one, and returns its status. */
int collective_agree(context *ctx);

/* Whether an MPI call that is collective over `comm` worked on all its ranks. If only on some, what
 * it made there must be left alone, since freeing it would wait for the others. */
bool collective_check_mpi(context *ctx, MPI_Comm comm, int code, const char *call);

#define TRIED_TOGETHER(ctx, comm, call) collective_check_mpi(ctx, comm, WAITING(ctx, call), #call)

/* In place. */
void collective_reduce(context *ctx, void *values, size_t count, MPI_Datatype type, MPI_Op op);

int64_t collective_sum(context *ctx, int64_t value);
int64_t collective_max(context *ctx, int64_t value);
double collective_max_real(context *ctx, double value);
bool collective_any(context *ctx, bool condition);

/* The first of up to 16 values that is not the same on all ranks, or -1. */
int collective_first_difference(context *ctx, const int64_t *values, int count);

/* Whether any rank complains. If so, every rank's `why` becomes that of one that does. */
bool collective_complain(context *ctx, bool complains, char why[MESSAGE_BYTES]);

/* Each process's peak resident memory, summed. */
int64_t collective_peak_memory(context *ctx);

/* Whether each host can give its ranks `bytes` more each; if not, `why` says so. */
bool collective_would_fit(context *ctx, double bytes, char why[MESSAGE_BYTES]);
