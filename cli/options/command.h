/* A command, as the parser and the help see it. Each is defined in its own file, and listed in the
 * build's table. */
#pragma once

#include "cli/options/options.h"
#include "measure/exchange/experiment.h"

struct session;

struct command {
    const char *name, *arguments;
    int argument_count;
    unsigned groups;
    /* Collective. A failure is agreed before it returns. NULL for NEVE's, which have their own
     * flags. */
    int (*run)(struct session *s);
    const mode *mode;
    const char *summary, *example;
    /* Optional. Whether it will want a GPU although no option names one. */
    bool (*wants_gpu)(const options *o);
};

/* NULL past the last. */
const command *command_at(size_t index);
