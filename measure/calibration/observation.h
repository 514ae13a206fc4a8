/* Probes that have been timed, each with the messages that the model needs to predict it. */
#pragma once

#include "measure/calibration/probe.h"
#include "network/network.h"
#include "traffic/rounds/engine_round.h"

typedef struct observation {
    probe probe;
    const engine *engine;
    double seconds;
    engine_round round;
} observation;

/* Only rank 0 has any. */
typedef struct observation_list {
    int count;
    observation *items;
} observation_list;

/* Collective. Times the probe as a mode would: with `isend`; within a node also with `shared`; and
 * in a job of one node also with `rma-pscw`. Returns the slowest engine's seconds for a round, on
 * every rank. */
double observe(context *ctx, const probe *p, double case_seconds, observation_list *list);

void observation_list_free(observation_list *list);

/* Local; a failure is noted in the context. See prediction_request for `rough`. */
double observation_predict(context *ctx, const observation *o, const network *n, bool rough);
