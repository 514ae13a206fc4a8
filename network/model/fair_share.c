/* Each step shares out the bytes that the channels can carry in it, by progressive filling. A
 * stream asks for no more than it has left, so one that ends within a step wastes nothing. */
#include "network/model/fair_share.h"

#include <math.h>
#include <stdlib.h>

typedef struct channel_state {
    int first, count;       /* its streams, in `members` */
    double start;           /* when its first stream is ready, within the step */
    double room, left;      /* the bytes that it can carry in this step, and those unused */
    double weight, waiting; /* summed weights of all its streams, and of the undecided */
} channel_state;

typedef struct active_stream {
    byte_stream *stream;
    double sent, wanted, granted; /* `granted` is negative until it is decided */
} active_stream;

typedef struct level {
    double bytes; /* each undecided stream's share; may be stale, and then too low */
    int channel;
} level;

typedef struct filling {
    const double *capacities;
    channel_state *channels;
    active_stream *active;
    int *members, *used;
    level *heap;
    int active_count, used_count, heap_count;
} filling;

static void sink(filling *f, int at) {
    level moved = f->heap[at];
    for (int child; (child = 2 * at + 1) < f->heap_count; at = child) {
        child += child + 1 < f->heap_count && f->heap[child + 1].bytes < f->heap[child].bytes;
        if (moved.bytes <= f->heap[child].bytes)
            break;
        f->heap[at] = f->heap[child];
    }
    f->heap[at] = moved;
}

static double bytes_wanted(const active_stream *a, double now, double end) {
    const byte_stream *s = a->stream;
    if (s->endless_rate > 0)
        return s->endless_rate * (end - now);
    double ready = end >= s->last_release
                       ? s->bytes
                       : s->first_bytes + (s->bytes - s->first_bytes) * (end - s->release) /
                                              (s->last_release - s->release);
    return GREATER(ready - a->sent, 0);
}

static void begin_step(filling *f, double now, double end) {
    f->used_count = 0;
    for (active_stream *a = f->active; a < f->active + f->active_count; a++) {
        const byte_stream *s = a->stream;
        double start = GREATER(now, s->release);
        a->wanted = bytes_wanted(a, now, end);
        a->granted = -1;
        for (const crossing *x = s->path; x < s->path_end; x++) {
            channel_state *c = &f->channels[x->channel];
            if (!c->count++) {
                *c = (channel_state){0, 1, start};
                f->used[f->used_count++] = x->channel;
            }
            c->start = LESSER(c->start, start);
            c->weight += x->weight;
            if (start > now)
                a->wanted = fmin(a->wanted, f->capacities[x->channel] * (end - start) / x->weight);
        }
    }
    for (int i = 0, members = 0; i < f->used_count; i++) {
        channel_state *c = &f->channels[f->used[i]];
        c->first = members += c->count;
        c->left = c->room = f->capacities[f->used[i]] * (end - c->start);
        c->waiting = c->weight;
        f->heap[i] = (level){c->room / c->weight, f->used[i]};
    }
    for (int i = 0; i < f->active_count; i++)
        for (const crossing *x = f->active[i].stream->path; x < f->active[i].stream->path_end; x++)
            f->members[--f->channels[x->channel].first] = i;
    f->heap_count = f->used_count;
    for (int i = f->heap_count / 2; i--;)
        sink(f, i);
}

static void grant(filling *f, active_stream *a, double bytes) {
    a->granted = bytes;
    for (const crossing *x = a->stream->path; x < a->stream->path_end; x++) {
        f->channels[x->channel].left -= bytes * x->weight;
        f->channels[x->channel].waiting -= x->weight;
    }
}

/* `bytes` is the smallest share that any channel offers, so a stream that wants no more than that
 * gets all it wants. Returns whether there was such a stream, and drops the decided ones from the
 * channel's members. */
static bool satisfy_modest(filling *f, channel_state *c, double bytes) {
    int *members = f->members + c->first, kept = 0;
    bool any = false;
    for (int i = 0; i < c->count; i++) {
        active_stream *a = &f->active[members[i]];
        if (a->granted < 0 && a->wanted <= bytes) {
            grant(f, a, a->wanted);
            any = true;
        } else if (a->granted < 0) {
            members[kept++] = members[i];
        }
    }
    c->count = kept;
    return any;
}

static void fill(filling *f) {
    while (f->heap_count) {
        channel_state *c = &f->channels[f->heap->channel];
        double bytes = c->waiting > 1e-12 * c->weight ? GREATER(c->left, 0) / c->waiting : INFINITY;
        if (bytes > f->heap->bytes) {
            f->heap->bytes = bytes;
        } else if (!satisfy_modest(f, c, f->heap->bytes) || !c->count) {
            for (; c->count; c->count--) {
                active_stream *a = &f->active[f->members[c->first + c->count - 1]];
                if (a->granted < 0)
                    grant(f, a, f->heap->bytes);
            }
            *f->heap = f->heap[--f->heap_count];
        }
        sink(f, 0);
    }
}

/* Within the step, each channel is taken to serve its streams in equal shares. */
static double time_of_last_byte(const filling *f, const active_stream *a, double now) {
    const byte_stream *s = a->stream;
    double done = 0, start = GREATER(now, s->release);
    for (const crossing *x = s->path; x < s->path_end; x++) {
        const channel_state *c = &f->channels[x->channel];
        double ahead = LESSER(c->room - c->left, c->weight * a->granted);
        done = fmax(done, c->start + ahead / f->capacities[x->channel]);
        done = fmax(done, start + x->weight * a->granted / f->capacities[x->channel]);
    }
    return done;
}

/* Returns how many streams ended. */
static int end_step(filling *f, double now) {
    int kept = 0, before = f->active_count;
    for (active_stream *a = f->active; a < f->active + before; a++) {
        a->sent += a->granted;
        if (a->stream->endless_rate > 0 || a->sent < a->stream->bytes * (1 - 1e-12))
            f->active[kept++] = *a;
        else
            a->stream->done = time_of_last_byte(f, a, now);
    }
    f->active_count = kept;
    return before - kept;
}

static int by_release(const void *first, const void *second) {
    const byte_stream *a = ((const active_stream *)first)->stream;
    const byte_stream *b = ((const active_stream *)second)->stream;
    return a->release != b->release ? (a->release > b->release) - (a->release < b->release)
                                    : (a > b) - (a < b);
}

/* One array holds the active streams at its front and, from `next` on, those not yet released, in
 * order of release. */
static void run_steps(filling *f, int count, int endless, double step) {
    double now = 0;
    for (int next = 0, ended = 0; ended < count - endless;) {
        if (next >= endless && f->active_count == endless)
            now = GREATER(now, f->active[next].stream->release);
        double end = GREATER(now + step, nextafter(now, INFINITY));
        while (next < count && f->active[next].stream->release < end)
            f->active[f->active_count++] = f->active[next++];
        begin_step(f, now, end);
        fill(f);
        ended += end_step(f, now);
        now = end;
    }
}

void fair_share_run(context *ctx, const double *capacities, int channels, byte_stream *streams,
                    int count, double step) {
    int64_t crossings = 0;
    int moving = 0, endless = 0;
    for (const byte_stream *s = streams; s < streams + count; s++)
        crossings += s->path_end - s->path;
    filling f = {capacities,
                 NEW(ctx, channel_state, channels),
                 NEW(ctx, active_stream, count),
                 NEW(ctx, int, crossings),
                 NEW(ctx, int, channels),
                 NEW(ctx, level, channels)};
    if (f.channels && f.active && f.members && f.used && f.heap) {
        for (byte_stream *s = streams; s < streams + count; s++) {
            s->done = s->release;
            if (s->endless_rate > 0)
                s->release = -1, endless++;
            if (s->endless_rate > 0 || s->bytes > 0)
                f.active[moving++].stream = s;
        }
        qsort(f.active, (size_t)moving, sizeof *f.active, by_release);
        run_steps(&f, moving, endless, step);
    }
    alloc_free(f.channels);
    alloc_free(f.active);
    alloc_free(f.members);
    alloc_free(f.used);
    alloc_free(f.heap);
}
