/* The facts hang on the communicator as an attribute, so they go when it does, however it is freed.
 */
#include "record/communicators.h"

#include <stdlib.h>

static int attribute_key;

static int forget(MPI_Comm comm, int key, void *known, void *unused) {
    (void)comm, (void)key, (void)unused;
    free(((communicator *)known)->neighbors);
    free(known);
    return MPI_SUCCESS;
}

void communicators_begin(void) {
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &attribute_key, NULL);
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
    int *list = known->neighbors = calloc(2 * ((size_t)count + (size_t)sources) + 1, sizeof *list);
    if (!list)
        return;
    known->neighbor_count = count;
    for (int i = 0; topology == MPI_CART && i < count; i += 2)
        PMPI_Cart_shift(comm, i / 2, 1, &list[i], &list[i + 1]);
    if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, count, list);
    int *weights = list + count, *source_list = weights + count;
    if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(comm, sources, source_list, source_list + sources, count, list,
                                  weights);
}

static communicator *learn(MPI_Comm comm) {
    int inter = 0, size = 0;
    MPI_Group group, world;
    PMPI_Comm_test_inter(comm, &inter);
    (inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &size);
    communicator *known = calloc(1, sizeof *known + (size_t)size * sizeof(int));
    int *ranks = calloc((size_t)size, sizeof *ranks);
    if (known && ranks) {
        for (int rank = 0; rank < size; rank++)
            ranks[rank] = rank;
        PMPI_Group_translate_ranks(group, size, ranks, world, known->world_ranks);
        list_neighbors(comm, known);
    }
    if (known && !known->neighbors) {
        free(known);
        known = NULL;
    }
    free(ranks);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return known;
}

const communicator *communicator_of(MPI_Comm comm) {
    communicator *known = NULL;
    int found = 0;
    PMPI_Comm_get_attr(comm, attribute_key, &known, &found);
    if (!found && (known = learn(comm)))
        PMPI_Comm_set_attr(comm, attribute_key, known);
    return known;
}
