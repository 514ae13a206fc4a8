/* The commands, and the state that they run in. */
#pragma once

#include "cli/options.h"
#include "comm/devices.h"
#include "graph/load.h"
#include "measure/experiment.h"
#include "report/output.h"

typedef struct session {
    context *ctx;
    const options *options;
    output output;
} session;

struct command {
    const char *name, *arguments;
    int argument_count;
    unsigned groups;
    /* Collective. A failure is agreed before it returns. */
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

/* Collective. Tries every file that the options name, so that nothing is measured in vain. */
int session_try_outputs(session *s);

/* Collective. The caller frees `g` in any case. */
int session_load(session *s, graph *g, load_report *report);

/* Collective over `ctx`, whose rank 0 gets the output. */
int session_open_output(session *s, context *ctx);

/* Collective over `ctx`. Ends the output, marked incomplete after a failure. */
int session_finish_output(session *s, context *ctx);
