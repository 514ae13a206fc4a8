/* Wraps collective and one-sided calls. Neighbourhood and all-to-all calls, in which ranks send
 * each other their own data, are recorded as messages. The rest are only counted by kind, as left
 * out. */
#include "record/intercept.h"

#if defined(OPEN_MPI) && !defined(HAS_MPI_4_CALLS)
#include <mpi-ext.h>
#endif

static int rank_in(MPI_Comm comm) {
    int rank = 0;
    PMPI_Comm_rank(comm, &rank);
    return rank;
}

static int size_of(MPI_Comm comm) {
    int size = 0;
    PMPI_Comm_size(comm, &size);
    return size;
}

static bool has_bytes(MPI_Count count, MPI_Datatype type) {
    return tally_bytes(count, type) > 0;
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,performance-no-int-to-ptr): names and types; MPI_IN_PLACE
#if defined(HAS_MPI_4_CALLS)
#define PERSISTENT(Name, suffix, ...) INTERCEPT(MPI_##Name##_init##suffix, __VA_ARGS__)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT(Name, suffix, ...) INTERCEPT(MPIX_##Name##_init, __VA_ARGS__)
#else
#define PERSISTENT(Name, suffix, ...)
#endif

#define EVERY_FORM(Name, name, suffix, parameters, arguments, parts) \
    INTERCEPT(MPI_##Name##suffix, parameters, arguments, parts; tally_done(NULL)) \
    INTERCEPT(MPI_I##name##suffix, AND_REQUEST(parameters), WITH_REQUEST(arguments), parts; tally_started(*request)) \
    PERSISTENT(Name, suffix, AND_INFO(parameters), WITH_INFO(arguments), parts; tally_prepared(*request))

#define EVEN(Count) (const void *buffer, Count count, MPI_Datatype type, void *into, Count room, MPI_Datatype into_type, MPI_Comm comm)
#define EVEN_ARGUMENTS (buffer, count, type, into, room, into_type, comm)
#define GATHERED(Count, Place) \
    (const void *buffer, Count count, MPI_Datatype type, void *into, const Count rooms[], const Place places[], MPI_Datatype into_type, MPI_Comm comm)
#define GATHERED_ARGUMENTS (buffer, count, type, into, rooms, places, into_type, comm)
#define UNEVEN(Count, Place, Types) \
    (const void *buffer, const Count counts[], const Place starts[], Types type, void *into, const Count rooms[], \
     const Place places[], Types into_type, MPI_Comm comm)
#define UNEVEN_ARGUMENTS (buffer, counts, starts, type, into, rooms, places, into_type, comm)
#define IN_PLACE (buffer == MPI_IN_PLACE)

/* The counts and types may depend on i, the peer's position. */
#define WITH_NEIGHBORS(count, type) \
    const communicator *known = tally_communicator(comm); \
    for (int i = 0; known && i < known->target_count; i++) \
        tally_send(comm, known->targets[i], count, type, SEEN_NEIGHBORHOOD); \
    for (int i = 0; known && i < known->source_count; i++) \
        tally_receive(comm, known->sources[i])

/* Zero counts are skipped, since programs use them for the ranks that are not neighbours. */
#define WITH_ALL(count, type, room, into_type) \
    const communicator *known = tally_communicator(comm); \
    for (int i = 0; known && i < known->size; i++) { \
        bool receives = has_bytes(room, into_type); \
        if (receives) \
            tally_receive(comm, i); \
        if (IN_PLACE ? receives : has_bytes(count, type)) \
            tally_send(comm, i, IN_PLACE ? room : count, IN_PLACE ? into_type : type, SEEN_ALL_TO_ALL); \
    }

#define FLOWS(Count, Place, suffix) \
    EVERY_FORM(Neighbor_allgather, neighbor_allgather, suffix, EVEN(Count), EVEN_ARGUMENTS, WITH_NEIGHBORS(count, type)) \
    EVERY_FORM(Neighbor_alltoall, neighbor_alltoall, suffix, EVEN(Count), EVEN_ARGUMENTS, WITH_NEIGHBORS(count, type)) \
    EVERY_FORM(Neighbor_allgatherv, neighbor_allgatherv, suffix, GATHERED(Count, Place), GATHERED_ARGUMENTS, WITH_NEIGHBORS(count, type)) \
    EVERY_FORM(Neighbor_alltoallv, neighbor_alltoallv, suffix, UNEVEN(Count, Place, MPI_Datatype), UNEVEN_ARGUMENTS, WITH_NEIGHBORS(counts[i], type)) \
    EVERY_FORM(Neighbor_alltoallw, neighbor_alltoallw, suffix, UNEVEN(Count, MPI_Aint, const MPI_Datatype *), UNEVEN_ARGUMENTS, WITH_NEIGHBORS(counts[i], type[i])) \
    EVERY_FORM(Alltoall, alltoall, suffix, EVEN(Count), EVEN_ARGUMENTS, WITH_ALL(count, type, room, into_type)) \
    EVERY_FORM(Alltoallv, alltoallv, suffix, UNEVEN(Count, Place, MPI_Datatype), UNEVEN_ARGUMENTS, WITH_ALL(counts[i], type, rooms[i], into_type)) \
    EVERY_FORM(Alltoallw, alltoallw, suffix, UNEVEN(Count, Place, const MPI_Datatype *), UNEVEN_ARGUMENTS, WITH_ALL(counts[i], type[i], rooms[i], into_type[i]))

/* The bytes are this rank's own block. On an intercommunicator, ranks that pass a negative root
 * (MPI_ROOT or MPI_PROC_NULL) have none. */
#define LEFT_OUT(Name, name, suffix, parameters, arguments, KIND, bytes) \
    EVERY_FORM(Name, name, suffix, parameters, arguments, tally_left_out(LEFT_OUT_##KIND, bytes))
#define SENT_OR(otherwise) (IN_PLACE ? tally_bytes(otherwise, into_type) : tally_bytes(count, type))
#define RECEIVED_OR(otherwise) (into == MPI_IN_PLACE ? tally_bytes(otherwise, type) : tally_bytes(room, into_type))
#define UNLESS_REMOTE(bytes) (root < 0 ? 0 : bytes)

#define ROOTED(Count) (const void *buffer, Count count, MPI_Datatype type, void *into, Count room, MPI_Datatype into_type, int root, MPI_Comm comm)
#define ROOTED_ARGUMENTS (buffer, count, type, into, room, into_type, root, comm)
#define REDUCTION(Counts) (const void *buffer, void *into, Counts count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
#define REDUCTION_ARGUMENTS (buffer, into, count, type, op, comm)

#define OTHER_COLLECTIVES(Count, Place, suffix) \
    LEFT_OUT(Bcast, bcast, suffix, (void *buffer, Count count, MPI_Datatype type, int root, MPI_Comm comm), (buffer, count, type, root, comm), \
             BCAST, root == MPI_PROC_NULL ? 0 : tally_bytes(count, type)) \
    LEFT_OUT(Gather, gather, suffix, ROOTED(Count), ROOTED_ARGUMENTS, GATHER, UNLESS_REMOTE(SENT_OR(room))) \
    LEFT_OUT(Scatter, scatter, suffix, ROOTED(Count), ROOTED_ARGUMENTS, SCATTER, UNLESS_REMOTE(RECEIVED_OR(count))) \
    LEFT_OUT(Gatherv, gatherv, suffix, \
             (const void *buffer, Count count, MPI_Datatype type, void *into, const Count rooms[], const Place places[], MPI_Datatype into_type, int root, MPI_Comm comm), \
             (buffer, count, type, into, rooms, places, into_type, root, comm), GATHER, UNLESS_REMOTE(SENT_OR(rooms[root]))) \
    LEFT_OUT(Scatterv, scatterv, suffix, \
             (const void *buffer, const Count counts[], const Place starts[], MPI_Datatype type, void *into, Count room, MPI_Datatype into_type, int root, MPI_Comm comm), \
             (buffer, counts, starts, type, into, room, into_type, root, comm), SCATTER, UNLESS_REMOTE(RECEIVED_OR(counts[root]))) \
    LEFT_OUT(Allgather, allgather, suffix, EVEN(Count), EVEN_ARGUMENTS, ALLGATHER, SENT_OR(room)) \
    LEFT_OUT(Allgatherv, allgatherv, suffix, GATHERED(Count, Place), GATHERED_ARGUMENTS, ALLGATHER, SENT_OR(rooms[rank_in(comm)])) \
    LEFT_OUT(Reduce, reduce, suffix, (const void *buffer, void *into, Count count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm), \
             (buffer, into, count, type, op, root, comm), REDUCE, UNLESS_REMOTE(tally_bytes(count, type))) \
    LEFT_OUT(Allreduce, allreduce, suffix, REDUCTION(Count), REDUCTION_ARGUMENTS, ALLREDUCE, tally_bytes(count, type)) \
    LEFT_OUT(Scan, scan, suffix, REDUCTION(Count), REDUCTION_ARGUMENTS, SCAN, tally_bytes(count, type)) \
    LEFT_OUT(Exscan, exscan, suffix, REDUCTION(Count), REDUCTION_ARGUMENTS, SCAN, tally_bytes(count, type)) \
    LEFT_OUT(Reduce_scatter_block, reduce_scatter_block, suffix, REDUCTION(Count), REDUCTION_ARGUMENTS, \
             REDUCE_SCATTER, size_of(comm) * tally_bytes(count, type)) \
    EVERY_FORM(Reduce_scatter, reduce_scatter, suffix, REDUCTION(const Count *), REDUCTION_ARGUMENTS, \
               MPI_Count all = 0; for (int i = size_of(comm); i--;) all += count[i]; \
               tally_left_out(LEFT_OUT_REDUCE_SCATTER, tally_bytes(all, type)))

#define ACCESSED(KIND, count) tally_left_out(LEFT_OUT_##KIND, tally_bytes(count, target_type)); tally_done(NULL)
#define ACCESS(Name, name, suffix, parameters, arguments, KIND) \
    INTERCEPT(MPI_##Name##suffix, parameters, arguments, ACCESSED(KIND, room)) \
    INTERCEPT(MPI_R##name##suffix, AND_REQUEST(parameters), WITH_REQUEST(arguments), ACCESSED(KIND, room))
#define TARGET(Count) int target, MPI_Aint place, Count room, MPI_Datatype target_type
#define TARGET_ARGUMENTS target, place, room, target_type

#define ONE_SIDED(Count, suffix) \
    ACCESS(Put, put, suffix, (const void *buffer, Count count, MPI_Datatype type, TARGET(Count), MPI_Win window), \
           (buffer, count, type, TARGET_ARGUMENTS, window), PUT) \
    ACCESS(Get, get, suffix, (void *buffer, Count count, MPI_Datatype type, TARGET(Count), MPI_Win window), \
           (buffer, count, type, TARGET_ARGUMENTS, window), GET) \
    ACCESS(Accumulate, accumulate, suffix, (const void *buffer, Count count, MPI_Datatype type, TARGET(Count), MPI_Op op, MPI_Win window), \
           (buffer, count, type, TARGET_ARGUMENTS, op, window), ACCUMULATE) \
    ACCESS(Get_accumulate, get_accumulate, suffix, \
           (const void *buffer, Count count, MPI_Datatype type, void *into, Count into_count, MPI_Datatype into_type, TARGET(Count), MPI_Op op, MPI_Win window), \
           (buffer, count, type, into, into_count, into_type, TARGET_ARGUMENTS, op, window), ACCUMULATE)

FLOWS(int, int, )
OTHER_COLLECTIVES(int, int, )
ONE_SIDED(int, )
LEFT_OUT(Barrier, barrier, , (MPI_Comm comm), (comm), BARRIER, 0)
INTERCEPT(MPI_Fetch_and_op, (const void *buffer, void *into, MPI_Datatype target_type, int target, MPI_Aint place, MPI_Op op, MPI_Win window),
          (buffer, into, target_type, target, place, op, window), ACCESSED(ACCUMULATE, 1))
INTERCEPT(MPI_Compare_and_swap, (const void *buffer, const void *expected, void *into, MPI_Datatype target_type, int target, MPI_Aint place, MPI_Win window),
          (buffer, expected, into, target_type, target, place, window), ACCESSED(ACCUMULATE, 1))

#if MPI_VERSION >= 4
FLOWS(MPI_Count, MPI_Aint, _c)
OTHER_COLLECTIVES(MPI_Count, MPI_Aint, _c)
ONE_SIDED(MPI_Count, _c)
#endif
// NOLINTEND(bugprone-macro-parentheses,performance-no-int-to-ptr)
// clang-format on
