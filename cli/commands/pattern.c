/* `pattern`: writes the traffic as a pattern, or as a process graph for other tools. */
#include "base/text.h"
#include "cli/session/modelling.h"
#include "cli/session/output_files.h"
#include "comm/context.h"
#include "traffic/drawings.h"
#include "traffic/pattern_file.h"

static void draw(session *s, const drawing *format, input *in) {
    safe_file file;
    if (model_round(s, in) || s->ctx->rank || safe_file_open(s->ctx, &file, s->options->output))
        return;
    format->write(s->ctx, &in->matrix, file.stream);
    if (!s->ctx->failure.status)
        safe_file_commit(s->ctx, &file);
    safe_file_discard(&file);
}

static int run_pattern(session *s) {
    context *ctx = s->ctx;
    const options *o = s->options;
    const drawing *format = o->output ? drawing_for(o->output) : NULL;
    if (!o->output || (!format && !text_ends_with(o->output, ".pattern")))
        return context_fail(
            ctx, STATUS_USAGE,
            "'pattern' needs -o FILE.pattern, or for the process graph -o FILE.mtx, "
            "FILE.graph or FILE.dot");
    if (!format && (o->sizes || o->mode != SEND_USUAL))
        return context_fail(
            ctx, STATUS_USAGE,
            "a .pattern file serves every mode and size, so it takes no --mode or --sizes");
    input in = {0};
    modelled_size(ctx, o);
    if (!session_try_outputs(s) && !input_load_traffic(s, &in) &&
        !session_begin_output(s, ctx, NULL)) {
        describe_input(s, &in);
        output_files_begin(s);
        double start = MPI_Wtime();
        if (format)
            draw(s, format, &in);
        else
            pattern_write(ctx, o->output, o->arguments[0], &in.matrix);
        output_files_note(s, o->output,
                          format ? "the process graph, weighted by the bytes of a round"
                                 : "an INPUT to info, every mode, map and export");
        put_real(s->output.root, "write_seconds", MPI_Wtime() - start);
    }
    session_finish_output(s, ctx);
    input_free(&in);
    return ctx->failure.status;
}

const command pattern_command = {"pattern",
                                 " INPUT",
                                 1,
                                 FOR_MODELLING | FOR_PRODUCT,
                                 run_pattern,
                                 NULL,
                                 "Write the traffic of any number of ranks",
                                 "firn pattern rgg:n=16M --ranks 4096 -o rgg.pattern"};
