/* What one rank of the application has sent. Every call is thread-safe. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

typedef enum {
    SEEN_POINT_TO_POINT,
    SEEN_NEIGHBORHOOD,
    SEEN_TO_SELF,
    SEEN_OUTSIDE,
    SEEN_COLLECTIVE,
    SEEN_ONE_SIDED,
    SEEN_LOST,
    SEEN_KINDS
} seen_kind;

/* So many messages of one size to one rank of MPI_COMM_WORLD. */
typedef struct sent_count {
    int64_t target, bytes, messages;
} sent_count;

void tally_begin(void);

/* A message to a rank of `comm`. With a `persistent` request it counts at each start, and not now.
 */
void tally_send(MPI_Comm comm, int target, MPI_Count count, MPI_Datatype type, seen_kind kind,
                const MPI_Request *persistent);
void tally_start(MPI_Request request);
void tally_forget(MPI_Request request);
void tally_left_out(seen_kind kind);

/* The ranks of `comm` that a neighbourhood collective sends to, in its order. */
int tally_neighbors(MPI_Comm comm, const int **neighbors);

/* Ends the counting. The counts are in order of target and size; the caller frees them. */
sent_count *tally_end(int *count, int64_t seen[SEEN_KINDS]);
