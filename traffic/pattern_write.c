/* Each lane of each process formats its own flows as text; process 0 writes the text out. */
#include "base/text.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "io/safe_file.h"
#include "traffic/pattern_file.h"
#include "traffic/pattern_format.h"

enum { LONGEST_FLOW_BYTES = 2 * 8 + 2 * 20, PIECE_BYTES = 1 << 20 };

typedef struct spelling {
    _Alignas(CACHE_LINE_BYTES) char *text;
    size_t bytes;
} spelling;

static void spell_flows(context *ctx, const flow *flows, int64_t count, spelling *out) {
    /* Room for the worst case costs little, since pages that the text does not reach are never
     * touched. */
    char *at = out->text = context_allocate(ctx, (size_t)count, LONGEST_FLOW_BYTES);
    for (const flow *f = flows; at && f < flows + count; f++) {
        at = text_put_integer(at, (uint64_t)f->source, ' ');
        at = text_put_integer(at, (uint64_t)f->target, ' ');
        at = text_put_integer(at, (uint64_t)f->count, ' ');
        at = text_put_integer(at, (uint64_t)f->amount, '\n');
    }
    out->bytes = (size_t)(at - out->text);
}

static void write_header(FILE *out, const char *origin, const traffic_matrix *p, int64_t flows) {
    const char *const kinds[] = PATTERN_KIND_NAMES;
    char comment[200];
    snprintf(comment, sizeof comment, "%s", origin);
    text_make_printable(comment);
    fprintf(out, "%s %d\n# from %s\nkind %s\nranks %d\n", PATTERN_MAGIC, PATTERN_VERSION, comment,
            kinds[p->kind], p->ranks);
    if (p->kind == FROM_GRAPH) {
        fputs(p->directed ? "directed yes\n" : "", out);
        fprintf(
            out,
            "partition %s\nmax-degree %lld\nisolated-vertices %lld\nloads %d\n# vertices arcs\n",
            p->partition, (long long)p->max_degree, (long long)p->isolated_vertices, p->ranks);
        for (const rank_load *load = p->loads; load < p->loads + p->ranks; load++)
            fprintf(out, "%lld %lld\n", (long long)load->vertices, (long long)load->arcs);
    }
    fprintf(out, "flows %lld\n%s", (long long)flows,
            p->kind == FROM_GRAPH ? PATTERN_GRAPH_COLUMNS : PATTERN_SIZED_COLUMNS);
}

/* An empty piece ends a process's turn. */
static void send_text(context *ctx, const spelling *lanes) {
    for (const spelling *lane = lanes; lane < lanes + ctx->resources.threads; lane++) {
        for (size_t done = 0, bytes = 0; (bytes = LESSER(lane->bytes - done, PIECE_BYTES));
             done += bytes) {
            collective_send(ctx, &bytes, sizeof bytes, 0);
            collective_send(ctx, lane->text + done, bytes, 0);
        }
    }
    collective_send(ctx, &(size_t){0}, sizeof(size_t), 0);
}

static void write_text(context *ctx, const spelling *lanes, char *piece, FILE *out) {
    for (const spelling *lane = lanes; lane < lanes + ctx->resources.threads; lane++)
        fwrite(lane->text, 1, lane->bytes, out);
    for (int process = 1; process < ctx->ranks;) {
        size_t bytes = 0;
        collective_receive(ctx, &bytes, sizeof bytes, process);
        collective_receive(ctx, piece, bytes, process);
        fwrite(piece, 1, bytes, out);
        process += !bytes;
    }
    fputs("end\n", out);
}

static int write_recording(context *ctx, const char *path, const recording *r) {
    safe_file file = {0};
    if (ctx->rank == 0 && !safe_file_open(ctx, &file, path)) {
        fwrite(r->text, 1, r->text_bytes, file.stream);
        safe_file_commit(ctx, &file);
    }
    safe_file_discard(&file);
    return collective_agree(ctx);
}

int pattern_write(context *ctx, const char *path, const char *origin, const traffic_matrix *p) {
    if (p->exchange_count)
        return write_recording(ctx, path, p->recording);
    safe_file file = {0};
    int64_t flows = collective_sum(ctx, p->count);
    spelling *lanes = NEW(ctx, spelling, ctx->resources.threads);
    char *piece = NEW(ctx, char, ctx->rank ? 0 : PIECE_BYTES);
    int lane_count = lanes ? ctx->resources.threads : 0;
    PARALLEL_LANES
    for (int lane = 0; lane < lane_count; lane++) {
        int64_t first = share_start(p->count, lane, lane_count);
        spell_flows(ctx, p->flows + first, share_start(p->count, lane + 1, lane_count) - first,
                    &lanes[lane]);
    }
    if (ctx->rank == 0 && !safe_file_open(ctx, &file, path))
        write_header(file.stream, origin, p, flows);
    if (!collective_agree(ctx) && ctx->rank) {
        send_text(ctx, lanes);
    } else if (!ctx->failure.status) {
        write_text(ctx, lanes, piece, file.stream);
        safe_file_commit(ctx, &file);
    }
    safe_file_discard(&file);
    for (int lane = 0; lane < lane_count; lane++)
        alloc_free(lanes[lane].text);
    alloc_free(lanes);
    alloc_free(piece);
    return collective_agree(ctx);
}
