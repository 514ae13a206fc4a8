/* What the output says of a command's input. These add to the output of the rank that has one. */
#pragma once

#include "cli/session/input.h"

/* Past this many ranks no list of them is given. */
enum { MOST_LISTED_RANKS = 1 << 16 };

void describe_input(session *s, const input *in);

/* Adds one rank's shares to an object. */
void describe_share(value *entry, const input *in, int rank);
extern const column share_columns[];

/* Collective. The traffic between ranks, coarse enough to draw, with ranks in the order of their
 * nodes. `node_of`, which process 0 needs, may be NULL. */
int describe_process_graph(session *s, const input *in, const int *node_of);
