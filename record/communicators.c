/* What we know is cached as an attribute of the communicator, so that MPI tells us when it is
 * freed, however that happens. */
#include "record/communicators.h"

#include <stdlib.h>

static struct {
    int key;
    MPI_Group job;
    bool threads;
    /* The last lookup. Asking MPI for the attribute each time would cost as much as all the rest of
     * counting a message. */
    MPI_Comm last;
    communicator *last_known;
} facts;

communicator *communicator_hold(communicator *known) {
    known->holders++;
    return known;
}

void communicator_release(communicator *known) {
    if (!known || --known->holders)
        return;
    free(known->targets);
    free(known);
}

static int forget(MPI_Comm comm, int key, void *known, void *unused) {
    (void)comm, (void)key, (void)unused;
    if (!facts.threads)
        facts.last_known = NULL;
    communicator_release(known);
    return MPI_SUCCESS;
}

void communicators_begin(MPI_Comm job, bool threads) {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &facts.key, NULL);
    PMPI_Comm_group(job, &facts.job);
    facts.threads = threads;
}

static void list_neighbors(MPI_Comm comm, communicator *known) {
    int topology = MPI_UNDEFINED, rank = 0, sources = 0, weighted = 0, count = 0;
    PMPI_Topo_test(comm, &topology);
    PMPI_Comm_rank(comm, &rank);
    if (topology == MPI_CART && !PMPI_Cartdim_get(comm, &count))
        count *= 2;
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &sources, &count, &weighted);
    int *list = known->targets = calloc(2 * ((size_t)count + (size_t)sources) + 1, sizeof *list);
    if (!list)
        return;
    known->target_count = count;
    known->source_count = topology == MPI_DIST_GRAPH ? sources : count;
    known->sources = topology == MPI_DIST_GRAPH ? list + 2 * (size_t)count : list;
    for (int i = 0; topology == MPI_CART && i < count; i += 2)
        PMPI_Cart_shift(comm, i / 2, 1, &list[i], &list[i + 1]);
    if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, count, list);

    if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(comm, sources, known->sources, known->sources + sources, count,
                                  list, list + count);
}

static communicator *learn(MPI_Comm comm) {
    int inter = 0, size = 0;
    MPI_Group group;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);

    PMPI_Group_size(group, &size);
    communicator *known = calloc(1, sizeof *known + (size_t)size * sizeof(int));
    int *ranks = calloc((size_t)size, sizeof *ranks);
    if (known && ranks) {
        for (int rank = 0; rank < size; rank++)
            ranks[rank] = rank;
        PMPI_Group_translate_ranks(group, size, ranks, facts.job, known->job_ranks);
        known->size = size;
        known->holders = 1;
        list_neighbors(comm, known);
    }
    if (known && !known->targets) {
        free(known);
        known = NULL;
    }
    free(ranks);
    PMPI_Group_free(&group);

    return known;
}

communicator *communicator_of(MPI_Comm comm) {
    if (facts.last_known && facts.last == comm)
        return facts.last_known;
    communicator *known = NULL;
    int found = 0;
    PMPI_Comm_get_attr(comm, facts.key, &known, &found);
    if (!found && (known = learn(comm)))
        PMPI_Comm_set_attr(comm, facts.key, known);
    facts.last = comm;
    facts.last_known = facts.threads ? NULL : known;
    return known;
}
