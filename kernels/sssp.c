/* Delta-stepping (Meyer and Sanders, 2003). A fixed window of buckets starts at the distance
 * `base`. Longer distances wait in one overflow bucket, BEYOND, from which the next window is
 * filled. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "kernels/ghost_updates.h"
#include "kernels/validate.h"

/* A lane's lists are the window's buckets, then these: the overflow bucket, the ghosts with a new
 * distance, and the bucket being relaxed. */
enum { BEYOND = UINT8_MAX, GHOSTS, TAKEN, LISTS };
enum { PARALLEL_ENTRIES = 8, BATCH = 256 };

/* The tag is a hash of the distance when the entry was made. If the vertex has since got a shorter
 * one, the tag no longer matches, and the entry is skipped. */
typedef struct entry {
    uint32_t vertex, tag;
} entry;

typedef struct list {
    entry *entries;
    int64_t count, capacity;
} list;

typedef struct lane_lists {
    list of[LISTS];
    /* The entries of TAKEN that lanes have claimed. */
    _Alignas(CACHE_LINE_BYTES) int64_t handed_out;
} lane_lists;

typedef struct sssp {
    context *ctx;
    const graph *g;
    ghost_updates ghost_updates;
    int lanes;
    lane_lists *lists;
    double *distances; /* for each column */
    /* An upper bound on each column's bucket. At one byte each it stays in cache, and it rules out
     * most arcs without reading `distances`. */
    uint8_t *bounds;
    uint64_t *unsent; /* a bit for each ghost that has a new distance */
    double delta, base, buckets_per_unit;
} sssp;

typedef struct weight_range {
    double least, most, sum;
} weight_range;

static weight_range survey_weights(context *ctx, const graph *g) {
    double extremes[] = {-INFINITY, 0}, sum = 0;
    for (int64_t arc = 0; arc < graph_arcs(g); arc++) {
        double weight = graph_weight(g, arc);
        extremes[0] = GREATER(extremes[0], -weight);
        extremes[1] = GREATER(extremes[1], weight);
        sum += weight;
    }
    collective_reduce(ctx, extremes, COUNT_OF(extremes), MPI_DOUBLE, MPI_MAX);
    collective_reduce(ctx, &sum, 1, MPI_DOUBLE, MPI_SUM);
    return (weight_range){-extremes[0], extremes[1], sum};
}

static bool refuses(context *ctx, const graph *g, char why[MESSAGE_BYTES]) {
    weight_range weights = survey_weights(ctx, g);
    if (weights.least < 0)
        snprintf(why, MESSAGE_BYTES,
                 "the graph has a negative weight (%s), so shortest paths do not exist; "
                 "--ignore-weights counts hops instead",
                 text_real(weights.least).text);
    else
        snprintf(why, MESSAGE_BYTES, "the weights add up to more than a double can hold");
    return weights.least < 0 || !isfinite(weights.sum);
}

/* Half the mean weight divided by the mean degree, but no less than the lightest edge, since
 * narrower buckets would gain nothing. */
static double choose_delta(context *ctx, const graph *g) {
    weight_range weights = survey_weights(ctx, g);
    double arcs = 2 * (double)g->edges;
    return weights.sum > 0
               ? fmax(weights.sum / arcs * fmin((double)g->vertices / arcs, 1) / 2, weights.least)
               : 1;
}

static void open_sssp(kernel_job *job) {
    context *ctx = job->ctx;
    const graph *g = job->graph;
    sssp *s = job->state;
    int64_t columns = g->owned + g->ghosts;
    *s = (sssp){ctx,
                g,
                {0},
                ctx->resources.threads,
                NEW(ctx, lane_lists, ctx->resources.threads),
                NEW(ctx, double, columns),
                NEW(ctx, uint8_t, columns),
                NEW(ctx, uint64_t, columns / 64 + 1),
                fmax(job->settings.delta > 0 ? job->settings.delta : choose_delta(ctx, g), 1e-300)};
    ghost_updates_open(&s->ghost_updates, job);
}

static void close_sssp(kernel_job *job) {
    sssp *s = job->state;
    for (int i = 0; s->lists && i < s->lanes * LISTS; i++)
        alloc_free(s->lists[i / LISTS].of[i % LISTS].entries);
    alloc_free(s->lists);
    alloc_free(s->distances);
    alloc_free(s->bounds);
    alloc_free(s->unsent);
    ghost_updates_close(&s->ghost_updates);
}

SPECIALISED uint32_t tag_of(double distance) {
    uint64_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return (uint32_t)(bits ^ bits >> 32);
}

SPECIALISED double distance_of(const sssp *s, uint32_t column) {
    double distance;
    __atomic_load(&s->distances[column], &distance, __ATOMIC_RELAXED);
    return distance;
}

SPECIALISED int bucket_of(const sssp *s, double distance) {
    double position = (distance - s->base) * s->buckets_per_unit;
    return (int)LESSER(position, BEYOND);
}

/* Running out of memory is noted in the context, and the entry is dropped. */
SPECIALISED void append(context *ctx, list *to, entry next) {
    if (UNLIKELY(to->count == to->capacity)) {
        int64_t capacity = GREATER(2 * to->capacity, 64);
        if (!context_grow(ctx, &to->entries, (size_t)capacity * sizeof next))
            return;
        to->capacity = capacity;
    }
    to->entries[to->count++] = next;
}

SPECIALISED void offer(sssp *s, lane_lists *mine, uint32_t column, double distance) {
    double known = distance_of(s, column);
    do {
        if (!(distance < known))
            return;
    } while (!__atomic_compare_exchange(&s->distances[column], &known, &distance, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    int bucket = bucket_of(s, distance);
    __atomic_store_n(&s->bounds[column], (uint8_t)bucket, __ATOMIC_RELAXED);
    if (column < s->g->owned || bit_claim(s->unsent, column))
        append(s->ctx, &mine->of[column < s->g->owned ? bucket : GHOSTS],
               (entry){column, tag_of(distance)});
}

/* The arcs that pass the bound are gathered without a branch, and offered a batch at a time. */
typedef struct offers {
    int count;
    uint32_t columns[2 * BATCH];
    double distances[2 * BATCH];
} offers;

SPECIALISED void make_offers(sssp *s, lane_lists *mine, offers *o) {
    for (int i = 0; i < o->count; i++)
        __builtin_prefetch(&s->distances[o->columns[i]]);
    for (int i = 0; i < o->count; i++)
        offer(s, mine, o->columns[i], o->distances[i]);
    o->count = 0;
}

SPECIALISED void relax_row(sssp *s, lane_lists *mine, offers *o, uint32_t v, double distance) {
    const sssp fixed = {.base = s->base, .buckets_per_unit = s->buckets_per_unit};
    const graph g = *s->g;
    const uint8_t *bounds = s->bounds;
    for (int64_t arc = g.offsets[v], stop = g.offsets[v + 1]; arc < stop;) {
        int count = o->count;
        for (int64_t pause = LESSER(stop, arc + BATCH); arc < pause; arc++) {
            double offered = distance + graph_weight(&g, arc);
            uint32_t column = g.columns[arc];
            o->columns[count] = column;
            o->distances[count] = offered;
            count +=
                bucket_of(&fixed, offered) <= __atomic_load_n(&bounds[column], __ATOMIC_RELAXED);
        }
        if ((o->count = count) >= BATCH)
            make_offers(s, mine, o);
    }
}

SPECIALISED void fetch_ahead(const sssp *s, const list *taken, int64_t i) {
    const graph *g = s->g;
    uint32_t far = taken->entries[LESSER(i + 12, taken->count - 1)].vertex;
    entry near = taken->entries[LESSER(i + 4, taken->count - 1)];
    __builtin_prefetch(&s->distances[far]);
    __builtin_prefetch(&g->offsets[far]);
    if (tag_of(distance_of(s, near.vertex)) != near.tag)
        return;
    int64_t first = g->offsets[near.vertex], end = LESSER(g->offsets[near.vertex + 1], first + 64);
    for (int64_t arc = first; arc < end + 7; arc += 8) {
        __builtin_prefetch(g->columns + arc);
        if (g->weights)
            __builtin_prefetch(g->weights + arc);
    }
}

/* A lane works off its own entries, then helps with the others'. */
CPU_TUNED static void relax_taken(sssp *s, int lane, int64_t chunk) {
    offers o = {0};
    for (int turn = 0; turn < s->lanes; turn++) {
        lane_lists *owner = &s->lists[(lane + turn) % s->lanes];
        const list taken = owner->of[TAKEN];
        for (int64_t first;
             taken.count && (first = claim_chunk(&owner->handed_out, chunk)) < taken.count;) {
            for (int64_t i = first; i < LESSER(first + chunk, taken.count); i++) {
                fetch_ahead(s, &taken, i);
                double distance = distance_of(s, taken.entries[i].vertex);
                if (tag_of(distance) == taken.entries[i].tag)
                    relax_row(s, &s->lists[lane], &o, taken.entries[i].vertex, distance);
            }
        }
    }
    make_offers(s, &s->lists[lane], &o);
}

/* Empties a bucket into TAKEN, and returns how many entries it had. */
static int64_t take(sssp *s, int bucket) {
    int64_t count = 0;
    for (lane_lists *l = s->lists; l < s->lists + s->lanes; l++) {
        list spare = l->of[TAKEN];
        l->of[TAKEN] = l->of[bucket];
        l->of[bucket] = (list){spare.entries, 0, spare.capacity};
        l->handed_out = 0;
        count += l->of[TAKEN].count;
    }
    return count;
}

static void trade_ghosts(sssp *s) {
    for (lane_lists *l = s->lists; l < s->lists + s->lanes; l++) {
        for (list *ghosts = &l->of[GHOSTS]; ghosts->count;) {
            uint32_t column = ghosts->entries[--ghosts->count].vertex;
            s->unsent[column / 64] = 0;
            ghost_updates_post(&s->ghost_updates, column)->distance = s->distances[column];
        }
    }
    for (int64_t i = 0, count = ghost_updates_deliver(&s->ghost_updates); i < count; i++) {
        const notice *told = &s->ghost_updates.incoming[i];
        offer(s, s->lists, (uint32_t)told->vertex, fmax(told->distance, s->base));
    }
}

/* The first bucket from `bucket` on in which any rank has entries, or GHOSTS if all are empty. */
static int next_bucket(kernel_job *job, int bucket) {
    const sssp *s = job->state;
    double first = GHOSTS;
    for (const lane_lists *l = s->lists; l < s->lists + s->lanes; l++)
        for (int b = bucket; b < first; b++)
            first = l->of[b].count ? b : first;
    kernel_reduce(job, &first, 1, MPI_MIN);
    return (int)first;
}

/* Starts a new window at the nearest waiting distance. If the last window relaxed few entries
 * compared with those waiting, the buckets are widened. Otherwise, widely spread weights would have
 * the overflow bucket scanned again and again. */
static void move_window(kernel_job *job, int64_t relaxed) {
    sssp *s = job->state;
    double counts[] = {(double)take(s, BEYOND), (double)relaxed}, nearest = INFINITY;
    for (lane_lists *l = s->lists; l < s->lists + s->lanes; l++) {
        list *taken = &l->of[TAKEN];
        int64_t kept = 0;
        for (int64_t i = 0; i < taken->count; i++) {
            double distance = s->distances[taken->entries[i].vertex];
            if (tag_of(distance) == taken->entries[i].tag &&
                bucket_of(s, fmax(distance, s->base)) == BEYOND) {
                taken->entries[kept++] = taken->entries[i];
                nearest = fmin(nearest, distance);
            }
        }
        taken->count = kept;
    }
    kernel_reduce(job, &nearest, 1, MPI_MIN);
    kernel_reduce(job, counts, COUNT_OF(counts), MPI_SUM);
    s->base = nearest;
    s->buckets_per_unit /= counts[1] < counts[0] / 4 ? 4 : 1;
    for (lane_lists *l = s->lists; l < s->lists + s->lanes; l++) {
        for (int64_t i = 0; i < l->of[TAKEN].count; i++) {
            entry waiting = l->of[TAKEN].entries[i];
            append(s->ctx, &l->of[bucket_of(s, s->distances[waiting.vertex])], waiting);
        }
    }
}

static void run(kernel_job *job) {
    sssp *s = job->state;
    int64_t columns = s->g->owned + s->g->ghosts, relaxed = 0;
    PARALLEL_LANES
    for (int lane = 0; lane < s->lanes; lane++) {
        int64_t first = share_start(columns, lane, s->lanes),
                end = share_start(columns, lane + 1, s->lanes);
        memset(s->bounds + first, BEYOND, (size_t)(end - first));
        for (int64_t column = first; column < end; column++)
            s->distances[column] = INFINITY;
    }
    s->base = 0;
    s->buckets_per_unit = 1 / s->delta;
    if (job->root >= 0)
        offer(s, s->lists, (uint32_t)job->root, 0);
    for (int bucket = 0; (bucket = next_bucket(job, bucket)) != GHOSTS;) {
        if (bucket == BEYOND) {
            move_window(job, relaxed);
            relaxed = bucket = 0;
            continue;
        }
        int64_t count = take(s, bucket);
        relaxed += count;
        int helpers = count > PARALLEL_ENTRIES ? s->lanes : 1;
        PARALLEL_LANES_IF(helpers > 1)
        for (int lane = 0; lane < helpers; lane++)
            relax_taken(s, lane, chunk_for(count, s->lanes));
        trade_ghosts(s);
    }
}

static void check(kernel_job *job, double *distances) {
    const sssp *s = job->state;
    memcpy(distances, s->distances, (size_t)s->g->owned * sizeof *distances);
    search_extent extent = validate_search(job->ctx, s->g, job->root, distances, NULL);
    job->findings.reached = extent.vertices;
    job->findings.traversed_edges = extent.edges;
    job->findings.max_distance = extent.farthest;
}

const kernel sssp_kernel = {"sssp",
                            sizeof(sssp),
                            .has_root = true,
                            .needs_undirected = true,
                            .refuses = refuses,
                            .open = open_sssp,
                            .run = run,
                            .check = check,
                            .close = close_sssp};
