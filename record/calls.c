/* The MPI calls that send. Each is passed on first, and counted only if it succeeded. */
#include <stddef.h>

#include "record/tally.h"

#define LIST(...) __VA_ARGS__
#define INTERCEPT(name, parameters, arguments, counting) \
    EXPORTED int MPI_##name(LIST parameters) {           \
        int code = PMPI_##name(LIST arguments);          \
        if (code == MPI_SUCCESS) {                       \
            counting;                                    \
        }                                                \
        return code;                                     \
    }

// clang-format off
#define AND_REQUEST(parameters) (LIST parameters, MPI_Request *request)
#define WITH_REQUEST(arguments) (LIST arguments, request)
#define AND_INFO(parameters) (LIST parameters, MPI_Info info, MPI_Request *request)
#define WITH_INFO(arguments) (LIST arguments, info, request)

/* `count_type` and `suffix` give each call's form for large counts too. */
#define SEND_PARAMETERS(count_type) (const void *buffer, count_type count, MPI_Datatype type, int target, int tag, MPI_Comm comm)
#define SEND_ARGUMENTS (buffer, count, type, target, tag, comm)
#define SENT(persistent) tally_send(comm, target, count, type, SEEN_POINT_TO_POINT, persistent)

#define SEND_MODE(Mode, mode, count_type, suffix) \
    INTERCEPT(Mode##suffix, SEND_PARAMETERS(count_type), SEND_ARGUMENTS, SENT(NULL)) \
    INTERCEPT(I##mode##suffix, AND_REQUEST(SEND_PARAMETERS(count_type)), WITH_REQUEST(SEND_ARGUMENTS), SENT(NULL)) \
    INTERCEPT(Mode##_init##suffix, AND_REQUEST(SEND_PARAMETERS(count_type)), WITH_REQUEST(SEND_ARGUMENTS), SENT(request))

#define SWAPS(Name, count_type, suffix, Outcome) \
    INTERCEPT(Name##suffix, \
              (const void *buffer, count_type count, MPI_Datatype type, int target, int tag, void *into, count_type room, \
               MPI_Datatype into_type, int source, int source_tag, MPI_Comm comm, Outcome outcome), \
              (buffer, count, type, target, tag, into, room, into_type, source, source_tag, comm, outcome), SENT(NULL)) \
    INTERCEPT(Name##_replace##suffix, \
              (void *buffer, count_type count, MPI_Datatype type, int target, int tag, int source, int source_tag, \
               MPI_Comm comm, Outcome outcome), \
              (buffer, count, type, target, tag, source, source_tag, comm, outcome), SENT(NULL))

#define POINT_TO_POINT(count_type, suffix) \
    SEND_MODE(Send, send, count_type, suffix) SEND_MODE(Bsend, bsend, count_type, suffix) \
    SEND_MODE(Ssend, ssend, count_type, suffix) SEND_MODE(Rsend, rsend, count_type, suffix) \
    SWAPS(Sendrecv, count_type, suffix, MPI_Status *)

/* `count` and `type` may depend on i, the neighbour's position. */
#define TO_NEIGHBORS(count, type, persistent) \
    const int *neighbors = NULL; \
    for (int i = 0, degree = tally_neighbors(comm, &neighbors); i < degree; i++) \
        tally_send(comm, neighbors[i], count, type, SEEN_NEIGHBORHOOD, persistent)

#if MPI_VERSION >= 4
#define SINCE_MPI_4(definitions) definitions
#else
#define SINCE_MPI_4(definitions)
#endif

#define NEIGHBOR_CALL(name, suffix, parameters, arguments, count, type) \
    INTERCEPT(Neighbor_##name##suffix, parameters, arguments, TO_NEIGHBORS(count, type, NULL)) \
    INTERCEPT(Ineighbor_##name##suffix, AND_REQUEST(parameters), WITH_REQUEST(arguments), TO_NEIGHBORS(count, type, NULL)) \
    SINCE_MPI_4(INTERCEPT(Neighbor_##name##_init##suffix, AND_INFO(parameters), WITH_INFO(arguments), TO_NEIGHBORS(count, type, request)))

#define EVEN(count_type) (const void *buffer, count_type count, MPI_Datatype type, void *into, count_type room, MPI_Datatype into_type, MPI_Comm comm)
#define EVEN_ARGUMENTS (buffer, count, type, into, room, into_type, comm)
#define GATHERED(count_type, place_type) \
    (const void *buffer, count_type count, MPI_Datatype type, void *into, const count_type rooms[], const place_type places[], \
     MPI_Datatype into_type, MPI_Comm comm)
#define GATHERED_ARGUMENTS (buffer, count, type, into, rooms, places, into_type, comm)
#define UNEVEN(count_type, place_type, Types) \
    (const void *buffer, const count_type counts[], const place_type starts[], Types type, void *into, const count_type rooms[], \
     const place_type places[], Types into_type, MPI_Comm comm)
#define UNEVEN_ARGUMENTS (buffer, counts, starts, type, into, rooms, places, into_type, comm)

#define NEIGHBORHOOD(count_type, place_type, suffix) \
    NEIGHBOR_CALL(allgather, suffix, EVEN(count_type), EVEN_ARGUMENTS, count, type) \
    NEIGHBOR_CALL(alltoall, suffix, EVEN(count_type), EVEN_ARGUMENTS, count, type) \
    NEIGHBOR_CALL(allgatherv, suffix, GATHERED(count_type, place_type), GATHERED_ARGUMENTS, count, type) \
    NEIGHBOR_CALL(alltoallv, suffix, UNEVEN(count_type, place_type, MPI_Datatype), UNEVEN_ARGUMENTS, counts[i], type) \
    NEIGHBOR_CALL(alltoallw, suffix, UNEVEN(count_type, MPI_Aint, const MPI_Datatype *), UNEVEN_ARGUMENTS, counts[i], type[i])

POINT_TO_POINT(int, )
NEIGHBORHOOD(int, int, )
SINCE_MPI_4(SWAPS(Isendrecv, int, , MPI_Request *))
SINCE_MPI_4(INTERCEPT(Psend_init,
    (const void *buffer, int parts, MPI_Count count, MPI_Datatype type, int target, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request),
    (buffer, parts, count, type, target, tag, comm, info, request),
    tally_send(comm, target, parts * count, type, SEEN_POINT_TO_POINT, request)))
#if MPI_VERSION >= 4
POINT_TO_POINT(MPI_Count, _c)
NEIGHBORHOOD(MPI_Count, MPI_Aint, _c)
SWAPS(Isendrecv, MPI_Count, _c, MPI_Request *)
#endif

INTERCEPT(Start, (MPI_Request *request), (request), tally_start(*request))
INTERCEPT(Startall, (int count, MPI_Request requests[]), (count, requests), for (int i = 0; i < count; i++) tally_start(requests[i]))

/* What follows is no part of a pattern, and is counted only to say so. */
#define COLLECTIVE(Name, name, parameters, arguments) \
    INTERCEPT(Name, parameters, arguments, tally_left_out(SEEN_COLLECTIVE)) \
    INTERCEPT(I##name, AND_REQUEST(parameters), WITH_REQUEST(arguments), tally_left_out(SEEN_COLLECTIVE))

#define ROOTED (const void *buffer, int count, MPI_Datatype type, void *into, int room, MPI_Datatype into_type, int root, MPI_Comm comm)
#define ROOTED_ARGUMENTS (buffer, count, type, into, room, into_type, root, comm)
#define REDUCTION(Counts) (const void *buffer, void *into, Counts count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
#define REDUCTION_ARGUMENTS (buffer, into, count, type, op, comm)

COLLECTIVE(Barrier, barrier, (MPI_Comm comm), (comm))
COLLECTIVE(Bcast, bcast, (void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm), (buffer, count, type, root, comm))
COLLECTIVE(Gather, gather, ROOTED, ROOTED_ARGUMENTS)
COLLECTIVE(Scatter, scatter, ROOTED, ROOTED_ARGUMENTS)
COLLECTIVE(Gatherv, gatherv,
           (const void *buffer, int count, MPI_Datatype type, void *into, const int rooms[], const int places[], MPI_Datatype into_type, int root, MPI_Comm comm),
           (buffer, count, type, into, rooms, places, into_type, root, comm))
COLLECTIVE(Scatterv, scatterv,
           (const void *buffer, const int counts[], const int starts[], MPI_Datatype type, void *into, int room, MPI_Datatype into_type, int root, MPI_Comm comm),
           (buffer, counts, starts, type, into, room, into_type, root, comm))
COLLECTIVE(Allgather, allgather, EVEN(int), EVEN_ARGUMENTS)
COLLECTIVE(Alltoall, alltoall, EVEN(int), EVEN_ARGUMENTS)
COLLECTIVE(Allgatherv, allgatherv, GATHERED(int, int), GATHERED_ARGUMENTS)
COLLECTIVE(Alltoallv, alltoallv, UNEVEN(int, int, MPI_Datatype), UNEVEN_ARGUMENTS)
COLLECTIVE(Alltoallw, alltoallw, UNEVEN(int, int, const MPI_Datatype *), UNEVEN_ARGUMENTS)
COLLECTIVE(Reduce, reduce, (const void *buffer, void *into, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm),
           (buffer, into, count, type, op, root, comm))
COLLECTIVE(Allreduce, allreduce, REDUCTION(int), REDUCTION_ARGUMENTS)
COLLECTIVE(Scan, scan, REDUCTION(int), REDUCTION_ARGUMENTS)
COLLECTIVE(Exscan, exscan, REDUCTION(int), REDUCTION_ARGUMENTS)
COLLECTIVE(Reduce_scatter, reduce_scatter, REDUCTION(const int *), REDUCTION_ARGUMENTS)
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, REDUCTION(int), REDUCTION_ARGUMENTS)

#define ONE_SIDED(Name, name, parameters, arguments) \
    INTERCEPT(Name, parameters, arguments, tally_left_out(SEEN_ONE_SIDED)) \
    INTERCEPT(R##name, AND_REQUEST(parameters), WITH_REQUEST(arguments), tally_left_out(SEEN_ONE_SIDED))

#define ACCESS int count, MPI_Datatype type, int target, MPI_Aint place, int room, MPI_Datatype target_type
#define ACCESS_ARGUMENTS buffer, count, type, target, place, room, target_type

ONE_SIDED(Put, put, (const void *buffer, ACCESS, MPI_Win window), (ACCESS_ARGUMENTS, window))
ONE_SIDED(Get, get, (void *buffer, ACCESS, MPI_Win window), (ACCESS_ARGUMENTS, window))
ONE_SIDED(Accumulate, accumulate, (const void *buffer, ACCESS, MPI_Op op, MPI_Win window), (ACCESS_ARGUMENTS, op, window))

/* The handle is gone afterwards, and another thread may at once get it again. */
EXPORTED int MPI_Request_free(MPI_Request *request) {
    if (request)
        tally_forget(*request);
    return PMPI_Request_free(request);
}
// clang-format on
