/* One message each way between neighbours. The ghosts bound its size, so no counts need go first.
 * The graph is symmetric, so both lists of its pattern hold the same ranks. */
#include "kernels/ghost_updates.h"

#include <string.h>

#include "base/threads.h"
#include "comm/collective.h"
#include "comm/engine.h"

enum { NOTICE_BITS = 8 * sizeof(notice) };

void ghost_updates_open(ghost_updates *r, kernel_job *job) {
    context *ctx = job->ctx;
    const pattern *p = &job->graph->pattern;
    *r = (ghost_updates){job,
                         NEW(ctx, notice, job->graph->ghosts),
                         NEW(ctx, notice, p->send_item_count),
                         NEW(ctx, int, p->in.count),
                         {0},
                         NEW(ctx, MPI_Request, 2 * p->in.count)};
    if (p->in.count && ranges_open(ctx, &r->runs, p->in.count)) {
        for (int i = 0; i < p->in.count; i++)
            r->runs.starts[i + 1] = r->runs.starts[i] + (uint64_t)p->in.peers[i].items;
        ranges_index(ctx, &r->runs, -1);
    }
    CHECKED(ctx, MPI_Type_contiguous(sizeof(notice), MPI_BYTE, &r->notice_type));
    CHECKED(ctx, MPI_Type_commit(&r->notice_type));
}

void ghost_updates_close(ghost_updates *r) {
    CHECKED(r->job->ctx, MPI_Type_free(&r->notice_type));
    alloc_free(r->outgoing);
    alloc_free(r->incoming);
    alloc_free(r->posted);
    ranges_free(&r->runs);
    alloc_free(r->requests);
}

notice *ghost_updates_post(ghost_updates *r, uint32_t column) {
    const graph *g = r->job->graph;
    int64_t ghost = column - g->owned;
    int neighbor = ranges_find(&r->runs, (uint64_t)ghost);
    int64_t first = g->pattern.in.peers[neighbor].first_item;
    notice *posted = &r->outgoing[first + r->posted[neighbor]++];
    posted->vertex = (uint64_t)(ghost - first);
    return posted;
}

/* Sends `posted` notices from each run of `from`. Afterwards `posted` holds how many came. */
static void swap(ghost_updates *r, const notice *from, const peer_list *sent, notice *into,
                 const peer_list *received) {
    context *ctx = r->job->ctx;
    double start = MPI_Wtime();
    for (int i = 0; i < sent->count; i++) {
        const peer *source = &received->peers[i];
        CHECKED(ctx, MPI_Irecv(into + source->first_item, (int)source->items, r->notice_type,
                               source->rank, TAG_DATA, ctx->comm, &r->requests[i]));
    }
    for (int i = 0; i < sent->count; i++)
        CHECKED(ctx,
                MPI_Isend(from + sent->peers[i].first_item, r->posted[i], r->notice_type,
                          sent->peers[i].rank, TAG_DATA, ctx->comm, &r->requests[sent->count + i]));
    for (int i = 0; i < sent->count; i++) {
        MPI_Status status;
        for (int done = 0, polls = 0; !done; polls = (polls + 1) & INT16_MAX) {
            wait_yield(ctx, (unsigned)polls);
            CHECKED(ctx, MPI_Test(&r->requests[i], &done, &status));
        }
        CHECKED(ctx, MPI_Get_count(&status, r->notice_type, &r->posted[i]));
    }
    wait_requests(ctx, sent->count, r->requests + sent->count);
    r->job->communication_seconds += MPI_Wtime() - start;
}

int64_t ghost_updates_deliver(ghost_updates *r) {
    const pattern *p = &r->job->graph->pattern;
    int64_t count = 0;
    if (p->in.count)
        swap(r, r->outgoing, &p->in, r->incoming, &p->out);
    for (int i = 0; i < p->out.count; i++) {
        const peer *sender = &p->out.peers[i];
        for (int k = 0; k < r->posted[i]; k++) {
            notice arrived = r->incoming[sender->first_item + k];
            if (arrived.vertex >= (uint64_t)sender->items)
                context_break(r->job->ctx, STATUS_WRONG_DATA,
                              "rank %d named a vertex that it does not know", sender->rank);
            arrived.vertex = p->send_items[sender->first_item + (int64_t)arrived.vertex];
            r->incoming[count++] = arrived;
        }
        r->posted[i] = 0;
    }
    return count;
}

CPU_TUNED static void pack_bits(const uint64_t *bits, const uint32_t *items, int64_t count,
                                uint64_t *words) {
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        for (int64_t i = LESSER(count, first + 64) - 1; i >= first; i--)
            word = 2 * word + (bits[items[i] >> 6] >> (items[i] & 63) & 1);
        words[first / 64] = word;
    }
}

void ghost_updates_share_bits(ghost_updates *r, uint64_t *bits) {
    const graph *g = r->job->graph;
    const pattern *p = &g->pattern;
    if (!p->in.count)
        return;
    PARALLEL_LANES
    for (int i = 0; i < p->out.count; i++) {
        const peer *to = &p->out.peers[i];
        pack_bits(bits, p->send_items + to->first_item, to->items,
                  (uint64_t *)(r->incoming + to->first_item));
        r->posted[i] = (int)((to->items + NOTICE_BITS - 1) / NOTICE_BITS);
    }
    swap(r, r->incoming, &p->out, r->outgoing, &p->in);
    for (int i = 0; i < p->in.count; i++) {
        const peer *from = &p->in.peers[i];
        const uint64_t *words = (const uint64_t *)(r->outgoing + from->first_item);
        int64_t first = g->owned + from->first_item;
        for (int64_t w = 0; 64 * w < from->items; w++) {
            bits[first / 64 + w] |= words[w] << first % 64;
            bits[first / 64 + w + 1] |= words[w] >> 1 >> (63 - first % 64);
        }
        r->posted[i] = 0;
    }
}
