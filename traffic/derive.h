/* The traffic that a graph would cause on any number of ranks. */
#pragma once

#include "graph/partition.h"
#include "traffic/matrix.h"

/* Collective. `g` must be partitioned in blocks, and request->parts is the rank count to derive
 * traffic for. The flows end up spread over the processes. */
int traffic_derive(context *ctx, const graph *g, const partition_method *method,
                   const partition_request *request, traffic_matrix *p);

/* Collective, and agrees on any earlier failure. Leaves process 0 with a flow from each rank to
 * each other *node* that needs its vertices. Every process gives each rank's node. */
int traffic_derive_imports(context *ctx, const graph *g, const traffic_matrix *derived,
                           const int *node_of, traffic_matrix *imports);
