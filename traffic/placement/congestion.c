/* A soft maximum is softness · log Σ exp(x / softness). For a link, x is its busy time; for a
 * message, its departure time plus its route's latency.
 *
 * A swap involves just two nodes. So its changes are first summed for each node at the other end,
 * and each sum is routed once. */
#include "traffic/placement/congestion.h"

#include "base/groups.h"
#include "traffic/placement/route_cache.h"

/* The quantities that can be summed over the flows between two nodes. */
typedef struct weight {
    double bytes, urgency; /* urgency is exp((departure - latest departure) / softness) */
} weight;

typedef struct arc {
    int peer;
    float bytes, urgency;
} arc;

typedef struct link_state {
    double seconds, term;
    double change, changed_term;
    bool listed;
} link_state;

/* Each node has four slots for changes: traffic from, and traffic to, each of the swap's two
 * nodes. */
enum { CHANGES_A_NODE = 4 };

typedef struct reliever {
    placement *p;
    double softness;
    annealer annealer;
    route_cache routes;
    int *node_of;
    int64_t *starts; /* of each rank's outgoing arcs, and then of its incoming ones */
    arc *arcs;

    link_state *links;
    double busiest, link_sum, message_sum; /* the links' terms are relative to the busiest */

    int ends[2];
    bool *moves; /* whether each rank is part of the present swap */
    weight *changes;
    bool *is_changed;
    int *changed, changed_count, *touched, touched_count;
} reliever;

typedef struct arc_listing {
    const stage *messages;
    const weight *weights;
    arc *arcs;
} arc_listing;

static int64_t arc_key(void *data, int64_t index) {
    const batch *b = &((arc_listing *)data)->messages->batches[index / 2];
    return 2 * (int64_t)(index % 2 ? b->target : b->source) + index % 2;
}

static void place_arc(void *data, int64_t index, int64_t position) {
    const arc_listing *l = data;
    const batch *b = &l->messages->batches[index / 2];
    const weight *w = &l->weights[index / 2];
    l->arcs[position] =
        (arc){index % 2 ? b->source : b->target, (float)w->bytes, (float)w->urgency};
}

static const cached_route *route_of(reliever *r, const batch *b) {
    return route_cache_find(&r->routes, r->node_of[b->source], r->node_of[b->target]);
}

static double bytes_of(const reliever *r, const batch *b) {
    return (double)b->count * ((double)b->bytes + r->routes.fabric->network.header_bytes);
}

/* Estimates when each batch has left under the present order, as if each link served its flows in
 * equal shares. Stores that time in `urgency` for the caller to convert, and returns the latest. */
static double find_departures(reliever *r, const stage *messages, double *clocks, int *flows,
                              weight *weights) {
    const batch *first = messages->batches, *last = first + messages->count;
    for (const batch *b = first; b < last; b++) {
        const cached_route *way = route_of(r, b);
        for (const hop *h = r->routes.hops + way->first, *end = h + way->count; h < end; h++) {
            r->links[h->link].seconds += bytes_of(r, b) * h->seconds_per_byte;
            flows[h->link]++;
        }
    }
    double latest = 0, overhead = r->routes.fabric->network.overhead[BETWEEN_NODES];
    for (const batch *b = first; b < last; b++) {
        const cached_route *way = route_of(r, b);
        double sent = clocks[b->source] += (double)b->count * overhead, gone = 0;
        for (const hop *h = r->routes.hops + way->first, *end = h + way->count; h < end; h++) {
            double alone = bytes_of(r, b) * h->seconds_per_byte;
            gone = fmax(
                gone, fmax(sent + alone, fmin(r->links[h->link].seconds, alone * flows[h->link])));
        }
        weights[b - first] = (weight){bytes_of(r, b), gone};
        latest = fmax(latest, gone);
    }
    return latest;
}

static void list_arcs(context *ctx, reliever *r, const stage *messages) {
    weight *weights = NEW(ctx, weight, messages->count);
    double *clocks = NEW(ctx, double, r->p->ranks);
    int *flows = NEW(ctx, int, r->routes.most_links);
    if (weights && clocks && flows) {
        double latest = find_departures(r, messages, clocks, flows, weights);
        for (weight *w = weights; w < weights + messages->count; w++)
            w->urgency = exp(fmax((w->urgency - latest) / r->softness, -60));
        group_by_key(&(arc_listing){messages, weights, r->arcs}, 2 * messages->count, arc_key,
                     place_arc, 2 * (int64_t)r->p->ranks, r->starts);
    }
    alloc_free(weights);
    alloc_free(clocks);
    alloc_free(flows);
}

static double term_of(const reliever *r, double seconds) {
    return exp(fmin(seconds / r->softness, 200));
}

/* Recomputes all sums from scratch. That is done now and then, since sums of exponentials lose
 * digits as they are updated. */
static void lay_all(reliever *r) {
    for (int link = 0; link < r->routes.links_met; link++)
        r->links[link].seconds = 0;
    r->busiest = r->link_sum = r->message_sum = 0;
    for (int rank = 0; rank < r->p->ranks; rank++) {
        for (const arc *a = r->arcs + r->starts[2 * rank]; a < r->arcs + r->starts[2 * rank + 1];
             a++) {
            const cached_route *way =
                route_cache_find(&r->routes, r->node_of[rank], r->node_of[a->peer]);
            r->message_sum += a->urgency * term_of(r, way->latency);
            for (const hop *h = r->routes.hops + way->first, *end = h + way->count; h < end; h++)
                r->links[h->link].seconds += (double)a->bytes * h->seconds_per_byte;
        }
    }
    for (int link = 0; link < r->routes.links_met; link++)
        r->busiest = fmax(r->busiest, r->links[link].seconds);
    for (link_state *l = r->links; l < r->links + r->routes.links_met; l++)
        r->link_sum += l->term = term_of(r, l->seconds - r->busiest);
}

static void note_flow(reliever *r, int from, int to, const arc *a, double sign) {
    bool leaves = from == r->ends[0] || from == r->ends[1];
    int key = leaves ? CHANGES_A_NODE * to + (from == r->ends[1])
                     : CHANGES_A_NODE * from + 2 + (to == r->ends[1]);
    if (!r->is_changed[key])
        r->is_changed[r->changed[r->changed_count++] = key] = true;
    r->changes[key].bytes += sign * a->bytes;
    r->changes[key].urgency += sign * a->urgency;
}

static void note_rank(reliever *r, int rank, double sign) {
    const int64_t *starts = r->starts + 2 * (int64_t)rank;
    for (const arc *a = r->arcs + starts[0]; a < r->arcs + starts[1]; a++)
        note_flow(r, r->node_of[rank], r->node_of[a->peer], a, sign);
    for (const arc *a = r->arcs + starts[1]; a < r->arcs + starts[2]; a++)
        if (!r->moves[a->peer])
            note_flow(r, r->node_of[a->peer], r->node_of[rank], a, sign);
    r->annealer.effort += starts[2] - starts[0];
}

/* Returns the change in the messages' sum. */
static double route_changes(reliever *r) {
    enum { EFFORT_OF_A_ROUTE = 4 };
    double change = 0;
    while (r->changed_count) {
        int key = r->changed[--r->changed_count], other = key / CHANGES_A_NODE;
        weight w = r->changes[key];
        r->changes[key] = (weight){0};
        r->is_changed[key] = false;
        const cached_route *way = key & 2 ? route_cache_find(&r->routes, other, r->ends[key & 1])
                                          : route_cache_find(&r->routes, r->ends[key & 1], other);
        change += w.urgency * term_of(r, way->latency);
        for (const hop *h = r->routes.hops + way->first, *end = h + way->count; h < end; h++) {
            link_state *l = &r->links[h->link];
            if (!l->listed)
                r->touched[r->touched_count++] = h->link;
            l->listed = true;
            l->change += w.bytes * h->seconds_per_byte;
        }
        r->annealer.effort += EFFORT_OF_A_ROUTE + way->count;
    }
    return change;
}

/* Accepts or rejects the swap whose changes were noted. Returns whether it was accepted. */
static bool settle(reliever *r) {
    double message_sum = r->message_sum + route_changes(r), link_sum = r->link_sum;
    for (int i = 0; i < r->touched_count; i++) {
        link_state *l = &r->links[r->touched[i]];
        l->changed_term =
            l->change != 0 ? term_of(r, l->seconds + l->change - r->busiest) : l->term;
        link_sum += l->changed_term - l->term;
    }
    /* When a sum loses its one large term, rounding can leave it at 0 or below. */
    link_sum = fmax(link_sum, 1e-12 * r->link_sum);
    message_sum = fmax(message_sum, 1e-12 * r->message_sum);
    bool kept =
        annealer_takes(&r->annealer, log(link_sum / r->link_sum * (message_sum / r->message_sum)));
    r->annealer.effort += r->touched_count;
    while (r->touched_count) {
        link_state *l = &r->links[r->touched[--r->touched_count]];
        *l = kept ? (link_state){l->seconds + l->change, l->changed_term}
                  : (link_state){l->seconds, l->term};
    }
    if (kept)
        r->link_sum = link_sum, r->message_sum = message_sum;
    return kept;
}

static void exchange(reliever *r, const int places[2], int count) {
    for (int i = 0; i < count; i++) {
        int ranks[] = {r->p->order[places[0] + i], r->p->order[places[1] + i]};
        for (int side = 0; side < 2; side++) {
            placement_put(r->p, ranks[side], places[!side] + i);
            r->node_of[ranks[side]] = r->ends[!side];
        }
    }
}

/* Tries swapping the `count` ranks that start at one place with those that start at the other. */
static void try_swap(reliever *r, const int places[2], int count) {
    const int *order = r->p->order;
    for (int i = 0; i < 2 * count; i++)
        r->moves[order[places[i % 2] + i / 2]] = true;
    for (int i = 0; i < 2 * count; i++)
        note_rank(r, order[places[i % 2] + i / 2], -1);
    exchange(r, places, count);
    for (int i = 0; i < 2 * count; i++)
        note_rank(r, order[places[i % 2] + i / 2], 1);
    for (int i = 0; i < 2 * count; i++)
        r->moves[order[places[i % 2] + i / 2]] = false;
    if (!settle(r))
        exchange(r, places, count);
}

/* Most moves swap two ranks. Whole nodes are swapped too, but less often, since that costs more.
 * Some moves go to a random place, since a link may be relieved by moving its ranks further
 * apart. */
static void try_move(reliever *r, const affinity *a) {
    annealer *n = &r->annealer;
    const placement *p = r->p;
    int size = p->per_node, rank = annealer_draw(n, p->ranks);
    int places[] = {p->place[rank], annealer_draw(n, 8) ? swaps_propose(n, p, a, rank)
                                                        : annealer_draw(n, p->ranks)};
    bool whole = !annealer_draw(n, 2 * (int64_t)size);
    for (int side = 0; side < 2; side++) {
        r->ends[side] = places[side] / size;
        whole &= (r->ends[side] + 1) * size <= p->ranks;
    }
    n->effort++;
    if (r->ends[0] != r->ends[1])
        try_swap(r, whole ? (int[]){r->ends[0] * size, r->ends[1] * size} : places,
                 whole ? size : 1);
}

void placement_relieve(context *ctx, placement *p, const affinity *a, const stage *messages,
                       const fabric *f, relief how) {
    int nodes = placement_nodes(p), keys = CHANGES_A_NODE * nodes;
    reliever r = {p, how.softness, {how.plan}};
    route_cache_open(ctx, &r.routes, f, nodes, how.aside);
    void *blocks[] = {r.node_of = placement_list_nodes(ctx, p),
                      r.starts = NEW(ctx, int64_t, 2 * p->ranks + 2),
                      r.arcs = NEW(ctx, arc, 2 * messages->count),
                      r.links = NEW(ctx, link_state, r.routes.most_links),
                      r.touched = NEW(ctx, int, r.routes.most_links),
                      r.moves = NEW(ctx, bool, p->ranks),
                      r.changes = NEW(ctx, weight, keys),
                      r.is_changed = NEW(ctx, bool, keys),
                      r.changed = NEW(ctx, int, keys)};
    if (!ctx->failure.status)
        list_arcs(ctx, &r, messages);
    for (int64_t step = 0, laid_at = 0; step < ANNEALING_STEPS && !ctx->failure.status; step++) {
        if (!step || r.annealer.effort - laid_at > 16 * messages->count) {
            lay_all(&r);
            laid_at = r.annealer.effort;
        }
        annealer_begin_step(&r.annealer, (int)step);
        while (annealer_goes_on(&r.annealer, (int)step))
            try_move(&r, a);
        context_note_signal(ctx);
    }
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        alloc_free(blocks[i]);
    route_cache_close(&r.routes);
}
