/* The host's loops are written so that the compiler can vectorise them. */
#include "measure/payload.h"

#include <string.h>

CPU_TUNED void payload_fill_host(char *restrict array, const payload *p) {
    const uint64_t mask = payload_round_mask(p->round);
    const size_t words = p->item_bytes / 8, tail = p->item_bytes % 8;
    for (size_t index = 0; p->item_bytes && index < p->items; index++) {
        const size_t item = payload_item(p, index);
        char *buffer = array + item * p->item_bytes;
        uint64_t seed = payload_item_seed(p, item);
        for (size_t word = 0; word < words; word++) {
            uint64_t value = payload_word(seed, mask, word);
            memcpy(buffer + 8 * word, &value, sizeof value);
        }
        for (size_t b = 0; b < tail; b++)
            buffer[8 * words + b] = (char)(payload_word(seed, mask, words) >> 8 * b);
    }
}

CPU_TUNED int64_t payload_check_host(const char *array, const payload *p) {
    const uint64_t mask = payload_round_mask(p->round);
    const size_t words = p->item_bytes / 8;
    for (size_t index = 0; p->item_bytes && index < p->items; index++) {
        const size_t item = payload_item(p, index);
        const char *buffer = array + item * p->item_bytes;
        uint64_t seed = payload_item_seed(p, item), difference = 0;
        for (size_t word = 0; word < words; word++) {
            uint64_t value;
            memcpy(&value, buffer + 8 * word, sizeof value);
            difference |= value ^ payload_word(seed, mask, word);
        }
        for (size_t b = difference ? 0 : 8 * words; b < p->item_bytes; b++)
            if (buffer[b] != (char)(payload_word(seed, mask, b / 8) >> 8 * (b % 8)))
                return (int64_t)(item * p->item_bytes + b);
    }
    return -1;
}

void payload_fill(const memory *m, char *buffer, const payload *p) {
    if (space_is_device(m->space))
        gpu_fill(m->gpu, buffer, p);
    else
        payload_fill_host(buffer, p);
}

int64_t payload_check(const memory *m, const char *buffer, const payload *p) {
    if (!space_is_device(m->space))
        return payload_check_host(buffer, p);
    gpu_check(m->gpu, buffer, p, 0);
    return gpu_take_finding(m->gpu).position;
}

int64_t payload_check_among(queued_checks *checks, const memory *m, const char *buffer,
                            const payload *p) {
    if (!checks)
        return payload_check(m, buffer, p);
    if (checks->found.check < 0)
        gpu_check(m->gpu, buffer, p, (uint64_t)checks->count);
    return checks->count++ == checks->found.check ? checks->found.position : -1;
}
