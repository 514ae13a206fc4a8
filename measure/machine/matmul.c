/* The entries are small whole numbers, so the product is exact in any order of addition. */
#include "measure/machine/matmul.h"

#include <math.h>

#include "base/random.h"
#include "comm/context.h"
#include "gpu/compute/compute.h"
#include "graph/room.h"

static int64_t entry_of(const matmul *m, int matrix, int64_t index) {
    return (int64_t)(random_at(random_at(m->seed, (uint64_t)matrix), (uint64_t)index) % 19) - 9;
}

static size_t bytes_of(const matmul *m, int matrix, int rows) {
    size_t width = (size_t)(matrix == MATRIX_A ? m->shape.inner : m->shape.columns);
    return (size_t)(matrix == MATRIX_B ? m->shape.inner : rows) * width * sizeof(double);
}

static memory device_of(const matmul *m) {
    return (memory){m->host.ctx, m->host.gpu, SPACE_DEVICE};
}

static void allocate(matmul *m) {
    context *ctx = m->host.ctx;
    m->counts = NEW(ctx, int, ctx->ranks);
    m->starts = NEW(ctx, int, ctx->ranks);
    for (int rank = 0; m->counts && m->starts && rank < ctx->ranks; rank++) {
        m->starts[rank] = (int)share_start(m->shape.rows, rank, ctx->ranks);
        m->counts[rank] = (int)share_start(m->shape.rows, rank + 1, ctx->ranks) - m->starts[rank];
    }
    memory device = device_of(m);
    for (int i = 0; i < MATRICES; i++) {
        size_t bytes = bytes_of(m, i, ctx->rank ? m->own_rows : m->shape.rows);
        m->matrices[i] = memory_allocate(&m->host, bytes);
        m->on_device[i] =
            m->host.gpu ? memory_allocate(&device, bytes_of(m, i, m->own_rows)) : NULL;
        for (size_t k = 0;
             m->matrices[i] && ctx->rank == 0 && i != MATRIX_C && k < bytes / sizeof(double); k++)
            m->matrices[i][k] = (double)entry_of(m, i, (int64_t)k);
    }
}

static void end_phase(const matmul *m, double *seconds, double *mark) {
    if (m->host.gpu)
        gpu_finish(m->host.gpu, GPU_WORK);
    double now = MPI_Wtime();
    *seconds = now - *mark;
    *mark = now;
}

static void multiply_on_device(const matmul *m, double phases[MAX_PHASES], double *mark) {
    gpu *g = m->host.gpu;
    for (int i = MATRIX_A; i <= MATRIX_B; i++)
        gpu_copy(g, GPU_WORK, m->on_device[i], m->matrices[i], bytes_of(m, i, m->own_rows));
    end_phase(m, &phases[MATMUL_UPLOAD], mark);
    gpu_multiply(g, m->own_rows, m->shape.inner, m->shape.columns, m->on_device[MATRIX_A],
                 m->on_device[MATRIX_B], m->on_device[MATRIX_C]);
    end_phase(m, &phases[MATMUL_MULTIPLY], mark);
    gpu_copy(g, GPU_WORK, m->matrices[MATRIX_C], m->on_device[MATRIX_C],
             bytes_of(m, MATRIX_C, m->own_rows));
    end_phase(m, &phases[MATMUL_DOWNLOAD], mark);
}

static void run(void *data, double phases[MAX_PHASES]) {
    const matmul *m = data;
    context *ctx = m->host.ctx;
    double *a = m->matrices[MATRIX_A], *b = m->matrices[MATRIX_B], *c = m->matrices[MATRIX_C],
           mark = MPI_Wtime();
    AWAITED(ctx, MPI_Bcast(b, m->shape.inner, m->row_of_b, 0, ctx->comm));
    end_phase(m, &phases[MATMUL_BROADCAST], &mark);
    AWAITED(ctx, MPI_Scatterv(a, m->counts, m->starts, m->row_of_a, ctx->rank ? a : MPI_IN_PLACE,
                              m->own_rows, m->row_of_a, 0, ctx->comm));
    end_phase(m, &phases[MATMUL_SCATTER], &mark);
    if (m->own_rows && m->host.gpu) {
        multiply_on_device(m, phases, &mark);
    } else if (m->own_rows) {
        dense_multiply(&m->library, (dense_shape){m->own_rows, m->shape.inner, m->shape.columns}, a,
                       b, c);
        end_phase(m, &phases[MATMUL_MULTIPLY], &mark);
    }
    AWAITED(ctx, MPI_Gatherv(ctx->rank ? c : MPI_IN_PLACE, m->own_rows, m->row_of_b, c, m->counts,
                             m->starts, m->row_of_b, 0, ctx->comm));
    end_phase(m, &phases[MATMUL_GATHER], &mark);
}

/* Freivalds's test, modulo 2^64: C·x = A·(B·x) for a random odd x, with A and B made anew. */
static void verify(const matmul *m, uint64_t *bx) {
    const int64_t inner = m->shape.inner, columns = m->shape.columns;
    context *ctx = m->host.ctx;
    for (int64_t i = 0; i < inner * columns; i++)
        bx[i / columns] +=
            (uint64_t)entry_of(m, MATRIX_B, i) * (random_at(0, (uint64_t)(i % columns)) | 1);
    for (int64_t row = 0; row < m->shape.rows && !ctx->failure.status; row++) {
        uint64_t difference = 0;
        bool whole = true;
        for (int64_t k = 0; k < inner; k++)
            difference += (uint64_t)entry_of(m, MATRIX_A, row * inner + k) * bx[k];
        for (int64_t j = 0; j < columns && whole; j++) {
            double entry = m->matrices[MATRIX_C][row * columns + j];
            if ((whole = fabs(entry) < 0x1p53 && entry == floor(entry)))
                difference -= (uint64_t)(int64_t)entry * (random_at(0, (uint64_t)j) | 1);
        }
        if (difference || !whole)
            context_fail(ctx, STATUS_WRONG_DATA,
                         "wrong result: row %lld of the product is not A times B", (long long)row);
    }
}

static void check(void *data) {
    matmul *m = data;
    context *ctx = m->host.ctx;
    uint64_t *bx = ctx->rank ? NULL : NEW(ctx, uint64_t, m->shape.inner);
    if (bx)
        verify(m, bx);
    alloc_free(bx);
    /* After the first check, set all that was transferred or computed to NaN, so that the timed
     * rounds pass only if they do it all again. */
    for (int i = ctx->rank ? MATRIX_A : MATRIX_C; !m->spoiled && i < MATRICES; i++)
        for (size_t k = 0;
             k < bytes_of(m, i, ctx->rank ? m->own_rows : m->shape.rows) / sizeof(double); k++)
            m->matrices[i][k] = NAN;
    m->spoiled = true;
}

static MPI_Datatype row_type(context *ctx, int length) {
    MPI_Datatype type;
    CHECKED(ctx, MPI_Type_contiguous(length, MPI_DOUBLE, &type));
    CHECKED(ctx, MPI_Type_commit(&type));
    return type;
}

int matmul_measure(matmul *m, effort asked, repeated *times) {
    context *ctx = m->host.ctx;
    m->own_rows = (int)(share_start(m->shape.rows, ctx->rank + 1, ctx->ranks) -
                        share_start(m->shape.rows, ctx->rank, ctx->ranks));
    m->row_of_a = row_type(ctx, m->shape.inner);
    m->row_of_b = row_type(ctx, m->shape.columns);
    double bytes = 0;
    for (int i = 0; i < MATRICES; i++)
        bytes += (double)bytes_of(m, i, ctx->rank ? m->own_rows : m->shape.rows);
    if (!room_require(ctx, bytes, "a product of this size"))
        allocate(m);
    return repeat_timed(ctx, asked, &(repetition){m, run, check}, times);
}

void matmul_close(matmul *m) {
    memory device = device_of(m);
    for (int i = 0; i < MATRICES; i++) {
        memory_free(&m->host, m->matrices[i]);
        memory_free(&device, m->on_device[i]);
    }
    alloc_free(m->counts);
    alloc_free(m->starts);
    CHECKED(m->host.ctx, MPI_Type_free(&m->row_of_a));
    CHECKED(m->host.ctx, MPI_Type_free(&m->row_of_b));
}
