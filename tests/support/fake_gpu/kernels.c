/* Each kernel, as a step on a stream. */
#include <stdlib.h>
#include <string.h>

#include "base/host_combine.h"
#include "base/host_transfer.h"
#include "measure/payload.h"
#include "tests/support/fake_gpu/fake.h"

typedef struct moving {
    segment move;
    size_t item_bytes;
    uint64_t signal;
    combination how;
} moving;

static bool move(void *data) {
    const moving *m = data;
    if (m->move.flag)
        __atomic_store_n(m->move.flag, m->signal, __ATOMIC_RELEASE);
    else
        host_move(&m->move, 1, m->item_bytes);
    return true;
}

void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes) {
    FAKE_QUEUE(g->streams[stream], move, moving, {to, from, NULL, bytes});
}

void gpu_zero(gpu *g, void *buffer, size_t bytes) {
    gpu_finish(g, GPU_MAIN);
    memset(buffer, 0, bytes);
}

void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes) {
    for (const segment *s = segments; s < segments + count; s++)
        FAKE_QUEUE(g->streams[GPU_MAIN], move, moving,
                   {s->to, s->from, s->items, s->bytes, NULL, s->places}, item_bytes);
}

void gpu_move_and_signal(gpu *g, const segment *segments, int count, size_t item_bytes,
                         uint64_t signal) {
    gpu_move(g, segments, count, item_bytes);
    for (int i = 0; i < count; i++)
        FAKE_QUEUE(g->streams[GPU_MAIN], move, moving, {.flag = segments[i].flag},
                   .signal = signal);
}

static bool combine(void *data) {
    moving *m = data;
    m->move.from += m->move.flag ? *m->move.flag : 0;
    host_combine(&m->move, m->how);
    return true;
}

/* Term by term, so that the tables are tested too. */
void gpu_combine(gpu *g, char *to, const gpu_terms *terms, const segment *segments, int first,
                 int end, combination how) {
#define NUMBER_BYTES(name, type, summed) sizeof(type),
    const size_t bytes = how.width * (size_t[]){0, NUMBER_KINDS(NUMBER_BYTES)}[how.kind];
    for (int64_t target = 0; target < terms->targets; target++) {
        for (int64_t k = terms->starts[target]; k < terms->starts[target + 1]; k++) {
            struct gpu_term term = terms->terms[k];
            const segment *s = &segments[term.segment];
            if ((int)term.segment < first || (int)term.segment >= end || !s->from)
                continue;
            const char *from =
                s->from + (s->items ? s->items[term.position] : term.position) * bytes;
            FAKE_QUEUE(g->streams[GPU_MAIN], combine, moving,
                       {to + terms->places[target] * bytes, from, NULL, bytes, s->flag},
                       .how = how);
        }
    }
}

struct gpu_recording {
    uint64_t signal, step;
    int count;
    segment segments[];
};

gpu_recording *gpu_record_move(gpu *g, const segment *segments, int count, uint64_t first_signal,
                               uint64_t step) {
    (void)g;
    gpu_recording *recording = malloc(sizeof *recording + (size_t)count * sizeof *segments);
    if (!recording)
        abort();
    *recording = (gpu_recording){first_signal, step, count};
    memcpy(recording->segments, segments, (size_t)count * sizeof *segments);
    return recording;
}

void gpu_replay(gpu *g, gpu_recording *recording) {
    gpu_move_and_signal(g, recording->segments, recording->count, 1, recording->signal);
    recording->signal += recording->step;
}

void gpu_forget(gpu *g, gpu_recording *recording) {
    (void)g;
    free(recording);
}

typedef struct visiting {
    char *buffer;
    payload p;
    gpu_finding *finding; /* NULL to fill */
    int64_t number;
} visiting;

static bool visit(void *data) {
    const visiting *v = data;
    int64_t wrong = v->finding ? payload_check_host(v->buffer, &v->p) : -1;
    if (!v->finding)
        payload_fill_host(v->buffer, &v->p);
    else if (wrong >= 0 && v->finding->check < 0)
        *v->finding = (gpu_finding){v->number, wrong};
    return true;
}

void gpu_fill(gpu *g, char *buffer, const payload *p) {
    FAKE_QUEUE(g->streams[GPU_MAIN], visit, visiting, buffer, *p);
}

void gpu_check(gpu *g, const char *buffer, const payload *p, uint64_t number) {
    FAKE_QUEUE(g->streams[GPU_MAIN], visit, visiting, (char *)buffer, *p, &g->finding,
               (int64_t)number);
}

gpu_finding gpu_take_finding(gpu *g) {
    gpu_finish(g, GPU_MAIN);
    gpu_finding found = g->finding;
    g->finding = (gpu_finding){-1, -1};
    return found;
}

static bool pause_for(void *seconds) {
    port_sleep(*(double *)seconds);
    return true;
}

void gpu_pause(gpu *g, double seconds) {
    FAKE_QUEUE(g->streams[GPU_WORK], pause_for, double, seconds);
}

typedef struct sweeping {
    row_operation kind;
    row_arrays rows;
} sweeping;

static double term_of(row_operation kind, const row_arrays *r, int64_t arc) {
    if (!row_reads_vector(kind))
        return r->weights[arc];
    uint32_t column = r->order ? r->order[r->columns[arc]] : r->columns[arc];
    return vector_entry(r->x, column, kind == ROW_GATHER_SINGLE) *
           (kind == ROW_SPMV ? r->weights[arc] : 1);
}

static bool run_rows(void *data) {
    row_operation kind = ((sweeping *)data)->kind;
    const row_arrays *r = &((sweeping *)data)->rows;
    if (kind == ROW_COPY)
        memcpy(r->y, r->weights, (size_t)r->arcs * sizeof *r->y);
    for (int64_t row = 0; kind != ROW_COPY && row < r->rows; row++) {
        double *y = row_result(r, row);
        *y = 0;
        for (int64_t arc = r->offsets[row]; arc < r->offsets[row + 1]; arc++) {
            double term = term_of(kind, r, arc);
            *y = kind != ROW_MAX ? *y + term : arc == r->offsets[row] ? term : GREATER(*y, term);
        }
    }
    return true;
}

void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows) {
    FAKE_QUEUE(g->streams[GPU_WORK], run_rows, sweeping, kind, *rows);
}

static bool update_scores(void *data) {
    score_update *update = data;
    score_totals totals = {0};
    if (update->others && !score_update_prepare(update))
        return true;
    for (int64_t row = 0; row < update->rows; row++)
        update_score(update, row, &totals);
    score_update_conclude(update, totals);
    return true;
}

void gpu_update_scores(gpu *g, const score_update *update) {
    g->streams[GPU_WORK]->add(g->streams[GPU_WORK], update_scores, update, sizeof *update);
}

score_state gpu_score_state(gpu *g, const score_update *update) {
    gpu_finish(g, GPU_WORK);
    return *update->state;
}

bool gpu_load_blas(gpu *g) {
    return g;
}

void gpu_multiply(gpu *g, int rows, int inner, int columns, const double *a, const double *b,
                  double *c) {
    gpu_finish(g, GPU_WORK);
    for (int64_t i = 0; i < (int64_t)rows * columns; i++) {
        c[i] = 0;
        for (int64_t k = 0; k < inner; k++)
            c[i] += a[i / columns * inner + k] * b[k * columns + i % columns];
    }
}

void gpu_range_begin(const char *name) {
    (void)name;
}

void gpu_range_end(void) {}
