/* Single, untimed transfers that show whether the basics of a machine work. */
#pragma once

#include "comm/devices.h"

typedef struct transfer_check {
    const char *name;
    bool from_device, to_device, allgather; /* without `allgather`, each rank sends to the next */
} transfer_check;

/* NULL past the last. */
const transfer_check *transfer_check_at(size_t index);

/* Collective. Wrong data is a failure. */
int transfer_check_run(context *ctx, const transfer_check *check, gpu *g, size_t bytes);
