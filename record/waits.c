/* The calls that start, complete and free requests. */
#include <stdlib.h>
#include <string.h>

#include "record/intercept.h"

enum { FEW_REQUESTS = 32 };

/* Completing a request overwrites its handle, so the handles are copied before the call. */
typedef struct awaited {
    size_t length; /* 0 if memory ran out */
    MPI_Request *handles;
    MPI_Status *statuses; /* the program's; ours if a wildcard needs them; or NULL */
    void *allocated;
    MPI_Request few_handles[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
} awaited;

/* `statuses` is NULL for a call that returns a single status. */
static inline void remember(awaited *a, int count, const MPI_Request *requests,
                            MPI_Status **statuses) {
    size_t length = count > 0 && requests ? (size_t)count : 0;
    MPI_Status *own = a->few_statuses;
    a->handles = a->few_handles;
    a->allocated = a->statuses = NULL;
    if (length > FEW_REQUESTS) {
        a->handles = a->allocated = malloc(length * (sizeof(MPI_Request) + sizeof *own));
        own = a->handles ? (MPI_Status *)(a->handles + length) : NULL;
    }
    a->length = a->handles ? length : 0;
    for (size_t i = 0; i < a->length; i++)
        a->handles[i] = requests[i];
    if (statuses && *statuses == MPI_STATUSES_IGNORE && own && tally_awaits_wildcard())
        *statuses = own;
    if (statuses && *statuses != MPI_STATUSES_IGNORE)
        a->statuses = *statuses;
}

/* If `indices` is NULL, the first `count` requests completed. A negative count or index, such as
 * MPI_UNDEFINED, means none. */
static inline void complete(const awaited *a, int count, const int *indices,
                            const MPI_Status *statuses) {
    for (int i = 0; i < count; i++) {
        size_t index = (size_t)(indices ? indices[i] : i);
        if (index < a->length)
            tally_completed(a->handles[index], statuses ? &statuses[i] : NULL);
    }
    if (count > 0)
        tally_waited();
}

// clang-format off
#define ONE(name, parameters, arguments, count, completed, index) \
    INTERCEPT_AROUND(name, (LIST parameters, MPI_Status *status), (LIST arguments, status), \
                     awaited a; NEED_STATUS; remember(&a, count, requests, NULL), complete(&a, completed, index, status), free(a.allocated))
#define MANY(name, parameters, arguments, completed, indices) \
    INTERCEPT_AROUND(name, (int count, MPI_Request requests[] LIST parameters, MPI_Status statuses[]), (count, requests LIST arguments, statuses), \
                     awaited a; remember(&a, count, requests, &statuses), complete(&a, completed, indices, a.statuses), free(a.allocated))

ONE(MPI_Wait, (MPI_Request *requests), (requests), 1, 1, NULL)
ONE(MPI_Test, (MPI_Request *requests, int *done), (requests, done), 1, *done != 0, NULL)
ONE(MPI_Waitany, (int count, MPI_Request requests[], int *index), (count, requests, index), count, 1, index)
ONE(MPI_Testany, (int count, MPI_Request requests[], int *index, int *done), (count, requests, index, done), count, *done != 0, index)
MANY(MPI_Waitall, (), (), count, NULL)
MANY(MPI_Testall, (, int *done), (, done), *done ? count : 0, NULL)
MANY(MPI_Waitsome, (, int *done, int indices[]), (, done, indices), *done, indices)
MANY(MPI_Testsome, (, int *done, int indices[]), (, done, indices), *done, indices)

INTERCEPT(MPI_Start, (MPI_Request *request), (request), tally_restarted(*request))
INTERCEPT(MPI_Startall, (int count, MPI_Request requests[]), (count, requests), for (int i = 0; i < count; i++) tally_restarted(requests[i]))
INTERCEPT(MPI_Cancel, (MPI_Request *request), (request), tally_cancelled(*request))

/* The request is forgotten before it is freed, since another thread may get the same handle
 * straight afterwards. */
REPLACE(MPI_Request_free, (MPI_Request *request),
    if (request && tally_is_recording()) {
        tally_call_returned(tally_call_begins(), NULL);
        tally_forget(*request);
        tally_call_ends();
    }
    return real(request);)
// clang-format on
