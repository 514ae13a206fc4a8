/* Synthetic graphs. Every edge follows from the seed and an index, so a graph is the same on any
 * number of ranks and threads. */
#pragma once

#include "base/random.h"
#include "graph/edges.h"

enum { MAX_SETTINGS = 16 };

/* The text after the colon: "key=value" items, of which the first may lack its key. */
typedef struct setting {
    char key[24];
    const char *value;
    size_t value_length;
} setting;

typedef struct generation {
    context *ctx;
    const char *description;
    setting settings[MAX_SETTINGS];
    int setting_count;
    uint64_t key; /* of the graph's random streams */
    edge_set *edges;
    int copies; /* multiplies the size: the rank count with per-rank, or else 1 */

    bool weighted;
    uint64_t weight_key;
    int64_t least_weight, weight_choices; /* with 0 choices, a weight is a real in (0, 1] */
} generation;

typedef struct generator {
    const char *name, *example;
    const char *keys[6]; /* the first is what a bare value means */
    /* Collective. Reads its settings, calls generation_begin, then adds the edges. */
    void (*run)(generation *job);
} generator;

extern const generator rgg_generator, rmat_generator, gnm_generator, grid_generator;

/* Collective. Whether the input looks like "name:..." and is not a file. */
bool generator_is_named(context *ctx, const char *input);

/* Collective. */
int generator_run(context *ctx, const char *description, uint64_t seed, int ranks,
                  bool ignore_weights, edge_set *edges);

/* These note a bad or missing value in the context. A negative `otherwise` makes a key required. */
const setting *generation_find(const generation *job, const char *key);
int64_t generation_count(generation *job, const char *key, int64_t least, int64_t most,
                         int64_t otherwise);
int64_t generation_scaled(const generation *job, int64_t count);
double generation_real(generation *job, const char *key, double most, double otherwise);
void generation_refuse(generation *job, const char *format, ...) PRINTF_LIKE(2);

/* Collective. False if a setting was bad or the graph cannot be held. */
bool generation_begin(generation *job, int64_t vertices, double edges);

/* The part of 0..total-1 that a lane of this rank generates. */
typedef struct index_range {
    int64_t first, end;
} index_range;

index_range generation_share(const generation *job, int64_t total, int lane);

/* The weight depends on the pair alone, so repeats agree. */
SPECIALISED void generation_add(const generation *job, int lane, uint64_t u, uint64_t v) {
    double weight = 1;
    if (job->weighted) {
        uint64_t bits = random_at(random_at(job->weight_key, LESSER(u, v)), GREATER(u, v));
        weight = job->weight_choices
                     ? (double)(job->least_weight + (int64_t)(bits % (uint64_t)job->weight_choices))
                     : random_unit(bits);
    }
    edges_add(&job->edges->writers[lane], u, v, weight);
}
