/* The made-up patterns that a calibration times. */
#pragma once

#include "measure/exchange/experiment.h"
#include "traffic/matrix.h"

typedef enum {
    PROBE_RING,    /* each rank and the `degree` nearest to it */
    PROBE_ONE_WAY, /* from each rank of the first node to one of the second */
    PROBE_HUB,     /* the first rank and `degree` others */
    PROBE_RANDOM   /* `degree` peers on average, and some ranks three times as busy as others */
} probe_shape;

typedef struct probe {
    const mode *mode;
    probe_shape shape;
    int nodes, per_node; /* the first `per_node` ranks of the first `nodes` nodes take part */
    int degree;
    /* From one rank to another: `items` messages or, in a halo, about that many vertices, each of
     * `size_bytes`. */
    int64_t items, size_bytes;
} probe;

const char *probe_shape_name(probe_shape shape);

/* Local; a failure is noted in the context. The probe as a graph's traffic among the context's
 * ranks. Only a random probe on several nodes has traffic both within and between them. */
void probe_traffic(context *ctx, const probe *p, traffic_matrix *m);
