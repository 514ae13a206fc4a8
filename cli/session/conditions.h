/* The conditions of a run, as they head its output. */
#pragma once

#include "base/text.h"
#include "cli/options/command.h"
#include "report/output.h"
#include "report/places.h"

short_text mpi_name(void);

/* Collective. Where each rank runs; only rank 0's array is filled. The caller frees it. */
rank_place *gather_places(context *ctx, const devices *d);

/* Adds the list "command". */
void describe_command_words(value *object, const options *o);

/* These add to the output of the rank that has one. The first returns the object "run". */
value *describe_run(output *out, const options *o, const context *whole, context *ctx,
                    const rank_place *places);
void describe_devices(output *out, value *run, context *ctx, const rank_place *places,
                      const devices *d);

/* The object "run" of a job that is only modelled. The machine that models it is beside the point.
 */
value *describe_prediction(output *out, const options *o, int ranks, int nodes);
