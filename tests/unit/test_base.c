/* Numbers as text, the radix sort, permutations and payloads. */
#include "tests/unit/unit.h"

#include "base/host_transfer.h"
#include "base/radix.h"
#include "base/text.h"
#include "measure/payload.h"

static int64_t count_of(const char *text) {
    int64_t count = 0;
    return text_to_count(text, strlen(text), &count) ? count : -1;
}

UNIT_TEST(counts_use_powers_of_1024) {
    assert_int_equal(count_of("3k"), 3072);
    assert_int_equal(count_of("1.5MiB"), 1572864);
    assert_int_equal(count_of("9223372036854775807"), INT64_MAX);
    const char *wrong[] = {"",     "-1", "1.5", "1X", "K", "nan", "0x10", "9223372036854775808",
                           "1e400"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(count_of(wrong[i]), -1);
}

UNIT_TEST(quantities_read_well) {
    assert_string_equal(text_bytes(1536).text, "1.50 KiB");
    assert_string_equal(text_seconds(0.00099996).text, "1.00 ms");
    assert_string_equal(text_rate(3.84e7, "B").text, "38.4 MB/s");
    assert_string_equal(text_count(-1234567).text, "-1,234,567");
    assert_string_equal(text_real(0.1 + 0.2).text, "0.30000000000000004");
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

UNIT_TEST(radix_sort_agrees_with_qsort) {
    static uint64_t keys[9000], expected[9000], scratch[9000];
    const size_t counts[] = {0, 1, 48, 49, 4095, 9000};
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        for (int bits = 1; bits <= 64; bits += 7) {
            for (size_t i = 0; i < counts[c]; i++)
                keys[i] = expected[i] = random_at(c, i) >> (64 - bits);
            qsort(expected, counts[c], sizeof *expected, compare_ids);
            assert_memory_equal(radix_sort(keys, scratch, counts[c], 8, bits), expected,
                                8 * counts[c]);
        }
    }
}

UNIT_TEST(permutations_hit_every_value_once) {
    for (uint64_t size = 1; size < 300; size++) {
        bool seen[300] = {false};
        permutation p = permutation_of(size, size);
        for (uint64_t i = 0; i < size; i++) {
            uint64_t image = permutation_apply(&p, i);
            assert_true(image < size && !seen[image]);
            seen[image] = true;
        }
    }
}

UNIT_TEST(a_check_finds_any_wrong_or_stale_byte) {
    char buffer[3 * 21], stale[3 * 21];
    payload p = {7, 4, 0, NULL, 3, 21};
    payload_fill_host(stale, &p);
    p.round++;
    payload_fill_host(buffer, &p);
    assert_int_equal(payload_check_host(buffer, &p), -1);
    for (size_t i = 0; i < sizeof buffer; i++) {
        char right = buffer[i];
        buffer[i] = stale[i];
        assert_int_equal(payload_check_host(buffer, &p), i);
        buffer[i] = right;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(counts_use_powers_of_1024),
                                       cmocka_unit_test(quantities_read_well),
                                       cmocka_unit_test(radix_sort_agrees_with_qsort),
                                       cmocka_unit_test(permutations_hit_every_value_once),
                                       cmocka_unit_test(a_check_finds_any_wrong_or_stale_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
