/* Who sends to whom, and how much. */
#include "comm/pattern.h"

#include <stdlib.h>

#include "comm/context.h"

static int compare_rank(const void *rank, const void *entry) {
    return *(const int *)rank - ((const peer *)entry)->rank;
}

int pattern_find_peer(const peer_list *list, int rank) {
    const peer *found =
        bsearch(&rank, list->peers, (size_t)list->count, sizeof(peer), compare_rank);
    return found ? (int)(found - list->peers) : -1;
}

int64_t pattern_recorded_bytes(const peer *p) {
    int64_t bytes = 0, messages = 0;
    for (const message_run *run = p->runs; messages < p->edges; messages += run++->messages)
        bytes += run->messages * run->bytes;
    return bytes;
}

void pattern_free(pattern *p) {
    alloc_free(p->out.peers);
    alloc_free(p->in.peers);
    alloc_free(p->send_items);
    *p = (pattern){0};
}
