/* Streams, their order, and graphs. Like CUDA, it does not let the host wait for a stream that is
 * being captured. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fake_gpu/fake.h"

typedef struct operation {
    struct operation *next;
    fake_step step;
    size_t bytes;
    max_align_t data[];
} operation;

static fake_stream *all_streams;

static void add(fake_stream *stream, fake_step step, const void *data, size_t bytes) {
    operation *op = malloc(sizeof *op + bytes);
    if (!op)
        abort();
    *op = (operation){NULL, step, bytes};
    memcpy(op->data, data, bytes);
    stream = stream->graph ? stream->graph : stream;
    *(stream->first ? &stream->last->next : &stream->first) = op;
    stream->last = op;
    stream->added++;
}

static void drop_first(fake_stream *stream) {
    operation *op = stream->first;
    stream->first = op->next;
    stream->done++;
    free(op);
}

/* Whether the stream has come that far. */
static bool advance(void *position) {
    fake_stream *stream = ((stream_position *)position)->stream;
    uint64_t steps = ((stream_position *)position)->steps;
    if (stream->running)
        return stream->done >= steps;
    stream->running = true;
    while (stream->done < steps && stream->first->step(stream->first->data))
        drop_first(stream);
    stream->running = false;
    return stream->done >= steps;
}

static stream_position end_of(fake_stream *stream) {
    if (stream->graph)
        abort();
    return (stream_position){stream, stream->added};
}

/* A stream that waits for another rank must not hold up the others, which that rank may need. */
static bool poll_until(stream_position position) {
    if (advance(&position))
        return true;
    for (fake_stream *other = all_streams; other; other = other->next)
        advance(&(stream_position){other, other->added});
    sched_yield();
    return false;
}

static void finish_until(stream_position position) {
    while (!poll_until(position))
        continue;
}

void fake_streams_open(gpu *g) {
    for (int i = 0; i < GPU_STREAMS; i++) {
        g->own[i] = (fake_stream){add, .next = all_streams};
        all_streams = g->streams[i] = &g->own[i];
    }
}

void fake_streams_close(gpu *g) {
    gpu_finish_device(g);
    for (fake_stream **link = &all_streams; *link;)
        if (*link >= g->own && *link < g->own + GPU_STREAMS)
            *link = (*link)->next;
        else
            link = &(*link)->next;
}

bool gpu_set_work_stream(gpu *g, void *cuda_stream) {
    g->streams[GPU_WORK] = cuda_stream ? cuda_stream : &g->own[GPU_WORK];
    return true;
}

void *gpu_stream_handle(gpu *g, gpu_stream stream) {
    return g->streams[stream];
}

void gpu_merge_main(gpu *g, bool merged) {
    g->streams[GPU_MAIN] = merged ? g->streams[GPU_WORK] : &g->own[GPU_MAIN];
}

/* In a capture, the second stream joins it, or else the first has come back from doing so. */
void gpu_order(gpu *g, gpu_stream first, gpu_stream then) {
    fake_stream *a = g->streams[first], *b = g->streams[then];
    if (!a->graph)
        FAKE_QUEUE(b, advance, stream_position, a, a->added);
    else if (b->graph)
        a->graph = NULL;
    else
        b->graph = a->graph;
}

bool gpu_is_capturing(gpu *g, gpu_stream stream) {
    return g->streams[stream]->graph;
}

void gpu_mark(gpu *g, gpu_stream stream, int mark) {
    g->marks[mark] = end_of(g->streams[stream]);
}

void gpu_await(gpu *g, int mark) {
    if (g->marks[mark].stream)
        finish_until(g->marks[mark]);
}

void gpu_finish(gpu *g, gpu_stream stream) {
    finish_until(end_of(g->streams[stream]));
}

void gpu_finish_device(gpu *g) {
    (void)g;
    for (fake_stream *stream = all_streams; stream; stream = stream->next)
        finish_until(end_of(stream));
}

bool gpu_poll(gpu *g, gpu_stream stream) {
    return poll_until(end_of(g->streams[stream]));
}

void gpu_graph_begin(gpu *g) {
    g->streams[GPU_WORK]->graph = calloc(1, sizeof(fake_stream));
}

gpu_graph *gpu_graph_end(gpu *g) {
    fake_stream *graph = g->streams[GPU_WORK]->graph;
    g->streams[GPU_WORK]->graph = NULL;
    for (const fake_stream *stream = all_streams; stream; stream = stream->next)
        if (stream->graph)
            abort(); /* it has not joined the captured stream again */
    return (gpu_graph *)graph;
}

void gpu_graph_launch(gpu *g, gpu_graph *graph) {
    for (const operation *op = ((fake_stream *)graph)->first; op; op = op->next)
        add(g->streams[GPU_WORK], op->step, op->data, op->bytes);
}

void gpu_graph_free(gpu *g, gpu_graph *graph) {
    (void)g;
    while (((fake_stream *)graph)->first)
        drop_first((fake_stream *)graph);
    free(graph);
}
