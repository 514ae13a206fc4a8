/* gpu.h on host memory. Like a real stream, it does nothing until something waits for it, so code
 * that forgets to wait sees stale bytes. FAKE_GPUS and FAKE_GPU_BYTES set its size.
 * FAKE_GPU_BOUND is a device that sees no other, and FAKE_GPU_OLD=1 a driver that knows no MPS. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/host_combine.h"
#include "base/host_transfer.h"
#include "base/machine.h"
#include "gpu/compute/compute.h"
#include "gpu/gpu.h"
#include "measure/payload.h"

enum { MAX_BLOCKS = 1024 };

typedef struct operation {
    enum { MOVE, COMBINE, FILL, MARK, ROWS } kind;
    segment move;
    size_t item_bytes;
    uint64_t number; /* a signal, a mark or a sweep's kind */
    combination how;
    payload fill;
    row_arrays rows;
    struct operation *next;
} operation;

/* A handle too: another process maps the same file through /proc. */
typedef struct block {
    char *address;
    size_t bytes;
    int descriptor, process;
    size_t charged; /* to this GPU; nothing for an import */
} block;

struct gpu {
    gpu_info info;
    operation *first[GPU_STREAMS], *last[GPU_STREAMS];
    gpu_stream marked[GPU_MARKS];
    block blocks[MAX_BLOCKS];
    size_t free_bytes;
    gpu *worker; /* whose GPU_WORK this one shares, or NULL */
    const char *error;
};

bool gpu_is_built(void) {
    return true;
}

static int chosen_device;

void gpu_choose_device(int local_rank) {
    chosen_device = local_rank;
}

void gpu_compute_open(gpu *g) {
    (void)g;
}

void gpu_compute_close(gpu *g) {
    (void)g;
}

void *gpu_work_stream(const gpu *g) {
    return (void *)g;
}

/* A stream is named by the GPU that has it. */
void gpu_set_work_stream(gpu *g, void *cuda_stream) {
    g->worker = cuda_stream;
}

int gpu_enter(gpu *g) {
    return g->info.device;
}

void gpu_leave(gpu *g, int earlier_device) {
    (void)g, (void)earlier_device;
}

gpu *gpu_open(gpu_failure_handler on_failure, void *data, char why[GPU_TEXT_BYTES]) {
    (void)on_failure, (void)data;
    long devices = machine_setting("FAKE_GPUS"), bytes = machine_setting("FAKE_GPU_BYTES");
    gpu *g = devices ? calloc(1, sizeof *g) : NULL;
    snprintf(why, GPU_TEXT_BYTES, "no CUDA device");
    if (g) {
        g->info =
            (gpu_info){.devices = (int)GREATER(devices, 1), .name = "fake", .cache_bytes = 1 << 16};
        g->info.mps_known = machine_setting("FAKE_GPU_OLD") != 1;
        g->info.device = chosen_device % g->info.devices;
        snprintf(g->info.bus_id, sizeof g->info.bus_id, "bus%d", g->info.device);
        g->free_bytes = bytes < 0 ? (size_t)1 << 32 : (size_t)bytes;
    }
    return g;
}

void gpu_close(gpu *g) {
    for (int i = 0; g && i < MAX_BLOCKS; i++)
        if (g->blocks[i].address)
            abort(); /* a leak */
    for (gpu_stream stream = GPU_MAIN; g && stream < GPU_STREAMS; stream++)
        gpu_finish(g, stream);
    free(g);
}

const gpu_info *gpu_describe(const gpu *g) {
    return &g->info;
}

size_t gpu_free_bytes(gpu *g) {
    return g->free_bytes;
}

bool gpu_can_access(gpu *g, int device, int peer) {
    (void)g;
    return device / 2 == peer / 2;
}

int gpu_set_peer_access(gpu *g, bool on) {
    (void)on;
    return (g->info.device ^ 1) < g->info.devices;
}

static block *find_block(gpu *g, const void *address) {
    for (int i = 0; i < MAX_BLOCKS; i++)
        if (g->blocks[i].address == address)
            return &g->blocks[i];
    abort();
}

static void *map_block(gpu *g, int descriptor, size_t bytes) {
    block *b = find_block(g, NULL);
    *b = (block){mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0), bytes,
                 descriptor, getpid()};
    if (b->address == MAP_FAILED)
        abort();
    return b->address;
}

void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes) {
    g->error = "cudaMalloc failed: out of memory";
    (void)kind;
    size_t charged = round_up(bytes, HUGE_PAGE_BYTES);
    if (charged > g->free_bytes)
        return NULL;
    int descriptor = memfd_create("device", 0);
    if (ftruncate(descriptor, (off_t)bytes + 1))
        abort();
    void *address = map_block(g, descriptor, bytes + 1);
    find_block(g, address)->charged = charged;
    g->free_bytes -= charged;
    return address;
}

/* As cudaFree does, this first waits for the device. */
void gpu_release(gpu *g, void *allocation) {
    for (gpu_stream stream = GPU_MAIN; stream < GPU_STREAMS; stream++)
        gpu_finish(g, stream);
    block *b = find_block(g, allocation);
    munmap(b->address, b->bytes);
    close(b->descriptor);
    b->address = NULL;
    g->free_bytes += b->charged;
}

void *gpu_pin(gpu *g, void *host, size_t bytes) {
    (void)g, (void)bytes;
    return host;
}

bool gpu_is_pinned(gpu *g, const void *host) {
    (void)g, (void)host;
    return false;
}

void gpu_unpin(gpu *g, void *host) {
    (void)g, (void)host;
}

bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]) {
    memcpy(handle, find_block(g, allocation), sizeof(block));
    return true;
}

void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]) {
    block theirs;
    char path[64];
    memcpy(&theirs, handle, sizeof theirs);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs.process, theirs.descriptor);
    g->error = "cudaIpcOpenMemHandle failed: invalid device context";
    if (theirs.process == getpid() || machine_setting("FAKE_GPU_BOUND") == g->info.device)
        return NULL;
    return map_block(g, open(path, O_RDWR), theirs.bytes);
}

void gpu_unimport(gpu *g, void *imported) {
    gpu_release(g, imported);
}

const char *gpu_error(const gpu *g) {
    return g->error;
}

static void enqueue(gpu *g, gpu_stream stream, operation next) {
    operation *queued = malloc(sizeof next);
    if (!queued)
        abort();
    *queued = next;
    *(g->first[stream] ? &g->last[stream]->next : &g->first[stream]) = queued;
    g->last[stream] = queued;
}

static double term_of(row_operation kind, const row_arrays *r, int64_t arc) {
    if (!row_reads_vector(kind))
        return r->weights[arc];
    uint32_t column = r->order ? r->order[r->columns[arc]] : r->columns[arc];
    return vector_entry(r->x, column, kind == ROW_GATHER_SINGLE) *
           (kind == ROW_SPMV ? r->weights[arc] : 1);
}

static void run_rows(row_operation kind, const row_arrays *r) {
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
}

static void run_until(gpu *g, gpu_stream stream, int mark) {
    for (bool reached = false; g->first[stream] && !reached;) {
        operation *op = g->first[stream];
        if (op->kind == MOVE && op->move.flag)
            __atomic_store_n(op->move.flag, op->number, __ATOMIC_RELEASE);
        else if (op->kind == MOVE)
            host_move(&op->move, 1, op->item_bytes);
        else if (op->kind == COMBINE)
            host_combine(&op->move, op->how);
        else if (op->kind == FILL)
            payload_fill_host(op->move.to, &op->fill);
        else if (op->kind == ROWS)
            run_rows((row_operation)op->number, &op->rows);
        reached = op->kind == MARK && (int)op->number == mark;
        g->first[stream] = op->next;
        free(op);
    }
}

void gpu_copy(gpu *g, gpu_stream stream, void *to, const void *from, size_t bytes) {
    enqueue(g, stream, (operation){MOVE, {to, from, NULL, bytes, NULL}});
}

void gpu_zero(gpu *g, void *buffer, size_t bytes) {
    gpu_finish(g, GPU_MAIN);
    memset(buffer, 0, bytes);
}

void gpu_mark(gpu *g, gpu_stream stream, int mark) {
    g->marked[mark] = stream;
    enqueue(g, stream, (operation){MARK, .number = (uint64_t)mark});
}

void gpu_await(gpu *g, int mark) {
    run_until(g, g->marked[mark], mark);
}

void gpu_finish(gpu *g, gpu_stream stream) {
    run_until(stream == GPU_WORK && g->worker ? g->worker : g, stream, -1);
}

void gpu_poll(gpu *g, gpu_stream stream) {
    gpu_finish(g, stream);
}

void gpu_move(gpu *g, const segment *segments, int count, size_t item_bytes) {
    for (const segment *s = segments; s < segments + count; s++)
        enqueue(
            g, GPU_MAIN,
            (operation){MOVE, {s->to, s->from, s->items, s->bytes, NULL, s->places}, item_bytes});
}

void gpu_move_and_signal(gpu *g, const segment *segments, int count, size_t item_bytes,
                         uint64_t signal) {
    gpu_move(g, segments, count, item_bytes);
    for (int i = 0; i < count; i++)
        enqueue(g, GPU_MAIN, (operation){MOVE, {.flag = segments[i].flag}, .number = signal});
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
            enqueue(g, GPU_MAIN,
                    (operation){COMBINE,
                                {to + terms->places[target] * bytes, from, NULL, bytes},
                                .how = how});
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

void gpu_fill(gpu *g, char *buffer, const payload *p) {
    enqueue(g, GPU_MAIN, (operation){FILL, {.to = buffer}, .fill = *p});
}

int64_t gpu_check(gpu *g, const char *buffer, const payload *p) {
    gpu_finish(g, GPU_MAIN);
    return payload_check_host(buffer, p);
}

void gpu_run_rows(gpu *g, row_operation kind, const row_arrays *rows) {
    enqueue(g, GPU_WORK, (operation){ROWS, .number = kind, .rows = *rows});
}

score_totals gpu_update_scores(gpu *g, const score_update *update) {
    score_totals totals = {0};
    gpu_finish(g, GPU_WORK);
    for (int64_t row = 0; row < update->rows; row++)
        update_score(update, row, &totals);
    return totals;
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
