/* A halo's options. docs/library.md has their meanings. */
#pragma once

#include "comm/engine.h"
#include "comm/ranks.h"

enum { DIRECTION_BOTH, DIRECTION_UPDATE, DIRECTION_REDUCE };

/* Who copies a value between two of the library's arrays: its sender, or its receiver. */
typedef enum { COPY_AUTO, COPY_PUSH, COPY_PULL } copy_style;

typedef struct halo_settings {
    const engine *engine; /* NULL for `auto` */
    const memory_kind *memory;
    int direction;
    copy_style copy;
    wait_style wait;
    awareness_choice cuda_aware;
    int stages;
    node_request nodes;
    size_t max_memory;
    double deadline_seconds, device_deadline_seconds;
    bool host_waits; /* even if the program gives its stream */
} halo_settings;

/* Collective, and agrees on any earlier failure. Reads `options`, which may be NULL, and then
 * FIRN_OPTIONS, and checks that the ranks' are alike. */
int settings_read(context *ctx, const char *options, halo_settings *s);
