/* Open addressing, so that a receive costs no allocation. */
#include "record/operations.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_SLOTS = 64 };

static struct {
    size_t slots, used; /* `slots` is 0 or a power of two */
    operation *entries;
} table;

static size_t home_of(MPI_Request handle) {
    return (size_t)((uint64_t)(uintptr_t)handle * 0x9e3779b97f4a7c15U >> 32) & (table.slots - 1);
}

static operation *slot_for(MPI_Request handle) {
    size_t slot = home_of(handle);
    while (table.entries[slot].used && table.entries[slot].handle != handle)
        slot = (slot + 1) & (table.slots - 1);
    return &table.entries[slot];
}

operation *operations_find(MPI_Request handle) {
    operation *o = table.used ? slot_for(handle) : NULL;
    return o && o->used ? o : NULL;
}

static bool grow(void) {
    size_t old_slots = table.slots, slots = old_slots ? 2 * old_slots : LEAST_SLOTS;
    operation *old = table.entries, *entries = calloc(slots, sizeof *entries);
    if (!entries)
        return false;
    table.entries = entries;
    table.slots = slots;
    for (size_t slot = 0; slot < old_slots; slot++)
        if (old[slot].used)
            *slot_for(old[slot].handle) = old[slot];
    free(old);
    return true;
}

static void empty(operation *o) {
    if (o->several)
        free(o->several);
    if (o->wildcard)
        communicator_release(o->wildcard);
    table.used--;
}

operation *operations_add(MPI_Request handle, const part *parts, int count) {
    part *several = count > 1 ? malloc((size_t)count * sizeof *parts) : NULL;
    if ((count > 1 && !several) || (2 * table.used >= table.slots && !grow())) {
        free(several);
        return NULL;
    }
    operation *o = slot_for(handle);
    if (o->used)
        empty(o);
    *o = (operation){handle, true, .count = count, .only = parts[0],
                     .several =
                         several ? memcpy(several, parts, (size_t)count * sizeof *parts) : NULL};
    table.used++;
    return o;
}

/* Later entries are moved back into the gap, so that no lookup stops there too early. */
void operations_remove(operation *o) {
    size_t mask = table.slots - 1, gap = (size_t)(o - table.entries);
    empty(o);
    for (size_t next = (gap + 1) & mask; table.entries[next].used; next = (next + 1) & mask) {
        if (((next - home_of(table.entries[next].handle)) & mask) < ((next - gap) & mask))
            continue;
        table.entries[gap] = table.entries[next];
        gap = next;
    }
    table.entries[gap].used = false;
}
