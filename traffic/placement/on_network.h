/* Placement on a described network, whose first nodes the job has. Local; a failure is noted in the
 * context. */
#pragma once

#include "network/model/prediction.h"
#include "traffic/placement/placement.h"

/* A round whose messages must not depend on the placement. */
typedef struct placed_round {
    const fabric *fabric;
    const schedule *schedule;
    const stage *all_messages; /* all merged into one round, to guide the search */
} placed_round;

prediction placement_predict(context *ctx, const placement *p, placed_round round);

/* Leaves the order as it was unless it finds one that is predicted to be faster, or as fast with
 * fewer bytes between nodes. */
void placement_improve_on(context *ctx, placement *p, const affinity *a, placed_round round,
                          uint64_t seed);
