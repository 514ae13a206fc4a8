/* Weights are the bytes of a round. */
#include "traffic/drawings.h"

#include "base/text.h"
#include "traffic/affinity.h"

static void write_matrix_market(context *ctx, const traffic_matrix *sent, FILE *out) {
    (void)ctx;
    const flow *end = sent->flows + sent->count;
    long long pairs = 0, bytes = 0;
    for (const flow *f = sent->flows; f < end; f++)
        pairs += f + 1 == end || !flows_share_pair(f, f + 1);
    fprintf(out,
            "%%%%MatrixMarket matrix coordinate integer general\n%% bytes from the row's rank to "
            "the column's\n%d %d %lld\n",
            sent->ranks, sent->ranks, pairs);
    for (const flow *f = sent->flows; f < end; f++) {
        bytes += f->count * f->amount;
        if (f + 1 == end || !flows_share_pair(f, f + 1)) {
            fprintf(out, "%d %d %lld\n", f->source + 1, f->target + 1, bytes);
            bytes = 0;
        }
    }
}

static void write_metis(context *ctx, const traffic_matrix *sent, FILE *out) {
    affinity a;
    if (affinity_of(ctx, sent, &a)) {
        long long unit = affinity_divisor(&a);
        fprintf(out,
                "%% a weight is the bytes of both ways together, in units of %lld\n%d %lld 001\n",
                unit, a.ranks, (long long)a.offsets[a.ranks] / 2);
        for (int rank = 0; rank < a.ranks; rank++) {
            for (int64_t arc = a.offsets[rank]; arc < a.offsets[rank + 1]; arc++)
                fprintf(out, "%s%d %lld", arc > a.offsets[rank] ? " " : "", a.neighbors[arc] + 1,
                        GREATER((a.bytes[arc] + unit - 1) / unit, 1));
            fputc('\n', out);
        }
    }
    affinity_free(&a);
}

static void write_graphviz(context *ctx, const traffic_matrix *sent, FILE *out) {
    affinity a;
    if (affinity_of(ctx, sent, &a)) {
        int64_t most = 1;
        for (int64_t arc = 0; arc < a.offsets[a.ranks]; arc++)
            most = GREATER(most, a.bytes[arc]);
        fputs("// bytes counts both ways together\ngraph ranks {\n  node [shape=circle];\n", out);
        for (int rank = 0; rank < a.ranks; rank++) {
            fprintf(out, "  %d;\n", rank);
            for (int64_t arc = a.offsets[rank];
                 arc < a.offsets[rank + 1] && a.neighbors[arc] < rank; arc++)
                fprintf(out, "  %d -- %d [bytes=%lld, penwidth=%.2f];\n", a.neighbors[arc], rank,
                        (long long)a.bytes[arc], 0.5 + 4.5 * (double)a.bytes[arc] / (double)most);
        }
        fputs("}\n", out);
    }
    affinity_free(&a);
}

const drawing *drawing_for(const char *path) {
    static const drawing drawings[] = {{".mtx", write_matrix_market},
                                       {".graph", write_metis},
                                       {".dot", write_graphviz},
                                       {".gv", write_graphviz}};
    for (size_t i = 0; i < COUNT_OF(drawings); i++)
        if (text_ends_with(path, drawings[i].suffix))
            return &drawings[i];
    return NULL;
}
