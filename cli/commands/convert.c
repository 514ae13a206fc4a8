/* `convert`: writes a graph in another format. */
#include "base/text.h"
#include "cli/session/input.h"
#include "graph/formats/write.h"

static int run_convert(session *s) {
    const char *path = s->options->arguments[1];
    input in = {0};
    if (!graph_check_output_name(s->ctx, path) && !session_try_outputs(s) &&
        !input_load_graph(s, &in) &&
        !graph_write(s->ctx, &in.graph, path, s->options->bits == BITS_32))
        context_inform(s->ctx, "wrote %s: %s vertices, %s edges", path,
                       text_count(in.graph.vertices).text, text_count(in.graph.edges).text);
    input_free(&in);
    return s->ctx->failure.status;
}

const command convert_command = {"convert",
                                 " INPUT OUTPUT",
                                 2,
                                 FOR_ALL | FOR_GRAPH | FOR_CONVERT,
                                 run_convert,
                                 NULL,
                                 "Write a graph as .mtx, .graph, .txt, .el, .csv, .tsv or .bin",
                                 "firn convert graph.txt.gz graph.bin"};
