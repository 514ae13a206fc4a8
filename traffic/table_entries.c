/* Turns cells into flows. */
#include "traffic/table_entries.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

bool is_byte_count(double bytes) {
    return bytes >= 0 && bytes <= 0x1p53 && bytes == floor(bytes);
}

/* text_has_word splits "KiB" into "Ki" and "B", so the lists have "ki" as well as "kib". */
bool entry_read_unit(text_block *block, field heading, double *unit) {
    const char *const powers[] = {"ki kib", "mi mib", "gi gib", "ti tib"};
    *unit = 1;
    for (int i = 0; i < (int)COUNT_OF(powers); i++)
        *unit =
            text_has_word(heading.text, heading.length, powers[i]) ? ldexp(1, 10 * (i + 1)) : *unit;
    return !(text_has_word(heading.text, heading.length, "k " DOUBTFUL_UNITS) ||
             (heading.length && memchr(heading.text, '%', heading.length)) ||
             (heading.length > 2 && !strncmp(heading.text + heading.length - 2, "/s", 2))) ||
           block_fault(block, "the unit of '%.*s' is in doubt; give bytes, KiB, MiB or GiB",
                       FIELD_TEXT(heading));
}

bool entry_read_bytes(const entry_sink *to, field f, double unit, int64_t *bytes) {
    double number = 0;
    if (f.length && !field_is(f, "NA") && !field_to_weight(to->block, f, to->decimal, &number))
        return strstr(to->block->fault, "decimal")
                   ? false
                   : block_fault(to->block, "'%.*s' is not a number of bytes", FIELD_TEXT(f));
    number = unit > 1 ? round(number * unit) : number;
    *bytes = is_byte_count(number) ? (int64_t)number : 0;
    return is_byte_count(number) || block_fault(to->block, BYTES_FAULT, text_real(number).text);
}

bool entry_read_rank(const entry_sink *to, field f, const char *what, int64_t *rank) {
    if (!field_to_count(to->block, f, what, rank))
        return false;
    if (*rank >= MAX_PATTERN_RANKS)
        return block_fault(to->block, "a rank passes the limit of 1,048,575");
    to->p->ranks = (int)GREATER(to->p->ranks, *rank + 1);
    return true;
}

void entry_add(const entry_sink *to, int64_t source, int64_t target, int64_t messages,
               int64_t bytes) {
    traffic_matrix *p = to->p;
    if (source == target || !messages ||
        !context_grow(to->ctx, &p->flows, (size_t)(p->count + 2) * sizeof(flow)))
        return;
    int64_t longer = bytes % messages;
    p->flows[p->count++] =
        (flow){(int32_t)source, (int32_t)target, messages - longer, bytes / messages};
    if (longer)
        p->flows[p->count++] =
            (flow){(int32_t)source, (int32_t)target, longer, bytes / messages + 1};
}
