/* The host's reductions of base/transfer.h. */
#pragma once

#include "base/transfer.h"

/* Reduces each of the segment's items, in their order, into what is already at its place. */
void host_combine(const segment *s, combination how);
