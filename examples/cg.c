/* Conjugate gradients on a distributed sparse matrix, with libfirn for the halo.
 *
 *     mpicc -O2 cg.c $(pkg-config --cflags --libs firn) -lm -o cg
 *     mpiexec -n 16 ./cg [N [ITERATIONS]]
 *     FIRN_OPTIONS=engine=isend mpiexec -n 16 ./cg
 *
 * It solves A x = b for the 7-point Laplacian on an N x N x N grid. Each rank has a block of A's
 * rows, and the same block of every vector. Its rows also have columns in other ranks' blocks:
 * those are its ghosts. Only `build_rows` knows of the grid, so any other matrix would do. */
#include <firn.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SIDE = 48, MAX_SIDE = 600, DEFAULT_LIMIT = 2000, MAX_LIMIT = 1000000 };
static const double TOLERANCE = 1e-10; /* for the residual, |b - A x| / |b| */

typedef struct {
    int block;       /* rank r has the rows from r * block on; the last ranks have fewer or none */
    int first, rows; /* this rank's */
    int *start;      /* row i is column[k] and value[k], for start[i] <= k < start[i + 1] */
    int *column;
    double *value;
    int *order; /* the rows: first the `interior` ones, which need no ghost, and then the rest */
    int interior;
    firn_halo *halo;
} matrix;

static int rank, ranks;

/* For a failure that every rank meets. */
static _Noreturn void quit(const char *message) {
    if (rank == 0)
        fprintf(stderr, "cg: %s\n", message);
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

/* For a failure that the other ranks may not know of. */
static _Noreturn void crash(const char *message) {
    fprintf(stderr, "cg: rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void *zeros(int count, size_t size) {
    void *array = calloc((size_t)count + 1, size); /* calloc(0) may give NULL */
    if (!array)
        crash("out of memory");
    return array;
}

/* 0 unless the text is a whole number from 1 to `max`. */
static int parse_count(const char *text, int max) {
    char *end;
    long count = strtol(text, &end, 10);
    return *end || count < 1 || count > max ? 0 : (int)count;
}

/* The solution. It is rough, since a smooth one would be found in a few iterations. */
static double exact(int row) {
    return 2 + sin(row);
}

/* Fills in this rank's rows, with global columns, and returns its block of b = A exact. */
static double *build_rows(matrix *a, int n) {
    int total = n * n * n;
    a->block = (total + ranks - 1) / ranks;
    a->first = rank * a->block < total ? rank * a->block : total;
    a->rows = total - a->first < a->block ? total - a->first : a->block;
    a->start = zeros(a->rows + 1, sizeof(int));
    a->column = zeros(7 * a->rows, sizeof(int));
    a->value = zeros(7 * a->rows, sizeof(double));
    double *b = zeros(a->rows, sizeof(double));

    const int offset[7] = {-n * n, -n, -1, 0, 1, n, n * n};
    for (int i = 0, k = 0; i < a->rows; i++) {
        int row = a->first + i, x = row % n, y = row / n % n, z = row / n / n;
        const int inside[7] = {z > 0, y > 0, x > 0, 1, x < n - 1, y < n - 1, z < n - 1};
        for (int point = 0; point < 7; point++) {
            if (!inside[point])
                continue;
            a->column[k] = row + offset[point];
            a->value[k] = offset[point] ? -1 : 6;
            b[i] += a->value[k] * exact(a->column[k]);
            k++;
        }
        a->start[i + 1] = k;
    }
    return b;
}

static int compare_ints(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

/* Makes a ghost of each column that another rank owns, and renumbers the columns to suit a vector
 * that holds this rank's block and then its ghosts. */
static void create_halo(matrix *a) {
    int entries = a->start[a->rows], found = 0, ghosts = 0;
    int *remote = zeros(entries, sizeof(int));
    for (int k = 0; k < entries; k++)
        if (a->column[k] / a->block != rank)
            remote[found++] = a->column[k];
    qsort(remote, (size_t)found, sizeof(int), compare_ints);
    for (int k = 0; k < found; k++)
        if (ghosts == 0 || remote[k] != remote[ghosts - 1])
            remote[ghosts++] = remote[k];

    for (int k = 0; k < entries; k++) {
        int *ghost = bsearch(&a->column[k], remote, (size_t)ghosts, sizeof(int), compare_ints);
        a->column[k] = ghost ? a->rows + (int)(ghost - remote) : a->column[k] - a->first;
    }

    /* A rank says only what it needs. The library works out what it must send. */
    int *owners = zeros(ghosts, sizeof(int));
    int64_t *indices = zeros(ghosts, sizeof(int64_t));
    for (int g = 0; g < ghosts; g++) {
        owners[g] = remote[g] / a->block;
        indices[g] = remote[g] % a->block;
    }
    if (firn_halo_create(MPI_COMM_WORLD, a->rows, ghosts, owners, indices, MPI_DOUBLE, 1, NULL,
                         &a->halo))
        quit(firn_error_message());
    free(remote), free(owners), free(indices);
}

static void order_rows(matrix *a) {
    a->order = zeros(a->rows, sizeof(int));
    for (int i = 0, last = a->rows; i < a->rows; i++) {
        int needs_ghost = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            needs_ghost |= a->column[k] >= a->rows;
        a->order[needs_ghost ? --last : a->interior++] = i;
    }
}

static void multiply_rows(const matrix *a, int from, int to, const double *p, double *q) {
    for (int place = from; place < to; place++) {
        int i = a->order[place];
        double sum = 0;
        for (int k = a->start[i]; k < a->start[i + 1]; k++)
            sum += a->value[k] * p[a->column[k]];
        q[i] = sum;
    }
}

/* q = A p. The interior rows are done while p's ghosts are on their way. */
static void multiply(const matrix *a, double *p, double *q) {
    if (firn_halo_update_begin(a->halo, p, p + a->rows))
        crash(firn_error_message());
    multiply_rows(a, 0, a->interior, p, q);
    if (firn_halo_update_end(a->halo))
        crash(firn_error_message());
    multiply_rows(a, a->interior, a->rows, p, q);
}

static double dot(int rows, const double *u, const double *v) {
    double mine = 0, all;
    for (int i = 0; i < rows; i++)
        mine += u[i] * v[i];
    MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

/* Starts from x = 0 and r = b, keeps r = b - A x, and returns the number of iterations. */
static int solve(const matrix *a, double *x, double *r, double *p, int limit, double *residual) {
    double *q = zeros(a->rows, sizeof(double));
    double bb = dot(a->rows, r, r), rr = bb, beta = 0;
    int iterations = 0;
    for (; iterations < limit && rr > TOLERANCE * TOLERANCE * bb; iterations++) {
        for (int i = 0; i < a->rows; i++)
            p[i] = r[i] + beta * p[i];
        multiply(a, p, q);
        double alpha = rr / dot(a->rows, p, q), previous = rr;
        for (int i = 0; i < a->rows; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
        rr = dot(a->rows, r, r);
        beta = rr / previous;
    }
    free(q);
    *residual = sqrt(rr / bb);
    return iterations;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int n = argc > 1 ? parse_count(argv[1], MAX_SIDE) : DEFAULT_SIDE;
    int limit = argc > 2 ? parse_count(argv[2], MAX_LIMIT) : DEFAULT_LIMIT;
    if (argc > 3 || !n || !limit)
        quit("usage: cg [N [ITERATIONS]], with N from 1 to 600 and ITERATIONS from 1 to 1000000");

    matrix a = {0};
    double *r = build_rows(&a, n), *x = zeros(a.rows, sizeof(double)), *p, residual;
    create_halo(&a);
    order_rows(&a);
    /* Only the search direction is exchanged. In the library's array, neighbours can reach it. */
    if (firn_halo_allocate(a.halo, (void **)&p))
        quit(firn_error_message());

    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();
    int iterations = solve(&a, x, r, p, limit, &residual);
    double seconds = MPI_Wtime() - began, error = 0;

    for (int i = 0; i < a.rows; i++)
        error = fmax(error, fabs(x[i] - exact(a.first + i)));
    double mine[2] = {error, seconds}, worst[2];
    MPI_Reduce(mine, worst, 2, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("engine %s\niterations %d\nresidual %.17g\nerror %g\nseconds %g\n",
               firn_halo_engine(a.halo), iterations, residual, worst[0], worst[1]);

    free(a.start), free(a.column), free(a.value), free(a.order), free(r), free(x);
    if (firn_halo_free(&a.halo))
        quit(firn_error_message());
    if (!(residual <= TOLERANCE))
        quit("did not converge");
    MPI_Finalize();
    return EXIT_SUCCESS;
}
