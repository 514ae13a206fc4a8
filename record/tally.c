/* Counts messages by target and size, and remembers what each persistent request sends. Where
 * memory runs out a message is counted as lost, and the application goes on. */
#include "record/tally.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "record/communicators.h"

typedef struct message {
    int target;
    int64_t bytes;
    seen_kind kind;
} message;

typedef struct standing_request {
    MPI_Request handle;
    int count;
    message *messages;
} standing_request;

/* An MPI call has no place for a context. */
static struct {
    pthread_mutex_t lock;
    bool counting;
    int rank, distinct;
    void *counts, *requests; /* search trees */
    int64_t seen[SEEN_KINDS];
} tally = {PTHREAD_MUTEX_INITIALIZER};

static int compare_counts(const void *first, const void *second) {
    const sent_count *a = first, *b = second;
    return a->target != b->target ? (a->target > b->target) - (a->target < b->target)
                                  : (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static int compare_requests(const void *first, const void *second) {
    return memcmp(first, second, sizeof(MPI_Request));
}

/* The tree's entry that equals `key`, which is copied in if there is none. NULL without memory. */
static void *entry_for(void **tree, const void *key, size_t bytes,
                       int (*compare)(const void *, const void *)) {
    void **found = tfind(key, tree, compare), *copy = found ? NULL : malloc(bytes);
    if (copy && !(found = tsearch(memcpy(copy, key, bytes), tree, compare)))
        free(copy);
    return found ? *found : NULL; // NOLINT(clang-analyzer-unix.Malloc): the tree has the copy
}

static void count_message(message m) {
    sent_count *entry = NULL;
    if (m.target == tally.rank || m.target < 0)
        m.kind = m.target < 0 ? SEEN_OUTSIDE : SEEN_TO_SELF;
    else if ((entry = entry_for(&tally.counts, &(sent_count){m.target, m.bytes}, sizeof *entry,
                                compare_counts)))
        tally.distinct += !entry->messages++;
    else
        m.kind = SEEN_LOST;
    tally.seen[m.kind]++;
}

static void remember(MPI_Request handle, message m) {
    standing_request *request =
        entry_for(&tally.requests, &(standing_request){handle}, sizeof *request, compare_requests);
    message *longer =
        request ? realloc(request->messages, (size_t)(request->count + 1) * sizeof m) : NULL;
    if (longer)
        (request->messages = longer)[request->count++] = m;
    else
        tally.seen[SEEN_LOST]++;
}

void tally_begin(void) {
    PMPI_Comm_rank(MPI_COMM_WORLD, &tally.rank);
    communicators_begin();
    tally.counting = true;
}

/* The type's size is taken now: the application may free it before a persistent request starts. */
void tally_send(MPI_Comm comm, int target, MPI_Count count, MPI_Datatype type, seen_kind kind,
                const MPI_Request *persistent) {
    MPI_Count size = 0;
    if (!tally.counting || target == MPI_PROC_NULL)
        return;
    if (count)
        PMPI_Type_size_x(type, &size);
    pthread_mutex_lock(&tally.lock);
    const communicator *known = communicator_of(comm);
    if (!known)
        tally.seen[SEEN_LOST]++;
    else if (persistent)
        remember(*persistent, (message){known->world_ranks[target], count * size, kind});
    else
        count_message((message){known->world_ranks[target], count * size, kind});
    pthread_mutex_unlock(&tally.lock);
}

int tally_neighbors(MPI_Comm comm, const int **neighbors) {
    pthread_mutex_lock(&tally.lock);
    const communicator *known = tally.counting ? communicator_of(comm) : NULL;
    tally.seen[SEEN_LOST] += !known;
    pthread_mutex_unlock(&tally.lock);
    *neighbors = known ? known->neighbors : NULL;
    return known ? known->neighbor_count : 0;
}

static standing_request *find_request(MPI_Request handle) {
    standing_request **found = tfind(&handle, &tally.requests, compare_requests);
    return found ? *found : NULL;
}

static void free_request(void *request) {
    free(((standing_request *)request)->messages);
    free(request);
}

void tally_start(MPI_Request request) {
    pthread_mutex_lock(&tally.lock);
    const standing_request *known = find_request(request);
    for (int i = 0; known && i < known->count; i++)
        count_message(known->messages[i]);
    pthread_mutex_unlock(&tally.lock);
}

void tally_forget(MPI_Request request) {
    pthread_mutex_lock(&tally.lock);
    standing_request *known = find_request(request);
    if (known) {
        tdelete(known, &tally.requests, compare_requests);
        free_request(known);
    }
    pthread_mutex_unlock(&tally.lock);
}

void tally_left_out(seen_kind kind) {
    pthread_mutex_lock(&tally.lock);
    tally.seen[kind]++;
    pthread_mutex_unlock(&tally.lock);
}

sent_count *tally_end(int *count, int64_t seen[SEEN_KINDS]) {
    tally.counting = false;
    sent_count *counts = calloc((size_t)tally.distinct + 1, sizeof *counts);
    for (*count = 0; tally.counts;) {
        sent_count *entry = *(sent_count **)tally.counts;
        if (counts)
            counts[(*count)++] = *entry;
        else
            tally.seen[SEEN_LOST] += entry->messages;
        tdelete(entry, &tally.counts, compare_counts);
        free(entry);
    }
    if (counts)
        qsort(counts, (size_t)*count, sizeof *counts, compare_counts);
    tdestroy(tally.requests, free_request);
    tally.requests = NULL;
    memcpy(seen, tally.seen, sizeof tally.seen);
    return counts;
}
