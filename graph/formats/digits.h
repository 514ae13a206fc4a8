/* Fast paths for plainly written numbers. Each may read BLOCK_PADDING bytes ahead, and returns the
 * end of what it read, or NULL to leave the text to the general parser. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/compiler.h"

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

SPECIALISED const char *quick_integer(const char *at, uint64_t *value) {
    const char *start = at;
    uint64_t sum = 0;
    while (is_digit(*at))
        sum = 10 * sum + (uint64_t)(*at++ - '0');
    *value = sum;
    return at == start || at - start > 19 || sum > INT64_MAX ? NULL : at;
}

/* Two integers, separated by either of `separators`. If both have at most 8 digits, one SSE2
 * comparison finds their ends and three multiplications convert both. */
SPECIALISED const char *quick_pair(const char *at, const char separators[2], uint64_t *u,
                                   uint64_t *v) {
#ifdef __SSE2__
    __m128i shifted = _mm_add_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8(127 - '9'));
    unsigned others =
        ~(unsigned)_mm_movemask_epi8(_mm_cmpgt_epi8(shifted, _mm_set1_epi8(127 - 10)));
    unsigned gap = (unsigned)__builtin_ctz(others),
             end = (unsigned)__builtin_ctz(others & (others - 1));
    if (!UNLIKELY(gap - 1 >= 8 || end - gap - 2 >= 8 || is_digit(at[end]))) {
        if (UNLIKELY(at[gap] != separators[0] && at[gap] != separators[1]))
            return NULL;
        uint64_t first, second;
        memcpy(&first, at, sizeof first);
        memcpy(&second, at + gap + 1, sizeof second);
        first <<= 8 * (8 - gap);
        second <<= 8 * (9 + gap - end);
        __m128i digits = _mm_set_epi64x((long long)second, (long long)first);
        digits = _mm_and_si128(digits, _mm_set1_epi8(0x0f));
        __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
        __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
        __m128i eights =
            _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
        uint64_t both = (uint64_t)_mm_cvtsi128_si64(eights);
        *u = both & UINT32_MAX;
        *v = both >> 32;
        return at + end;
    }
#endif
    at = quick_integer(at, u);
    return at && (*at == separators[0] || *at == separators[1]) ? quick_integer(at + 1, v) : NULL;
}

/* With at most 15 digits, both the digits as an integer and the power of ten are exact doubles, so
 * one division rounds correctly. */
static inline const char *quick_real(const char *at, double *value) {
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *start = at, *point = NULL;
    bool negative = *at == '-';
    uint64_t sum = 0;
    int digits = 0;
    for (at += negative; is_digit(*at) || (*at == '.' && !point); at++) {
        if (*at == '.') {
            point = at;
        } else {
            sum = 10 * sum + (uint64_t)(*at - '0');
            digits++;
        }
    }
    if (!digits)
        return NULL;
    if (digits < (int)COUNT_OF(tens) && *at != 'e' && *at != 'E') {
        *value = (negative ? -(double)sum : (double)sum) / tens[point ? at - point - 1 : 0];
        return at;
    }
    char *end = NULL;
    *value = strtod(start, &end);
    return *value - *value == 0 ? end : NULL;
}

SPECIALISED const char *quick_line_end(const char *at) {
    if (!UNLIKELY(*at != '\n'))
        return at + 1;
    at += *at == ' ';
    return *at == '\n' ? at + 1 : *at == '\r' ? at + 1 + (at[1] == '\n') : NULL;
}
