/* `cuda-ipc` in stream order: the GPUs signal and wait for each other, by gpu/triggered.h. */
#pragma once

#include "comm/halo/transfer.h"

extern const engine triggered_engine;
extern const halo_method triggered_method;
