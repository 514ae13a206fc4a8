/* The halo of `shared` and `cuda-ipc`: within a node, ranks copy each other's values themselves. */
#pragma once

#include "comm/halo/transfer.h"

extern const halo_method direct_method;
