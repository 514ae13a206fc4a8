/* Networks modelled on real machines. */
#pragma once

#include "network/network.h"

typedef struct network_preset {
    const char *name;
    network_kind kind;
    const char *keys, *source;
} network_preset;

/* Ends with a NULL name. */
extern const network_preset network_presets[];
