/* The traffic that a graph would cause on any number of ranks. */
#pragma once

#include "graph/partition.h"
#include "traffic/matrix.h"

/* Collective. `g` is in blocks, and `request` has the rank count. The flows end up spread. */
int traffic_derive(context *ctx, const graph *g, const partition_method *method,
                   const partition_request *request, traffic_matrix *p);
