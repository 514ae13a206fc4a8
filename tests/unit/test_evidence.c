/* How often the tests of "slower" are right, on times whose truth is known. */
#include "tests/unit/unit.h"

#include <math.h>

#include "base/random.h"
#include "measure/evidence.h"

enum { TRIES = 2000, LAUNCHES = 5 };

/* About 1, with this spread. */
static double noise(uint64_t *draws, double spread) {
    double radius = sqrt(-2 * log(1 - random_unit(random_at(7, (*draws)++))));
    return exp(spread * radius * cos(2 * M_PI * random_unit(random_at(7, (*draws)++))));
}

/* `shift` is the spread of what moves both sides of a launch alike; if negative, they share none.
 */
typedef struct truth {
    double ratio, spread, disturbance, shift;
} truth;

typedef struct tally {
    int told_apart, missed;
} tally;

static tally run_studies(truth t) {
    uint64_t draws = 0;
    tally found = {0};
    for (int try = 0; try < TRIES; try++) {
        double first[LAUNCHES], second[LAUNCHES], ratios[LAUNCHES];
        for (int i = 0; i < LAUNCHES; i++) {
            double shift = noise(&draws, fmax(t.shift, 0));
            first[i] = shift * noise(&draws, t.spread) * t.ratio;
            second[i] = shift * noise(&draws, t.spread) * (i ? 1 : t.disturbance);
            ratios[i] = first[i] / second[i];
        }
        launch_times a = launches_summarise(first, LAUNCHES),
                     b = launches_summarise(second, LAUNCHES),
                     paired = launches_summarise(ratios, LAUNCHES);
        launch_ratio r = launches_compare(&a, &b, t.shift < 0 ? NULL : &paired, 1);
        found.told_apart +=
            ratio_shows_slower(r) || ratio_shows_slower((launch_ratio){1 / r.median, 1 / r.high});
        found.missed += r.low > t.ratio || r.high < t.ratio;
    }
    return found;
}

UNIT_TEST(equal_configurations_seldom_differ_and_unequal_ones_do) {
    assert_true(run_studies((truth){1, 0.1, 1, -1}).told_apart < TRIES / 20);
    assert_true(run_studies((truth){1.1, 0.025, 1, -1}).told_apart > TRIES * 19 / 20);
    assert_true(run_studies((truth){1.1, 0.01, 2, -1}).told_apart > TRIES * 19 / 20);
}

UNIT_TEST(the_interval_holds_the_true_ratio) {
    const double shifts[] = {-1, 0, 0.3};
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        assert_in_range(run_studies((truth){1.5, 0.1, 1, shifts[i]}).missed, TRIES / 100,
                        TRIES / 20);
}

UNIT_TEST(a_shift_of_whole_launches_hides_no_engine) {
    assert_true(run_studies((truth){1.2, 0.02, 1, 0.5}).told_apart > TRIES * 19 / 20);
}

UNIT_TEST(pairing_sees_through_drift) {
    uint64_t draws = 0;
    turn_times a = {1}, b = {1}, same = {1};
    for (int turn = 0; turn < 12; turn++) {
        double drift = noise(&draws, 0.3);
        a.seconds[turn] = (float)(drift * noise(&draws, 0.02));
        same.seconds[turn] = (float)(drift * noise(&draws, 0.02));
        b.seconds[turn] = (float)(drift * noise(&draws, 0.02) * 1.1);
        assert_true(turn > 3 || turns_leave_doubt(&a, &b));
    }
    assert_true(turns_show_slower(&b, &a, 1) && !turns_show_slower(&a, &b, 1));
    assert_false(turns_show_slower(&a, &same, 1) || turns_show_slower(&same, &a, 1));
    assert_false(turns_leave_doubt(&a, &b) || turns_leave_doubt(&a, &same));
    b.group = 2;
    assert_false(turns_show_slower(&b, &a, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_configurations_seldom_differ_and_unequal_ones_do),
        cmocka_unit_test(the_interval_holds_the_true_ratio),
        cmocka_unit_test(a_shift_of_whole_launches_hides_no_engine),
        cmocka_unit_test(pairing_sees_through_drift)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
