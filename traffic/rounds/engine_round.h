/* The messages by which an engine carries a round, for a job of any size. Local. */
#pragma once

#include "comm/engine.h"
#include "network/model/schedule.h"
#include "traffic/placement/placement.h"

typedef struct round_request {
    const engine *engine;
    const traffic_matrix *sent; /* after traffic_matrix_as_sent */
    const placement *placement;
    int64_t vertex_bytes; /* of a halo, or else 0 */
    /* For a halo by `node-aware`: see traffic_derive_imports. If NULL, each neighbour's vertices
     * are taken as evenly spaced among the owner's, as when a pattern file is run. */
    const traffic_matrix *imports;
} round_request;

typedef struct engine_round {
    schedule schedule;
    round_totals totals;       /* including later rounds, and all repeats */
    batch *lists[MOST_STAGES]; /* which the stages point into */
    struct engine_round *next; /* for a recording's next exchange */
} engine_round;

/* Fails with STATUS_UNAVAILABLE if this engine cannot be modelled. Free the round even after a
 * failure. */
int engine_round_build(context *ctx, const round_request *request, engine_round *r);
void engine_round_free(engine_round *r);
