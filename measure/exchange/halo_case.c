/* A vertex's value follows from its number. In a reduction each ghost's also follows from the rank
 * that holds it, and owners add them up as integers, so that the sum is exact. */
#include "measure/exchange/halo_case.h"

#include "base/host_transfer.h"
#include "comm/collective.h"

static void list_mirrored(context *ctx, halo_vertices *in, const experiment *e, const traffic *t) {
    const pattern *p = t->pattern;
    bool *is_mirrored = NEW(ctx, bool, t->graph->owned);
    in->mirrored = NEW(ctx, uint32_t, LESSER(t->graph->owned, p->send_item_count));
    for (const peer *to = p->out.peers; is_mirrored && to < p->out.peers + p->out.count; to++)
        for (int64_t i = 0, kept = pattern_thinned(to->items, e->keep_percent); i < kept; i++)
            is_mirrored[p->send_items[to->first_item + i]] = true;
    for (int64_t v = 0; is_mirrored && in->mirrored && v < t->graph->owned; v++)
        if (is_mirrored[v])
            in->mirrored[in->mirrored_count++] = (uint32_t)v;
    alloc_free(is_mirrored);
}

int halo_vertices_open(context *ctx, halo_vertices *in, const experiment *e, const traffic *t,
                       gpu *g) {
    *in = (halo_vertices){.first = (uint64_t)t->graph->first, .device = {ctx, g, SPACE_DEVICE}};
    list_mirrored(ctx, in, e, t);
    if (!halo_list_ghosts(ctx, t->graph, t->pattern, e->keep_percent, &in->lists) && g) {
        in->mirrored_on_device =
            memory_upload(&in->device, in->mirrored, in->mirrored_count * sizeof *in->mirrored);
        in->ids_on_device = memory_upload(&in->device, in->lists.ids,
                                          (size_t)in->lists.ghosts * sizeof *in->lists.ids);
    }
    return collective_agree(ctx);
}

/* Larger vertices keep the lists short, and pad a link by under 0.2% of the largest. */
enum { MOST_LINK_VERTICES = 1024 };

/* An empty message still tells its receiver something. */
static int64_t vertices_of(const link_plan *link, size_t size_bytes) {
    return (int64_t)GREATER((link->bytes + size_bytes - 1) / size_bytes, 1);
}

static void list_runs(ghost_lists *lists, const plan_side *in, const int64_t *starts,
                      size_t size_bytes) {
    for (const link_plan *from = in->links; from < in->links + in->count; from++) {
        for (int64_t i = 0; i < vertices_of(from, size_bytes); i++) {
            int64_t index = lists->owner_indices[lists->ghosts] = starts[from->rank] + i;
            lists->owner_ranks[lists->ghosts] = from->rank;
            lists->ids[lists->ghosts++] = ((uint64_t)from->rank << 32) + (uint64_t)index;
        }
    }
}

size_t halo_vertices_of_plan(context *ctx, halo_vertices *in, const plan *p) {
    size_t size_bytes = sizeof(uint64_t);
    while (p->largest_link_bytes > MOST_LINK_VERTICES * size_bytes)
        size_bytes *= 2;
    int64_t ghosts = 0, *starts = NEW(ctx, int64_t, 2 * (size_t)ctx->ranks);
    for (int i = 0; i < p->in.count; i++)
        ghosts += vertices_of(&p->in.links[i], size_bytes);
    *in = (halo_vertices){
        {0, 0, NEW(ctx, int, ghosts), NEW(ctx, int64_t, ghosts), NEW(ctx, uint64_t, ghosts)},
        .first = (uint64_t)ctx->rank << 32};
    if (!collective_agree(ctx)) {
        for (const link_plan *to = p->out.links; to < p->out.links + p->out.count; to++) {
            starts[to->rank] = in->lists.owned;
            in->lists.owned += vertices_of(to, size_bytes);
        }
        in->mirrored_count = (size_t)in->lists.owned;
        collective_all_to_all(ctx, starts, sizeof *starts, starts + ctx->ranks);
        list_runs(&in->lists, &p->in, starts + ctx->ranks, size_bytes);
    }
    alloc_free(starts);
    return size_bytes;
}

void halo_vertices_close(halo_vertices *in) {
    memory_free(&in->device, in->mirrored_on_device);
    memory_free(&in->device, in->ids_on_device);
    alloc_free(in->mirrored);
    halo_free_lists(&in->lists);
}

static size_t number_bytes(const halo_case *c) {
    return c->size_bytes % sizeof(uint64_t) ? 1 : sizeof(uint64_t);
}

int halo_case_open(halo_case *c, const engine *e, const memory_kind *kind, const devices *d) {
    context *ctx = c->memory.ctx;
    const ghost_lists *lists = &c->input->lists;
    halo_request request = {e->name,
                            kind,
                            d,
                            c->experiment->stages,
                            c->experiment->reduces,
                            number_bytes(c) == 1 ? MPI_UNSIGNED_CHAR : MPI_UINT64_T,
                            (int)(c->size_bytes / number_bytes(c)),
                            c->experiment->queue > 0};
    void *values = NULL;
    if (!(c->halo = halo_create(ctx, lists, &request)))
        return ctx->failure.status;
    if (c->experiment->library_arrays)
        halo_note(ctx, firn_halo_allocate(c->halo, &values));
    else
        values =
            memory_allocate(&c->memory, (size_t)(lists->owned + lists->ghosts) * c->size_bytes);
    if ((c->owned = values))
        c->ghosts = c->owned + (size_t)lists->owned * c->size_bytes;
    return collective_agree(ctx);
}

void halo_case_close(halo_case *c) {
    if (!c->halo)
        return;
    halo_note(c->memory.ctx, WAITING(c->memory.ctx, firn_halo_free(&c->halo)));
    if (!c->experiment->library_arrays)
        memory_free(&c->memory, c->owned);
}

const char *halo_case_engine(const halo_case *c) {
    return (c->experiment->reduces ? firn_halo_reduce_engine : firn_halo_engine)(c->halo);
}

int64_t halo_case_figure(const halo_case *c, const char *name) {
    char whole_name[64];
    int64_t figure = 0;
    snprintf(whole_name, sizeof whole_name, "%s_%s", c->experiment->reduces ? "reduce" : "update",
             name);
    halo_check(c->memory.ctx, firn_halo_figure(c->halo, whole_name, &figure));
    return figure;
}

static payload owned_payload(const halo_case *c, const uint32_t *places, size_t count) {
    return (payload){c->experiment->seed, c->fill, c->input->first, NULL, count,
                     c->size_bytes,       places};
}

static uint64_t holder_key(const halo_case *c, int holder) {
    return random_at(c->experiment->seed, 1 + (uint64_t)holder);
}

static payload ghost_payload(const halo_case *c) {
    const halo_vertices *in = c->input;
    return (payload){c->experiment->reduces ? holder_key(c, c->memory.ctx->rank)
                                            : c->experiment->seed,
                     c->fill,
                     0,
                     c->memory.gpu ? in->ids_on_device : in->lists.ids,
                     (size_t)in->lists.ghosts,
                     c->size_bytes};
}

void halo_case_fill(halo_case *c, uint64_t fill) {
    const halo_vertices *in = c->input;
    c->fill = fill;
    c->reductions = c->renewals = 0;
    payload owned = owned_payload(c, c->memory.gpu ? in->mirrored_on_device : in->mirrored,
                                  in->mirrored_count),
            ghosts = ghost_payload(c);
    payload_fill(&c->memory, c->owned, &owned);
    if (c->experiment->reduces)
        payload_fill(&c->memory, c->ghosts, &ghosts);
}

void halo_case_renew_terms(halo_case *c, uint64_t fill) {
    payload ghosts = ghost_payload(c);
    ghosts.round = fill;
    c->renewals = fill - c->fill;
    payload_fill(&c->memory, c->ghosts, &ghosts);
}

void halo_case_touch(const halo_case *c) {
    const halo_vertices *in = c->input;
    if (c->experiment->reduces)
        host_rewrite(c->ghosts, NULL, (size_t)in->lists.ghosts, c->size_bytes);
    else
        host_rewrite(c->owned, in->mirrored, in->mirrored_count, c->size_bytes);
}

uint64_t halo_case_read(const halo_case *c) {
    const halo_vertices *in = c->input;
    return c->experiment->reduces
               ? host_read(c->owned, in->mirrored, in->mirrored_count, c->size_bytes)
               : host_read(c->ghosts, NULL, (size_t)in->lists.ghosts, c->size_bytes);
}

void halo_case_begin(halo_case *c) {
    c->reductions += c->experiment->reduces;
    halo_check(c->memory.ctx, c->experiment->reduces
                                  ? firn_halo_reduce_begin(c->halo, c->ghosts, c->owned, MPI_SUM)
                                  : firn_halo_update_begin(c->halo, c->owned, c->ghosts));
}

void halo_case_end(halo_case *c) {
    halo_check(c->memory.ctx, c->experiment->reduces ? firn_halo_reduce_end(c->halo)
                                                     : firn_halo_update_end(c->halo));
}

static bool find_wrong_ghost(const halo_case *c, queued_checks *checks, char fault[MESSAGE_BYTES]) {
    const context *ctx = c->memory.ctx;
    const ghost_lists *lists = &c->input->lists;
    payload expected = ghost_payload(c);
    int64_t wrong = payload_check_among(checks, &c->memory, c->ghosts, &expected),
            size = (int64_t)c->size_bytes;
    if (wrong >= 0)
        snprintf(fault, MESSAGE_BYTES,
                 "from rank %d to rank %d (on %s): byte %lld of ghost vertex %lld",
                 ctx->topology.launch_rank[lists->owner_ranks[wrong / size]],
                 ctx->topology.launch_rank[ctx->rank], ctx->topology.host,
                 (long long)(wrong % size), (long long)lists->ids[wrong / size]);
    return wrong >= 0;
}

/* Takes every reduction's terms off again, which must leave the values as they were written. The
 * pattern says who sent what, so nothing here depends on the library. */
static void subtract_terms(const halo_case *c, uint64_t fill, uint64_t times, char *sums,
                           char *term) {
    const pattern *p = c->traffic->pattern;
    for (const peer *from = p->out.peers; from < p->out.peers + p->out.count; from++) {
        for (int64_t i = 0; i < pattern_thinned(from->items, c->experiment->keep_percent); i++) {
            uint32_t v = p->send_items[from->first_item + i];
            char *sum = sums + v * c->size_bytes;
            payload_fill_host(term, &(payload){holder_key(c, from->rank), fill, c->input->first + v,
                                               NULL, 1, c->size_bytes});
            for (size_t k = 0; number_bytes(c) == 1 && k < c->size_bytes; k++)
                ((uint8_t *)sum)[k] -= (uint8_t)(times * ((uint8_t *)term)[k]);
            for (size_t k = 0; number_bytes(c) > 1 && k < c->size_bytes / sizeof(uint64_t); k++)
                ((uint64_t *)sum)[k] -= times * ((uint64_t *)term)[k];
        }
    }
}

static bool find_wrong_sum(const halo_case *c, char fault[MESSAGE_BYTES]) {
    context *ctx = c->memory.ctx;
    size_t bytes = (size_t)c->input->lists.owned * c->size_bytes;
    char *sums = NEW(ctx, char, bytes), *term = NEW(ctx, char, c->size_bytes);
    int64_t wrong = -1, size = (int64_t)c->size_bytes;
    if (sums && term) {
        payload written = owned_payload(c, c->input->mirrored, c->input->mirrored_count);
        memory_download(&c->memory, sums, c->owned, bytes);
        for (uint64_t i = 0; i <= c->renewals; i++)
            subtract_terms(c, c->fill + i, i ? 1 : c->reductions - c->renewals, sums, term);
        wrong = payload_check_host(sums, &written);
    }
    if (wrong >= 0)
        snprintf(fault, MESSAGE_BYTES, "reduced into rank %d (on %s): byte %lld of vertex %lld",
                 ctx->topology.launch_rank[ctx->rank], ctx->topology.host,
                 (long long)(wrong % size), (long long)c->input->first + wrong / size);
    alloc_free(sums);
    alloc_free(term);
    return wrong >= 0;
}

bool halo_case_find_fault(const halo_case *c, queued_checks *checks, char fault[MESSAGE_BYTES]) {
    return c->experiment->reduces ? find_wrong_sum(c, fault) : find_wrong_ghost(c, checks, fault);
}
