/* The state that a command runs in, and the steps that commands share. */
#pragma once

#include "cli/options/command.h"
#include "comm/devices.h"
#include "graph/load.h"
#include "measure/exchange/experiment.h"
#include "report/output.h"
#include "report/places.h"

typedef struct session {
    context *ctx;
    const options *options;
    output output;
    /* While there is output, on its rank: where each rank runs, and the object "run". */
    rank_place *places;
    value *run;
} session;

/* Every file that the options ask for; the others are NULL. */
enum { OUTPUT_PATHS = 8 };
void session_output_paths(const session *s, const char *paths[OUTPUT_PATHS]);

/* Collective. Tries every file that the options name, so that nothing is measured in vain. */
int session_try_outputs(session *s);

/* Collective over `ctx`. Having no GPU is not a failure. */
int session_open_devices(session *s, context *ctx, devices *d);

void warn_if_crowded(context *ctx);

/* Collective over `ctx`, whose rank 0 gets the output and describes the run. `d` may be NULL. */
int session_begin_output(session *s, context *ctx, const devices *d);

/* Collective over `ctx`. Ends the output, marked incomplete after a failure. */
int session_finish_output(session *s, context *ctx);
