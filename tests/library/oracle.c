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

oracle oracle_open(MPI_Comm comm, const ghost_list *list) {
    oracle o = {.comm = comm};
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

void oracle_exchange(const oracle *o, const value_type *type, int width, action what,
                     char *arrays[SIDES]) {
    side from = what == UPDATE ? OWNED : GHOSTS, to = what == UPDATE ? GHOSTS : OWNED;
    size_t bytes = type->bytes * (size_t)width;
    char *sent = allocate(o->totals[from], bytes);
    for (size_t i = 0; i < (size_t)o->totals[from]; i++)
        memcpy(sent + i * bytes, arrays[from] + (size_t)o->entries[from][i] * bytes, bytes);
    char *received = send_across(o, from, sent, bytes);
    for (size_t i = 0; i < (size_t)o->totals[to]; i++) {
        char *entry = arrays[to] + (size_t)o->entries[to][i] * bytes;
        if (what == UPDATE)
            memcpy(entry, received + i * bytes, bytes);
        else
            values_combine(type, what, entry, received + i * bytes, width);
    }
    free(received);
}
