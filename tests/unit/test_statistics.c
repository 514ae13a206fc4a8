/* Quantiles, rankings, fits and blame, on numbers whose answers are known. */
#include "tests/unit/unit.h"

#include "measure/samples.h"
#include "report/ranking.h"

UNIT_TEST(summary_takes_the_stated_order_statistics) {
    context ctx = {0};
    series s = {0};
    for (int i = 0; i < 100; i++)
        series_append(&ctx, &s, &(double){i * 37 % 100 + 1}, 1);
    summary found = series_summarise(&ctx, &s);
    assert_true(found.median == 50 && found.low == 40 && found.high == 61 && found.p99 == 99 &&
                found.max == 100);
    assert_true(s.seconds[1] == 38);
    series_free(&s);
}

UNIT_TEST(the_tail_alone_gives_the_same_p99) {
    context ctx = {0};
    series s = {0};
    for (int i = 0; i < 1050; i++) {
        series_append(&ctx, &s, &(double){i * 11 % 1050 + 1}, 1);
        series_keep_tail(&ctx, &s, 1050);
    }
    summary found = series_summarise(&ctx, &s);
    assert_true(s.count <= 22 && found.p99 == 1040 && found.max == 1050);
    series_free(&s);
}

static result timed(double median, double reach, int64_t bytes) {
    return (result){.bytes = bytes,
                    .seconds = {.median = median, .low = median - reach, .high = median + reach}};
}

UNIT_TEST(a_tie_is_called_a_tie) {
    result rows[] = {timed(20, 0, 0), timed(11, 0.6, 0), timed(30, 1, 0), timed(10, 0.6, 0),
                     timed(20.2, 0, 0)};
    standing standings[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        standings[i] = (standing){.row = &rows[i]};
    ranking_sort(standings, COUNT_OF(rows));
    const int places[] = {1, 1, 3, 3, 5};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(standings[i].place, places[i]);
        assert_int_equal(standings[i].tied, i < 4);
    }
    assert_ptr_equal(standings[0].row, &rows[3]);
}

UNIT_TEST(the_choice_follows_the_ranking) {
    result rows[] = {timed(12, 0.1, 0), timed(11, 0.1, 0), timed(10, 3, 0)};
    standing standings[] = {{.row = &rows[0]}, {.row = &rows[1]}, {.row = &rows[2]}};
    /* All tie with the fastest, although the baseline is clearly slower than the second. */
    assert_ptr_equal(ranking_choose(standings, 3, &rows[0]), &rows[0]);
    /* Turn for turn it is slower than the fastest, although their intervals overlap. */
    for (int turn = 0; turn < 20; turn++) {
        rows[2].turns.seconds[turn] = (float)(7 + turn % 7);
        rows[0].turns.seconds[turn] = rows[2].turns.seconds[turn] + 2;
    }
    rows[0].turns.group = rows[2].turns.group = 1;
    assert_ptr_equal(ranking_choose(standings, 3, &rows[0]), &rows[2]);
}

UNIT_TEST(a_fit_recovers_a_line) {
    result rows[] = {timed(2, 0, 0), timed(4, 0, 8), timed(258, 0, 1024)};
    standing picked[] = {{.row = &rows[0]}, {.row = &rows[1]}, {.row = &rows[2]}};
    cost_fit fit;
    assert_true(ranking_fit(picked, 3, &fit));
    assert_float_equal(fit.startup_seconds, 2, 1e-6);
    assert_float_equal(fit.per_byte_seconds, 0.25, 1e-6);
    assert_false(ranking_fit(picked, 1, &fit));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(summary_takes_the_stated_order_statistics),
                                       cmocka_unit_test(the_tail_alone_gives_the_same_p99),
                                       cmocka_unit_test(a_tie_is_called_a_tie),
                                       cmocka_unit_test(the_choice_follows_the_ranking),
                                       cmocka_unit_test(a_fit_recovers_a_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
