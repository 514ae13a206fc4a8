/* `cuda-staged`: any engine, run on pinned copies of device buffers. Long links are cut into
 * stages, each with an engine of its own, so that one stage's transfer overlaps the next one's copy
 * out and the last one's copy in. */
#include "comm/channel.h"
#include "comm/context.h"
#include "comm/supports.h"

enum { LEAST_PART_BYTES = 4096 };

/* Where a stage's link lies in the whole link. */
typedef struct stage_part {
    int link;
    size_t offset;
} stage_part;

typedef struct stage {
    plan cut;
    channel inner;
    stage_part *out, *in;
} stage;

typedef struct staging {
    int count, current;
    stage stages[GPU_MARKS];
} staging;

/* Whole messages are shared out among the stages; a link's only message is itself cut. */
static stage_part *cut_side(context *ctx, const plan_side *whole, int index, int stages,
                            plan_side *part) {
    stage_part *parts = NEW(ctx, stage_part, whole->count);
    for (int i = 0; parts && part->links && i < whole->count; i++) {
        const link_plan *link = &whole->links[i];
        bool single = link->messages == 1;
        int64_t units = single ? (int64_t)link->bytes : link->messages;
        int64_t own_stages = single ? LESSER(stages, GREATER(1, units / LEAST_PART_BYTES)) : stages;
        if (index >= own_stages)
            continue;
        int64_t first = share_start(units, index, own_stages),
                count = share_start(units, index + 1, own_stages) - first;
        parts[part->count] =
            (stage_part){i, single ? (size_t)first : link_message_start(link, first)};
        if (link->starts)
            plan_add_uneven(ctx, part, link->rank, count, link->starts + first);
        else
            plan_add(part, link->rank, single ? 1 : count,
                     single ? (size_t)count : link->message_bytes);
    }
    return parts;
}

static int choose_stages(const channel *w) {
    return w->stages && !w->plan->walks ? w->stages : supports_usual_stages(w->plan);
}

static int open_staging(channel *w) {
    staging *s = w->state;
    const plan *whole = w->plan;
    int stages = choose_stages(w);
    w->messages = 0;
    while (s->count < stages && !w->ctx->failure.status) {
        stage *t = &s->stages[s->count];
        plan_open(w->ctx, &t->cut, whole->out.count, whole->in.count);
        t->out = cut_side(w->ctx, &whole->out, s->count, stages, &t->cut.out);
        t->in = cut_side(w->ctx, &whole->in, s->count, stages, &t->cut.in);
        s->count++;
        t->inner = (channel){.ctx = w->ctx,
                             .engine = w->inner,
                             .plan = stages == 1 ? whole : &t->cut,
                             .memory = {w->ctx, w->memory.gpu, SPACE_PINNED}};
        if (!plan_seal(w->ctx, &t->cut, whole->in_flight) && !channel_open(&t->inner))
            w->messages += t->inner.messages;
    }
    return w->ctx->failure.status;
}

static void close_staging(channel *w) {
    staging *s = w->state;
    for (stage *t = s->stages; t < s->stages + s->count; t++) {
        channel_close(&t->inner);
        plan_free(&t->cut);
        alloc_free(t->out);
        alloc_free(t->in);
    }
}

/* Uncut links that lie side by side at both ends go in one copy: a call costs microseconds. */
static void copy_stage(const channel *w, const stage *t, bool outward) {
    const plan_side *side = outward ? &t->cut.out : &t->cut.in;
    char *device = NULL, *host = NULL;
    size_t bytes = 0;
    int links = outward && w->inner->one_block ? LESSER(side->count, 1) : side->count;
    for (int i = 0; i <= links; i++) {
        char *next_device = NULL, *next_host = NULL;
        if (i < links) {
            const stage_part *part = &(outward ? t->out : t->in)[i];
            next_device = (outward ? w->send_at : w->receive_at)[part->link] + part->offset;
            next_host = (outward ? t->inner.send_at : t->inner.receive_at)[i];
        }
        size_t gap = round_up(bytes, CACHE_LINE_BYTES);
        if (device && next_device == device + gap && next_host == host + gap &&
            t->inner.plan == w->plan) {
            bytes = gap + side->links[i].bytes;
            continue;
        }
        if (device)
            gpu_copy(w->memory.gpu, outward ? GPU_OUT : GPU_IN, outward ? host : device,
                     outward ? device : host, bytes);
        device = next_device;
        host = next_host;
        bytes = i < links ? side->links[i].bytes : 0;
    }
}

static void queue_copy_out(channel *w, int index) {
    staging *s = w->state;
    if (index < s->count) {
        copy_stage(w, &s->stages[index], true);
        gpu_mark(w->memory.gpu, GPU_OUT, index);
    }
}

/* Only one stage is queued ahead. A card serves its copies in order, so a rank that queued them all
 * would keep its neighbours on that card from their first. */
static void start_stage(channel *w, int index) {
    channel *inner = &((staging *)w->state)->stages[index].inner;
    ((staging *)w->state)->current = index;
    gpu_await(w->memory.gpu, index);
    queue_copy_out(w, index + 1);
    channel_begin(inner);
    inner->engine->start(inner);
}

static void start(channel *w) {
    queue_copy_out(w, 0);
    start_stage(w, 0);
}

/* Waits for the current stage, and starts the next. */
static void end_stage(channel *w) {
    staging *s = w->state;
    stage *t = &s->stages[s->current];
    w->inner->wait(&t->inner);
    if (w->ctx->broken)
        return;
    copy_stage(w, t, false);
    if (++s->current < s->count)
        start_stage(w, s->current);
}

static bool progress(channel *w) {
    staging *s = w->state;
    while (s->current < s->count && !w->ctx->broken &&
           channel_progress(&s->stages[s->current].inner))
        end_stage(w);
    return s->current == s->count;
}

/* The copies in must end before the next round lets a peer overwrite the pinned buffers. */
static void finish(channel *w) {
    staging *s = w->state;
    while (s->current < s->count && !w->ctx->broken)
        end_stage(w);
    gpu_finish(w->memory.gpu, GPU_IN);
}

const engine staging_engine = {
    "staging",      .state_bytes = sizeof(staging), .open = open_staging, .close = close_staging,
    .start = start, .progress = progress,           .wait = finish};
