/* Merges each rank's flows with those that it receives. */
#include "traffic/affinity.h"

#include "base/groups.h"

static bool affinity_open(context *ctx, affinity *a, int ranks, int64_t arcs) {
    *a = (affinity){ranks, NEW(ctx, int64_t, ranks + 2), NEW(ctx, int64_t, arcs),
                    NEW(ctx, int32_t, arcs)};
    return a->offsets && a->bytes && a->neighbors;
}

void affinity_free(affinity *a) {
    alloc_free(a->offsets);
    alloc_free(a->bytes);
    alloc_free(a->neighbors);
    *a = (affinity){0};
}

typedef struct transposition {
    const flow *flows;
    affinity *received;
} transposition;

static int64_t target_of(void *data, int64_t index) {
    return ((transposition *)data)->flows[index].target;
}

static void place_flow(void *data, int64_t index, int64_t position) {
    const transposition *t = data;
    t->received->neighbors[position] = t->flows[index].source;
    t->received->bytes[position] = t->flows[index].count * t->flows[index].amount;
}

/* Row r of `received` lists the sources of r's flows, ascending. */
static void transpose(const traffic_matrix *sent, affinity *received) {
    group_by_key(&(transposition){sent->flows, received}, sent->count, target_of, place_flow,
                 sent->ranks, received->offsets);
}

bool affinity_of(context *ctx, const traffic_matrix *sent, affinity *a) {
    affinity in;
    bool opened = affinity_open(ctx, &in, sent->ranks, sent->count);
    if ((opened &= affinity_open(ctx, a, sent->ranks, 2 * sent->count)))
        transpose(sent, &in);
    const flow *out = sent->flows, *end = out + sent->count;
    for (int64_t rank = 0, arcs = 0, from = 0; opened && rank < sent->ranks;
         a->offsets[++rank] = arcs) {
        for (;;) {
            bool sends = out < end && out->source == rank, receives = from < in.offsets[rank + 1];
            if (!sends && !receives)
                break;
            sends = sends && (!receives || out->target <= in.neighbors[from]);
            int32_t neighbor = sends ? out->target : in.neighbors[from];
            if (arcs == a->offsets[rank] || a->neighbors[arcs - 1] != neighbor)
                a->neighbors[arcs++] = neighbor;
            a->bytes[arcs - 1] += sends ? out->count * out->amount : in.bytes[from++];
            out += sends;
        }
    }
    affinity_free(&in);
    return opened;
}

bool affinity_among(context *ctx, const affinity *whole, const int *members, int count,
                    int *scratch, affinity *part) {
    int64_t most = 0, arcs = 0;
    for (int i = 0; i < count; i++) {
        scratch[members[i]] = i + 1;
        most += LESSER(whole->offsets[members[i] + 1] - whole->offsets[members[i]], count);
    }
    bool opened = affinity_open(ctx, part, count, most);
    for (int i = 0; opened && i < count; part->offsets[++i] = arcs) {
        for (int64_t arc = whole->offsets[members[i]]; arc < whole->offsets[members[i] + 1];
             arc++) {
            if (scratch[whole->neighbors[arc]]) {
                part->neighbors[arcs] = scratch[whole->neighbors[arc]] - 1;
                part->bytes[arcs++] = whole->bytes[arc];
            }
        }
    }
    for (int i = 0; i < count; i++)
        scratch[members[i]] = 0;
    return opened;
}

int64_t affinity_cut(const affinity *a, const int *group_of) {
    int64_t twice = 0;
    for (int rank = 0; rank < a->ranks; rank++)
        for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++)
            twice += group_of[rank] != group_of[a->neighbors[arc]] ? a->bytes[arc] : 0;
    return twice / 2;
}

int64_t affinity_divisor(const affinity *a) {
    int64_t total = 0;
    for (int64_t arc = 0; arc < a->offsets[a->ranks]; arc++)
        total += a->bytes[arc];
    return 1 + (total >> 29);
}
