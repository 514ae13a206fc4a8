/* The commands, and the state that they run in. */
#pragma once

#include "cli/options/options.h"
#include "comm/devices.h"
#include "graph/load.h"
#include "measure/exchange/experiment.h"
#include "report/output.h"

typedef struct session {
    context *ctx;
    const options *options;
    output output;
    /* While there is output, on its rank: where each rank runs, and the object "run". */
    struct rank_place *places;
    value *run;
} session;

struct command {
    const char *name, *arguments;
    int argument_count;
    unsigned groups;
    /* Collective. A failure is agreed before it returns. NULL for NEVE's, which main.c starts. */
    int (*run)(session *s);
    const mode *mode;
    const char *summary, *example;
};

/* NULL past the last. */
const command *command_at(size_t index);
/* Fails with a hint if there is none of that name. */
const command *command_find(context *ctx, const char *name);

int run_info(session *s);
int run_convert(session *s);
int run_exchange(session *s);
int run_ring(session *s);
int run_probe(session *s);
int run_pattern(session *s);
int run_map(session *s);
int run_export(session *s);
int run_report(session *s);
int run_compare(session *s);
int run_kernel(session *s);
int run_allreduce(session *s);
int run_matmul(session *s);

/* Every file that the options ask for; the others are NULL. */
enum { OUTPUT_PATHS = 8 };
void session_output_paths(const session *s, const char *paths[OUTPUT_PATHS]);

/* Collective. Tries every file that the options name, so that nothing is measured in vain. */
int session_try_outputs(session *s);

/* Collective over `ctx`. Having no GPU is not a failure. */
int session_open_devices(session *s, context *ctx, devices *d);

void warn_if_crowded(const context *ctx);

/* Collective over `ctx`, whose rank 0 gets the output and describes the run. `d` may be NULL. */
int session_begin_output(session *s, context *ctx, const devices *d);

/* Collective over `ctx`. Ends the output, marked incomplete after a failure. */
int session_finish_output(session *s, context *ctx);
