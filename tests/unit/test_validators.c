/* Each validator passes a right answer, and fails each kind of wrong one. */
#include <math.h>
#include <string.h>

#include "comm/context.h"
#include "kernels/validate.h"
#include "measure/job.h"
#include "measure/machine/allreduce.h"
#include "tests/unit/unit.h"

/* 0 -2- 1 -3- 2 -0- 3, and 4 alone. */
static int64_t offsets[] = {0, 1, 3, 5, 6, 6};
static uint32_t columns[] = {1, 0, 2, 1, 3, 2};
static double weights[] = {2, 2, 3, 3, 0, 0};
static const graph path = {
    5, 3, .owned = 5, .offsets = offsets, .columns = columns, .weights = weights};

static context ctx;

static bool objected(void) {
    bool wrong = ctx.failure.status == STATUS_WRONG_DATA;
    ctx.failure.status = STATUS_OK;
    return wrong;
}

static bool search_is_refused(double *distances, const uint64_t *parents) {
    validate_search(&ctx, &path, 0, distances, parents);
    return objected();
}

static void distances(void **state) {
    (void)state;
    assert_false(search_is_refused((double[]){0, 2, 5, 5, INFINITY}, NULL));
    assert_true(search_is_refused((double[]){0, 2, 6, 6, INFINITY}, NULL));
    assert_true(search_is_refused((double[]){0, 2, 4, 4, INFINITY}, NULL));
    assert_true(search_is_refused((double[]){0, 2, 5, INFINITY, INFINITY}, NULL));
    assert_true(search_is_refused((double[]){0, 2, 5, 5, 9}, NULL));
    assert_true(search_is_refused((double[]){1, 3, 6, 6, INFINITY}, NULL));
    assert_true(search_is_refused((double[]){0, 2, 5, NAN, INFINITY}, NULL));
}

static void parents(void **state) {
    (void)state;
    assert_false(search_is_refused((double[]){0, 1, 2, 3, INFINITY}, (uint64_t[]){0, 0, 1, 2, 0}));
    assert_true(search_is_refused((double[]){0, 1, 2, 3, INFINITY}, (uint64_t[]){0, 0, 3, 2, 0}));
    assert_true(search_is_refused((double[]){0, 1, 2, 1, INFINITY}, (uint64_t[]){0, 0, 1, 0, 0}));
}

static void rows(void **state) {
    (void)state;
    double right[][5] = {
        [ROW_ADD] = {2, 5, 3, 0, 0}, [ROW_MAX] = {2, 3, 3, 0, 0}, [ROW_SPMV] = {4, 11, 6, 0, 0}};
    for (row_operation kind = ROW_ADD; kind <= ROW_SPMV; kind++) {
        validate_rows(&ctx, &path, kind, right[kind]);
        assert_false(objected());
        right[kind][1] += 1e-9;
        validate_rows(&ctx, &path, kind, right[kind]);
        assert_true(objected());
    }
    validate_copy(&ctx, &path, weights);
    assert_false(objected());
    validate_copy(&ctx, &path, (double[]){2, 2, 3, 3, 0, 1});
    assert_true(objected());
}

static void scores(void **state) {
    (void)state;
    double alone = 0.15 / (5 - 0.85), both = (1 - alone) / 2, end = (alone + 0.425 * both) / 1.425;
    validate_pagerank(&ctx, &path, (double[]){end, both - end, both - end, end, alone}, 0, 1e-11);
    assert_false(objected());
    validate_pagerank(&ctx, &path,
                      (double[]){end + 1e-8, both - end, both - end, end - 1e-8, alone}, 1e-9,
                      1e-11);
    assert_true(objected());
}

static void communicator_sizes(void **state) {
    (void)state;
    int expected[] = {15, 16, 24, 32, 48, 64, 96, 100, 0};
    for (size_t i = 1; i < COUNT_OF(expected); i++)
        assert_int_equal(reduce_next_size(expected[i - 1], 100), expected[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(distances), cmocka_unit_test(parents),
                                       cmocka_unit_test(rows), cmocka_unit_test(scores),
                                       cmocka_unit_test(communicator_sizes)};
    MPI_Init(NULL, NULL);
    int failures = job_open(&ctx, 0, 1) || cmocka_run_group_tests(tests, NULL, NULL);
    ranks_close(&ctx);
    MPI_Finalize();
    return failures;
}
