/* SimGrid's platform file. SimGrid's built-in clusters are wired differently from Firn's networks,
 * so every link and route is written out. */
#pragma once

#include "traffic/export/export.h"

/* Refuses a network on which a flow has more than one path. */
void simgrid_check_routes(const export_job *job);

/* Whether the platform has a route for every pair of nodes, or only for those that this placement
 * of the traffic uses. */
bool simgrid_routes_all_pairs(const export_job *job);

void simgrid_write_platform(FILE *out, const export_job *job);
