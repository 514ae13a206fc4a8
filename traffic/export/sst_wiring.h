/* SST/macro's topology and router: one of its own where that has the network's wiring, or else
 * cables and routing tables in two files. */
#pragma once

#include "traffic/export/export.h"

/* Refuses what neither way can express. */
void sst_check_wiring(const export_job *job);

bool sst_needs_tables(const export_job *job);

/* The number of virtual channels, among which the router shares a port's credits. */
int sst_virtual_channels(const export_job *job);

/* The keys for the .ini. */
void sst_write_topology(FILE *out, const export_job *job);

#define SST_CABLES "cables.json"
#define SST_ROUTES "routes.json"

void sst_write_cables(FILE *out, const export_job *job);
void sst_write_routes(FILE *out, const export_job *job);
