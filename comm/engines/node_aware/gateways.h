/* Splits a halo's links between nodes into two halos. For each owner, one rank of the other node is
 * the gateway: it imports each entry that its node needs from that owner once, and the node's
 * ghosts are then filled from those imports. */
#pragma once

#include "comm/halo/map.h"

/* Collective, and agrees on any earlier failure. `crossing` is a halo from the owned entries to the
 * gateways' imports, and `spreading` one from the imports to the original ghosts. Free both even
 * after a failure. */
int gateways_split(const memory *m, const halo_map *whole, halo_map *crossing, halo_map *spreading);
