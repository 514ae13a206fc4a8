/* The point-to-point calls. */
#include "record/intercept.h"

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
/* `Count` and `suffix` give each call's form for large counts too. */
#define SEND_PARAMETERS(Count) (const void *buffer, Count count, MPI_Datatype type, int target, int tag, MPI_Comm comm)
#define SEND_ARGUMENTS (buffer, count, type, target, tag, comm)
#define SENDS tally_send(comm, target, count, type, SEEN_POINT_TO_POINT)
#define RECEIVES tally_receive(comm, source)

#define SEND_MODE(Mode, mode, Count, suffix) \
    INTERCEPT(MPI_##Mode##suffix, SEND_PARAMETERS(Count), SEND_ARGUMENTS, SENDS; tally_done(NULL)) \
    INTERCEPT(MPI_I##mode##suffix, AND_REQUEST(SEND_PARAMETERS(Count)), WITH_REQUEST(SEND_ARGUMENTS), SENDS; tally_started(*request)) \
    INTERCEPT(MPI_##Mode##_init##suffix, AND_REQUEST(SEND_PARAMETERS(Count)), WITH_REQUEST(SEND_ARGUMENTS), SENDS; tally_prepared(*request))

#define RECEIVE_PARAMETERS(Count) (void *into, Count room, MPI_Datatype into_type, int source, int source_tag, MPI_Comm comm)
#define RECEIVE_ARGUMENTS (into, room, into_type, source, source_tag, comm)
#define SWAP_PARAMETERS(Count) (const void *buffer, Count count, MPI_Datatype type, int target, int tag, void *into, Count room, \
                                MPI_Datatype into_type, int source, int source_tag, MPI_Comm comm)
#define SWAP_ARGUMENTS (buffer, count, type, target, tag, into, room, into_type, source, source_tag, comm)
#define REPLACE_PARAMETERS(Count) (void *buffer, Count count, MPI_Datatype type, int target, int tag, int source, int source_tag, MPI_Comm comm)
#define REPLACE_ARGUMENTS (buffer, count, type, target, tag, source, source_tag, comm)

#define BLOCKING(name, parameters, arguments, parts) \
    INTERCEPT_AROUND(name, (LIST parameters, MPI_Status *status), (LIST arguments, status), NEED_STATUS, parts; tally_done(status), )
#define NONBLOCKING(name, parameters, arguments, parts) \
    INTERCEPT(name, AND_REQUEST(parameters), WITH_REQUEST(arguments), parts; tally_started(*request))

#define SWAPS(FORM, Name, Count, suffix) \
    FORM(MPI_##Name##suffix, SWAP_PARAMETERS(Count), SWAP_ARGUMENTS, SENDS; RECEIVES) \
    FORM(MPI_##Name##_replace##suffix, REPLACE_PARAMETERS(Count), REPLACE_ARGUMENTS, SENDS; RECEIVES)

#define POINT_TO_POINT(Count, suffix) \
    SEND_MODE(Send, send, Count, suffix) SEND_MODE(Bsend, bsend, Count, suffix) \
    SEND_MODE(Ssend, ssend, Count, suffix) SEND_MODE(Rsend, rsend, Count, suffix) \
    SWAPS(BLOCKING, Sendrecv, Count, suffix) \
    BLOCKING(MPI_Recv##suffix, RECEIVE_PARAMETERS(Count), RECEIVE_ARGUMENTS, RECEIVES) \
    NONBLOCKING(MPI_Irecv##suffix, RECEIVE_PARAMETERS(Count), RECEIVE_ARGUMENTS, RECEIVES) \
    INTERCEPT(MPI_Recv_init##suffix, AND_REQUEST(RECEIVE_PARAMETERS(Count)), WITH_REQUEST(RECEIVE_ARGUMENTS), RECEIVES; tally_prepared(*request)) \
    INTERCEPT(MPI_Mrecv##suffix, (void *into, Count room, MPI_Datatype type, MPI_Message *message, MPI_Status *status), \
              (into, room, type, message, status), )

POINT_TO_POINT(int, )

/* A matching probe counts as the receive: it has taken the message, and MPI_Mrecv is not told the
 * communicator. */
BLOCKING(MPI_Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message), (source, tag, comm, message), RECEIVES)
INTERCEPT_AROUND(MPI_Improbe, (int source, int tag, MPI_Comm comm, int *found, MPI_Message *message, MPI_Status *status),
                 (source, tag, comm, found, message, status), NEED_STATUS, if (*found) { RECEIVES; tally_done(status); }, )
INTERCEPT(MPI_Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status), (source, tag, comm, status), )

#ifdef HAS_MPI_4_CALLS
SWAPS(NONBLOCKING, Isendrecv, int, )
INTERCEPT(MPI_Psend_init,
    (const void *buffer, int parts, MPI_Count count, MPI_Datatype type, int target, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request),
    (buffer, parts, count, type, target, tag, comm, info, request),
    tally_send(comm, target, parts * count, type, SEEN_POINT_TO_POINT); tally_prepared(*request))
INTERCEPT(MPI_Precv_init,
    (void *into, int parts, MPI_Count room, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Info info, MPI_Request *request),
    (into, parts, room, type, source, tag, comm, info, request), RECEIVES; tally_prepared(*request))
#endif

#if MPI_VERSION >= 4
POINT_TO_POINT(MPI_Count, _c)
SWAPS(NONBLOCKING, Isendrecv, MPI_Count, _c)
#endif
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
