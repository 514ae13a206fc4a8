/* The fast number parsers against the C library, and reads beyond 2 GiB. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "graph/formats/digits.h"
#include "graph/formats/format.h"

UNIT_TEST(pairs_of_every_length_parse) {
    for (uint64_t i = 0; i < (uint64_t)63 * 63; i++) {
        char line[128] = "";
        unsigned long long u = random_at(1, i) >> (1 + i % 63), v = random_at(2, i) >> (1 + i / 63);
        int length = snprintf(line, sizeof line, "%llu\t%llu\n7 7\n", u, v) - 5;
        uint64_t first = 0, second = 0;
        assert_ptr_equal(quick_pair(line, " \t", &first, &second), line + length);
        assert_true(first == u && second == v);
        assert_null(quick_pair(line, ",,", &first, &second));
    }
}

UNIT_TEST(reals_round_as_strtod_does) {
    for (uint64_t i = 0; i < 20000; i++) {
        char text[128] = "";
        snprintf(text, sizeof text, i % 7 ? "%.*f\n" : "%.*e\n", (int)(i % 18),
                 (random_unit(random_at(3, i)) - 0.5) * (double)(i * i));
        double value = 0;
        assert_ptr_equal(quick_real(text, &value), strchr(text, '\n'));
        assert_true(value == strtod(text, NULL));
    }
}

UNIT_TEST(a_read_may_begin_beyond_4_gib) {
    context ctx = {0};
    char word[4] = "";
    const int64_t far = ((int64_t)1 << 32) + 5;
    int descriptor = memfd_create("sparse", 0);
    assert_int_equal(pwrite(descriptor, "end", 3, far), 3);
    assert_true(read_at(&ctx, "sparse", descriptor, word, 3, far));
    assert_string_equal(word, "end");
    assert_false(read_at(&ctx, "sparse", descriptor, word, 4, far));
    close(descriptor);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(pairs_of_every_length_parse),
                                       cmocka_unit_test(reals_round_as_strtod_does),
                                       cmocka_unit_test(a_read_may_begin_beyond_4_gib)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
