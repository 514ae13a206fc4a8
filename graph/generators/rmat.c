/* R-MAT with Graph500's probabilities and scrambled vertex numbers. An alias table draws several
 * levels of the recursion at once (Hübschle-Schneider and Sanders, 2020). */
#include "base/threads.h"
#include "comm/context.h"
#include "graph/generators/generator.h"

enum { LEVELS = 5, PATHS = 1 << 2 * LEVELS, CHANCE_BITS = 32 - 2 * LEVELS };

/* A path is LEVELS choices of quadrant, packed as the source's bits above the target's. */
typedef struct alias_table {
    uint32_t threshold[PATHS];
    uint16_t alias[PATHS];
} alias_table;

static double path_chance(int path) {
    const double quadrants[] = {0.57, 0.19, 0.19, 0.05};
    double chance = 1;
    for (int level = 0; level < LEVELS; level++)
        chance *= quadrants[2 * (path >> (LEVELS + level) & 1) + (path >> level & 1)];
    return chance;
}

/* Vose's alias method: each path of less than average probability is topped up from one of more. */
static void fill_table(alias_table *table) {
    double mass[PATHS];
    uint16_t light[PATHS], heavy[PATHS];
    int lights = 0, heavies = 0;
    for (int path = 0; path < PATHS; path++) {
        mass[path] = path_chance(path) * PATHS;
        table->alias[path] = (uint16_t)path;
        *(mass[path] < 1 ? &light[lights++] : &heavy[heavies++]) = (uint16_t)path;
    }
    while (lights && heavies) {
        uint16_t taker = light[--lights], giver = heavy[heavies - 1];
        table->threshold[taker] = (uint32_t)(mass[taker] * (1 << CHANCE_BITS) + 0.5);
        table->alias[taker] = giver;
        mass[giver] -= 1 - mass[taker];
        if (mass[giver] < 1)
            light[lights++] = heavy[--heavies];
    }
}

SPECIALISED void descend(const alias_table *table, uint32_t bits, uint64_t *u, uint64_t *v) {
    uint32_t drawn = bits & (PATHS - 1), other = table->alias[drawn];
    uint32_t path =
        other ^ ((other ^ drawn) & -(uint32_t)(bits >> 2 * LEVELS < table->threshold[drawn]));
    *u = *u << LEVELS | path >> LEVELS;
    *v = *v << LEVELS | (path & ((1 << LEVELS) - 1));
}

/* Levels are independent and identically distributed, so any drawn beyond `scale` can be masked
 * off. */
CPU_TUNED static void draw_edges(const generation *job, const alias_table *table, int scale,
                                 int64_t edges, int lane) {
    const permutation scramble = permutation_of((uint64_t)1 << scale, random_at(job->key, 0));
    const uint64_t key = random_at(job->key, 1),
                   draws = (uint64_t)(scale + 2 * LEVELS - 1) / (2 * (uint64_t)LEVELS);
    index_range own = generation_share(job, edges, lane);
    for (uint64_t edge = (uint64_t)own.first; edge < (uint64_t)own.end; edge++) {
        uint64_t u = 0, v = 0;
        for (uint64_t draw = 0; draw < draws; draw++) {
            uint64_t bits = random_at(key, edge * draws + draw);
            descend(table, (uint32_t)bits, &u, &v);
            descend(table, (uint32_t)(bits >> 32), &u, &v);
        }
        generation_add(job, lane, permutation_apply(&scramble, u & scramble.mask),
                       permutation_apply(&scramble, v & scramble.mask));
    }
}

static void run(generation *job) {
    int added = bits_below((uint64_t)job->copies);
    int scale = (int)generation_count(job, "scale", 0, 62 - added, -1) + added;
    if ((int64_t)1 << added != job->copies)
        generation_refuse(job, "per-rank needs a power of two ranks, and there are %d",
                          job->copies);
    int64_t factor = generation_count(job, "edgefactor", 0, 1 << 20, 16),
            vertices = (int64_t)1 << scale;
    if (!generation_begin(job, vertices, (double)factor * (double)vertices))
        return;
    alias_table table = {{0}, {0}};
    fill_table(&table);
    PARALLEL_LANES
    for (int lane = 0; lane < job->edges->lanes; lane++)
        draw_edges(job, &table, scale, factor * vertices, lane);
}

const generator rmat_generator = {"rmat", "rmat:scale=20", {"scale", "edgefactor"}, run};
