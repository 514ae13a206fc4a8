/* The round that `pattern`, `map` and `export` model. */
#pragma once

#include "cli/session/input_facts.h"

/* Local. Reads --sizes as one size, and fails if it or --mode is wrong. */
int64_t modelled_size(context *ctx, const options *o);

/* Collective. Leaves process 0 with the messages of one round, as --mode and --sizes say. */
int model_round(session *s, input *in);
