/* NEVE's command lines. docs/neve.md has each flag's meaning. */
#pragma once

#include "comm/context.h"

typedef enum { NEVE_NONE, NEVE_MPI, NEVE_THREADS } neve_program;

enum { NEVE_LATENCY_KINDS = 3 };

typedef struct neve_flags {
    neve_program program;
    bool help;
    const char *file;
    int64_t vertices;
    double extra_percent;
    bool other_points, balanced;

    bool bandwidth, latency[NEVE_LATENCY_KINDS], one_round;
    int64_t least_bytes, most_bytes, most_messages;
    int64_t center; /* -1 for all ranks */
    double shrink_percent;
    bool sleeps, works, work_adds;

    int64_t dump, order; /* 0 for none */
    bool bfs, sssp;
} neve_flags;

/* By the program's name or its first argument. Neither needs MPI. */
neve_program neve_program_of(int argc, char **argv);
int neve_parse(context *ctx, int argc, char **argv, neve_flags *flags);

void neve_print_help(neve_program program);
