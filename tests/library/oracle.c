#include "tests/library/oracle.h"

#include <stdlib.h>
#include <string.h>

/* Frees what it sent, and gives what came. */
static void *send_across(const oracle *o, side from, void *items, size_t item_bytes) {
    side to = from == OWNED ? GHOSTS : OWNED;
    void *received = allocate(o->totals[to], item_bytes);
    MPI_Datatype item;
    MPI_Type_contiguous((int)item_bytes, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Alltoallv(items, o->counts[from], o->starts[from], item, received, o->counts[to],
                  o->starts[to], item, o->comm);
    MPI_Type_free(&item);
    free(items);
    return received;
}

/* A node is known by its lowest rank. */
static void find_nodes(oracle *o, const char *options) {
    const char *label = strstr(options, " node="), *run = strstr(options, "ranks-per-node=");
    int first = rank_in(o->comm);
    MPI_Comm node;
    if (label || run)
        MPI_Comm_split(o->comm,
                       (int)(label ? strtol(strchr(label, '=') + 1, NULL, 10)
                                   : first / strtol(strchr(run, '=') + 1, NULL, 10)),
                       0, &node);
    else
        MPI_Comm_split_type(o->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, node);
    MPI_Allgather(&first, 1, MPI_INT, o->node_of, 1, MPI_INT, o->comm);
    MPI_Comm_free(&node);
}

oracle oracle_open(MPI_Comm comm, const ghost_list *list, const char *options) {
    oracle o = {.comm = comm, .owned = list->owned};
    find_nodes(&o, options);
    int64_t *wanted = allocate(list->count, sizeof *wanted);
    o.entries[GHOSTS] = allocate(list->count, sizeof(int64_t));
    for (int rank = 0, placed = 0; rank < size_of(comm); rank++)
        for (int ghost = 0; ghost < list->count; ghost++)
            if (list->ranks[ghost] == rank) {
                o.counts[GHOSTS][rank]++;
                o.entries[GHOSTS][placed] = ghost;
                wanted[placed++] = list->indices[ghost];
            }
    MPI_Alltoall(o.counts[GHOSTS], 1, MPI_INT, o.counts[OWNED], 1, MPI_INT, comm);
    for (side s = OWNED; s < SIDES; s++)
        for (int rank = 0; rank < size_of(comm); rank++) {
            o.starts[s][rank] = o.totals[s];
            o.totals[s] += o.counts[s][rank];
        }
    o.entries[OWNED] = send_across(&o, GHOSTS, wanted, sizeof *wanted);
    return o;
}

void oracle_close(oracle *o) {
    free(o->entries[OWNED]);
    free(o->entries[GHOSTS]);
}

/* Takes the terms of one node's ranks. Where `begun` is given, an entry starts from its first. */
static void take_terms(const oracle *o, const value_type *type, int width, action what, int node,
                       const char *terms, char *into, bool *begun) {
    size_t bytes = type->bytes * (size_t)width;
    for (int rank = 0; rank < size_of(o->comm); rank++) {
        for (int i = 0; o->node_of[rank] == node && i < o->counts[OWNED][rank]; i++) {
            size_t term = (size_t)o->starts[OWNED][rank] + (size_t)i,
                   entry = (size_t)o->entries[OWNED][term];
            if (begun && !begun[entry])
                memcpy(into + entry * bytes, terms + term * bytes, bytes);
            else
                values_combine(type, what, into + entry * bytes, terms + term * bytes, width);
            if (begun)
                begun[entry] = true;
        }
    }
}

/* In the manual's order: this node's ghosts, and then each other node's sum. */
static void reduce(const oracle *o, const value_type *type, int width, action what,
                   const char *terms, char *owned) {
    size_t bytes = type->bytes * (size_t)width;
    int own = o->node_of[rank_in(o->comm)];
    take_terms(o, type, width, what, own, terms, owned, NULL);
    for (int node = 0; node < size_of(o->comm); node++) {
        if (node == own || o->node_of[node] != node)
            continue;
        char *sums = allocate(o->owned, bytes);
        bool *begun = memset(allocate(o->owned, sizeof *begun), 0, (size_t)o->owned);
        take_terms(o, type, width, what, node, terms, sums, begun);
        for (size_t entry = 0; entry < (size_t)o->owned; entry++)
            if (begun[entry])
                values_combine(type, what, owned + entry * bytes, sums + entry * bytes, width);
        free(sums);
        free(begun);
    }
}

void oracle_exchange(const oracle *o, const value_type *type, int width, action what,
                     char *arrays[SIDES]) {
    side from = what == UPDATE ? OWNED : GHOSTS, to = what == UPDATE ? GHOSTS : OWNED;
    size_t bytes = type->bytes * (size_t)width;
    char *sent = allocate(o->totals[from], bytes);
    for (size_t i = 0; i < (size_t)o->totals[from]; i++)
        memcpy(sent + i * bytes, arrays[from] + (size_t)o->entries[from][i] * bytes, bytes);
    char *received = send_across(o, from, sent, bytes);
    for (size_t i = 0; what == UPDATE && i < (size_t)o->totals[to]; i++)
        memcpy(arrays[to] + (size_t)o->entries[to][i] * bytes, received + i * bytes, bytes);
    if (what != UPDATE)
        reduce(o, type, width, what, received, arrays[to]);
    free(received);
}
