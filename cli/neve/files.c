/* The process graph and the rank orders, under NEVE's names in the working folder. */
#include "cli/neve/orders.h"
#include "cli/neve/parts.h"
#include "comm/collective.h"
#include "comm/sparse.h"
#include "graph/ghosts.h"
#include "io/safe_file.h"

enum { MATRIX = 1, CHACO, WEIGHTED_CHACO };

static int gather_lists(context *ctx, const graph *g, received *in) {
    const peer_list *peers = &g->pattern.out;
    int *walk = ghosts_walk_order(ctx, g);
    neighbor *own = NEW(ctx, neighbor, peers->count);
    bool *met = NEW(ctx, bool, peers->count);
    for (int64_t i = 0, count = 0; !ctx->failure.status && count < peers->count; i++) {
        if (!met[walk[i]])
            own[count++] = (neighbor){peers->peers[walk[i]].rank, peers->peers[walk[i]].edges};
        met[walk[i]] = true;
    }
    sparse_gather(ctx, own, peers->count, sizeof *own, in);
    alloc_free(walk);
    alloc_free(own);
    alloc_free(met);
    return ctx->failure.status;
}

/* An entry counts the arcs of both directions. The lists are in ascending rank. */
static void write_dump(FILE *out, const neighbor_lists *l, int kind) {
    if (kind != MATRIX)
        fprintf(out, "%% Process graph (%s directed), as per SANDIA Chaco format\n  %d  %lld%s\n",
                kind == CHACO ? "unweighted" : "weighted", l->ranks,
                (long long)l->starts[l->ranks] / 2, kind == CHACO ? "" : "  1");
    for (int rank = 0; rank < l->ranks; rank++) {
        const neighbor *next = l->all + l->starts[rank], *end = l->all + l->starts[rank + 1];
        for (int other = 0; kind == MATRIX && other < l->ranks; other++)
            fprintf(out, "%s%lld", other ? "," : "",
                    next < end && next->rank == other ? 2 * (long long)next++->cut_edges : 0);
        for (; next < end; next++) {
            fprintf(out, "%lld ", (long long)next->rank + 1);
            if (kind == WEIGHTED_CHACO)
                fprintf(out, "%lld ", 2 * (long long)next->cut_edges);
        }
        fputc('\n', out);
    }
}

static void save_dump(context *ctx, const neighbor_lists *lists, int kind) {
    const char *suffixes[] = {[MATRIX] = "ADJ", "CHACO_DIRECTED", "CHACO_WEIGHTED_DIRECTED"};
    char name[64];
    safe_file file;
    snprintf(name, sizeof name, "NEVE_PG_MATRIX.%d.%s", lists->ranks, suffixes[kind]);
    if (safe_file_open(ctx, &file, name))
        return;
    sort_neighbors_by_rank(lists);
    write_dump(file.stream, lists, kind);
    if (!safe_file_commit(ctx, &file))
        neve_say(ctx, "Process graph matrix file: %s\n" NEVE_RULE, name);
}

static void save_order(context *ctx, const int *order, int kind, double seconds) {
    char name[64];
    safe_file file;
    snprintf(name, sizeof name, "%s.%d", neve_order_file_name(kind), ctx->ranks);
    if (safe_file_open(ctx, &file, name))
        return;
    for (int i = 0; i < ctx->ranks; i++)
        fprintf(file.stream, "%s%d", i ? "," : "", order[i]);
    if (!safe_file_commit(ctx, &file))
        neve_say(ctx,
                 "Rank order file: %s\n" NEVE_RULE "Time to create rank order file (in s): %g\n",
                 name, seconds);
}

int neve_write_files(context *ctx, const neve_flags *flags, const graph *g) {
    received in = {0};
    double start = MPI_Wtime();
    if ((flags->dump || flags->order) && !gather_lists(ctx, g, &in) && ctx->rank == 0) {
        neighbor_lists lists = {ctx->ranks, in.starts, in.items};
        /* The order goes first, since the dump sorts the lists. */
        int *order = flags->order ? neve_order(ctx, &lists, (int)flags->order) : NULL;
        double seconds = MPI_Wtime() - start;
        if (flags->dump && !ctx->failure.status)
            save_dump(ctx, &lists, (int)flags->dump);
        if (order && !ctx->failure.status)
            save_order(ctx, order, (int)flags->order, seconds);
        alloc_free(order);
    }
    sparse_free(&in);
    return collective_agree(ctx);
}
