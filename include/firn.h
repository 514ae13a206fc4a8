/* libfirn: the halo exchange that `firn halo` measures, for your own program.
 *
 * Each rank owns some entries of a distributed array, and keeps ghosts: copies of entries that
 * other ranks own. Say once which entry each ghost mirrors, and then exchange as often as you like.
 * Here each rank owns 100 doubles, and mirrors the first one of the next rank:
 *
 *     int owner = (rank + 1) % ranks;
 *     int64_t index = 0;
 *     firn_halo *halo;
 *     double *x;
 *     if (firn_halo_create(MPI_COMM_WORLD, 100, 1, &owner, &index, MPI_DOUBLE, 1, NULL, &halo) ||
 *         firn_halo_allocate(halo, (void **)&x)) {
 *         fprintf(stderr, "%s\n", firn_error_message());
 *         return 1;
 *     }
 *     for (int step = 0; step < steps; step++) {
 *         compute(x);                                // writes x[0] to x[99]
 *         firn_halo_update_begin(halo, x, x + 100);
 *         use_interior(x);                           // whatever needs no ghost
 *         firn_halo_update_end(halo);
 *         use_boundary(x);                           // x[100] is now the next rank's x[0]
 *     }
 *     firn_halo_free(&halo);
 *
 * Build it with `mpicc program.c $(pkg-config --cflags --libs firn)`.
 *
 * The library times the ways of exchanging that your machine has, and keeps the fastest. Any array
 * will do, but those from firn_halo_allocate are faster, since neighbours on a node reach them
 * directly. To tune a built program, set FIRN_OPTIONS, as in FIRN_OPTIONS="engine=isend".
 *
 * Every call that can fail returns 0 or one of the codes below. A collective call fails on all
 * ranks alike, and the program may go on. The library never aborts, prints or starts a thread,
 * though NCCL and NVSHMEM may, if you choose them. docs/library.md is the full manual. */
#ifndef FIRN_H
#define FIRN_H

#include <mpi.h>
#include <stdint.h>

/* pkg-config says which MPI the library has. With the other one a program would link, and crash. */
#if defined(FIRN_FOR_OPEN_MPI) && FIRN_FOR_OPEN_MPI != defined(OPEN_MPI)
#error "libfirn was built with another MPI; pkg-config --variable=mpicc firn names its compiler"
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FIRN_SUCCESS = 0,
    FIRN_ERROR_ARGUMENT = 1,    /* a bad argument or option, or a call out of turn */
    FIRN_ERROR_MEMORY = 2,      /* the host or the GPU has too little */
    FIRN_ERROR_UNAVAILABLE = 3, /* the engine or the memory cannot work here */
    /* After these two the halo can only be freed, and other ranks may not know of them. */
    FIRN_ERROR_EXCHANGE = 4, /* an MPI or CUDA call failed, or a neighbour left */
    FIRN_ERROR_DEADLINE = 5  /* a neighbour was later than the option `deadline` allows */
};

typedef struct firn_halo firn_halo;

/* Collective. This rank owns `owned` entries. Its ghost g mirrors entry owner_indices[g] of rank
 * owner_ranks[g]: in any order, repeats and its own entries included. Both count from 0. An entry
 * is `width` values of a predefined MPI type. The lists may be freed afterwards.
 *
 * `options` is NULL, or words such as "engine=shared memory=cuda". The default is
 * "engine=auto memory=host". After a failure *halo is NULL. */
int firn_halo_create(MPI_Comm comm, int64_t owned, int64_t ghosts, const int *owner_ranks,
                     const int64_t *owner_indices, MPI_Datatype type, int width,
                     const char *options, firn_halo **halo);

/* Collective. Ends any exchange that is in flight, frees the halo's arrays, and sets *halo to NULL.
 * It does nothing if that is NULL already. */
int firn_halo_free(firn_halo **halo);

/* Collective, and optional. A zeroed array of the owned entries and then the ghosts, in the halo's
 * memory, which neighbours on the node can reach directly. It may be called several times, between
 * exchanges, and its arrays last as long as the halo. */
int firn_halo_allocate(firn_halo *halo, void **values);

/* Every rank makes the same exchanges on a halo, in the same order and one at a time. The arrays
 * may differ from one exchange to the next, and from rank to rank. A begin never waits for another
 * rank, so several halos may be in flight, begun in any order; but with nccl and nvshmem, in the
 * same order on all ranks. */

/* Owners to ghosts. Until the end, `owned` may be read but not written, and `ghosts` not touched.
 * From then until this rank's next begin, no neighbour reads or writes either. */
int firn_halo_update_begin(firn_halo *halo, const void *owned, void *ghosts);
int firn_halo_update_end(firn_halo *halo);

/* Ghosts into their owners, by MPI_SUM, MPI_MIN or MPI_MAX. The order depends only on the lists and
 * on which ranks share a node, so the result is the same in every run and with every engine. Until
 * the end, `ghosts` may be read but not written. `owned` is touched only within the end. */
int firn_halo_reduce_begin(firn_halo *halo, const void *ghosts, void *owned, MPI_Op op);
int firn_halo_reduce_end(firn_halo *halo);

/* Optional. Moves the exchange along during long work between a begin and its end. Never waits. */
int firn_halo_progress(firn_halo *halo);

/* For GPU memory: the cudaStream_t on which the program works on its arrays. From now on a begin
 * comes after what is queued there, and an end before what is queued next.
 *
 * On memory=cuda with the engines nccl and nvshmem, and on one node cuda-ipc and auto, a begin and
 * an end then only queue work, unless waiter=host was given. They return at once, and can be
 * captured in a CUDA graph. If a wait fails on the device, the halo's next call says so: after
 * synchronising, ask firn_halo_progress. Other engines make the host wait for the stream, as all do
 * for the default stream until this is called. */
int firn_halo_set_stream(firn_halo *halo, void *cuda_stream);

/* The engine that carries updates, and the one that carries reductions. `auto` chooses each for
 * itself, and chooses again at the first firn_halo_allocate. The text is never freed. */
const char *firn_halo_engine(const firn_halo *halo);
const char *firn_halo_reduce_engine(const firn_halo *halo);

/* A figure of this rank, by name:
 *   "update_messages", "reduce_messages"   the messages that it sends in one exchange
 *   "update_bytes", "reduce_bytes"         the payload that other ranks get from it in one
 *   "update_wire_bytes", "reduce_wire_bytes"   what it really sends to other nodes in one
 *   "update_on_stream", "reduce_on_stream"     1 if a begin and an end only queue work
 *   "copied_bytes"     what the library itself copied or combined in the last exchange
 *   "choosing_us"      the time that choosing among engines has taken, in microseconds */
int firn_halo_figure(const firn_halo *halo, const char *name, int64_t *figure);

/* Of this thread's last failure; empty if it has had none. */
const char *firn_error_message(void);

#ifdef __cplusplus
}
#endif

#endif
