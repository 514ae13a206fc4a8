/* Random geometric graphs in the unit square or cube, numbered along one axis.
 *
 * Running sums of exponential gaps, divided by their total, are sorted uniform numbers. The gaps
 * are integers, so the sums are exact however they are shared out. A sweep along that axis keeps
 * the recent points in a grid of cells across it, and so finds all pairs in linear time. */
#include <math.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "graph/generators/generator.h"

enum { STREAM_GAPS, STREAM_ACROSS, STREAM_EXTRA };

typedef struct geometry {
    int64_t vertices;
    int dimensions, cells; /* cells along each cross axis */
    double radius, scale;  /* scale turns a sum of gaps into a coordinate */
    uint64_t gap_key, across_key;
} geometry;

typedef struct point {
    double along, across[2];
    int64_t previous; /* the latest earlier point of its cell, or 0 */
} point;

/* An exponential gap in fixed point. Its mean is 2^22, so the sum of 2^40 gaps still fits in 63
 * bits. */
static int64_t gap_before(const geometry *space, int64_t vertex) {
    return (int64_t)(-log(random_unit(random_at(space->gap_key, (uint64_t)vertex))) * 0x1p22);
}

/* NEVE's radius lies midway between those at which the graph has one giant component and at which
 * it is connected. In three dimensions it is the radius that gives the same mean degree. */
static double default_radius(int64_t vertices, int dimensions) {
    double n = (double)vertices, radius = (sqrt(log(n) / (3.14159 * n)) + sqrt(2.0736 / n)) / 2;
    return dimensions == 2 ? radius : cbrt(0.75 * radius * radius);
}

/* Draws a point's other coordinates, and returns its cell. The grid has a border of empty cells, so
 * that looking at a cell's neighbours needs no bounds check. */
static int64_t place_across(const geometry *space, int64_t vertex, point *p) {
    int64_t cell = 0;
    for (int axis = 0; axis < space->dimensions - 1; axis++) {
        p->across[axis] =
            1 - random_unit(random_at(space->across_key, (uint64_t)(2 * vertex + axis)));
        cell = cell * (space->cells + 2) + 1 + (int64_t)(p->across[axis] * space->cells);
    }
    return cell;
}

/* A lane yields the edges whose lower-numbered end is in its share, so it sweeps one radius past
 * its last point. */
CPU_TUNED static void sweep(const generation *job, const geometry *space, int lane, int64_t sum) {
    index_range own = generation_share(job, space->vertices, lane);
    int64_t side = space->cells + 2, reach = space->dimensions - 2;
    point *points = NEW(job->ctx, point, own.end - own.first + 1);
    int64_t *latest = NEW(job->ctx, int64_t, reach ? side * side : side);
    if (points)
        points[0].along = -INFINITY;
    for (int64_t vertex = own.first; points && latest && vertex < space->vertices; vertex++) {
        sum += gap_before(space, vertex);
        point p = {.along = (double)sum * space->scale};
        if (vertex >= own.end && p.along - points[own.end - own.first].along > space->radius)
            break;
        int64_t cell = place_across(space, vertex, &p);
        for (int64_t middle = cell - reach * side; middle <= cell + reach * side; middle += side) {
            for (int64_t near = middle - 1; near <= middle + 1; near++) {
                for (int64_t i = latest[near]; p.along - points[i].along <= space->radius;
                     i = points[i].previous) {
                    double x = p.along - points[i].along, y = p.across[0] - points[i].across[0],
                           z = p.across[1] - points[i].across[1];
                    if (x * x + y * y + z * z <= space->radius * space->radius)
                        generation_add(job, lane, (uint64_t)(own.first + i - 1), (uint64_t)vertex);
                }
            }
        }
        if (vertex < own.end) {
            p.previous = latest[cell];
            latest[cell] = vertex - own.first + 1;
            points[latest[cell]] = p;
        }
    }
    alloc_free(points);
    alloc_free(latest);
}

static void add_random_edges(const generation *job, int64_t vertices, double percent) {
    int64_t near_edges = collective_sum(job->ctx, edges_added(job->edges));
    int64_t extra = (int64_t)(percent * (double)near_edges / 100);
    uint64_t key = random_at(job->key, STREAM_EXTRA), n = (uint64_t)vertices;
    PARALLEL_LANES
    for (int lane = 0; lane < job->edges->lanes; lane++) {
        index_range own = generation_share(job, extra, lane);
        for (uint64_t i = (uint64_t)own.first; i < (uint64_t)own.end; i++) {
            uint64_t u = random_at(key, 2 * i) % n;
            generation_add(job, lane, u, (u + 1 + random_at(key, 2 * i + 1) % (n - 1)) % n);
        }
    }
}

static void run(generation *job) {
    geometry space = {.vertices =
                          generation_scaled(job, generation_count(job, "n", 1, INT64_MAX, -1)),
                      .dimensions = (int)generation_count(job, "dim", 2, 3, 2),
                      .gap_key = random_at(job->key, STREAM_GAPS),
                      .across_key = random_at(job->key, STREAM_ACROSS)};
    space.radius =
        generation_real(job, "radius", 2, default_radius(space.vertices, space.dimensions));
    double percent = generation_real(job, "extra", 10000, 0), n = (double)space.vertices;
    double ball =
        M_PI * space.radius * space.radius * (space.dimensions == 3 ? 4 * space.radius / 3 : 1);
    if (!generation_begin(job, space.vertices,
                          n * (n - 1) / 2 * fmin(ball, 1) * (1 + percent / 100)))
        return;
    /* Cells are a little wider than the radius, and never outnumber the points. */
    space.cells = (int)fmax(1, fmin(0.999 / fmax(space.radius, 1e-12), sqrt(n)));

    int lanes = job->edges->lanes;
    int64_t *sums = NEW(job->ctx, int64_t, lanes + 1);
    if (!collective_agree(job->ctx)) {
        PARALLEL_LANES
        for (int lane = 0; lane < lanes; lane++) {
            index_range own = generation_share(job, space.vertices, lane);
            int64_t sum = 0;
            for (int64_t vertex = own.first; vertex < own.end; vertex++)
                sum += gap_before(&space, vertex);
            sums[lane + 1] = sum;
        }
        for (int lane = 0; lane < lanes; lane++)
            sums[lane + 1] += sums[lane];
        int64_t below = sums[lanes];
        collective_sum_below(job->ctx, &below, 1);
        space.scale = 1 / (double)(collective_sum(job->ctx, sums[lanes]) +
                                   gap_before(&space, space.vertices) + 1);
        PARALLEL_LANES
        for (int lane = 0; lane < lanes; lane++)
            sweep(job, &space, lane, below + sums[lane]);
        if (percent > 0)
            add_random_edges(job, space.vertices, percent);
    }
    alloc_free(sums);
}

const generator rgg_generator = {"rgg", "rgg:n=1M", {"n", "dim", "extra", "radius"}, run};
