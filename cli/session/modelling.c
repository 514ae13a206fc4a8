/* --mode and --sizes, as the commands that only model a round read them. */
#include "cli/session/modelling.h"

#include <string.h>

#include "base/text.h"
#include "comm/collective.h"

int64_t modelled_size(context *ctx, const options *o) {
    int64_t size = USUAL_ITEM_BYTES;
    if (o->sizes && (!text_to_count(o->sizes, strlen(o->sizes), &size) || size > MAX_SIZE_BYTES))
        context_fail(ctx, STATUS_USAGE, "for '%s', --sizes takes one size up to 1G, not '%s'",
                     o->command->name, o->sizes);
    return size;
}

int model_round(session *s, input *in) {
    context *ctx = s->ctx;
    const options *o = s->options;
    if (o->sizes && o->mode == SEND_USUAL && in->matrix.kind != FROM_GRAPH)
        context_fail(ctx, STATUS_USAGE, "%s has its own sizes; add --mode to use --sizes instead",
                     o->arguments[0]);
    if (!traffic_matrix_gather(ctx, &in->matrix) && ctx->rank == 0)
        traffic_matrix_as_sent(ctx, &in->matrix, (sending)o->mode, modelled_size(ctx, o));
    return collective_agree(ctx);
}
