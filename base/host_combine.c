/* A loop for each kind of number, operation and shape of segment. */
#include "base/host_combine.h"

#include "base/alloc.h"
#include "base/compiler.h"

enum { PIECE_BYTES = 512, AHEAD_BYTES = 2048 };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_COMBINE(name, type, summed)                                                       \
    SPECIALISED void combine_items_##name(const segment *s, const uint32_t *items,               \
                                          const uint32_t *places, size_t width, combine_op op) { \
        for (size_t i = 0, count = s->bytes / (width * sizeof(type)); i < count; i++) {          \
            type *restrict own = (type *)s->to + (places ? places[i] : i) * width;               \
            const type *restrict other = (const type *)s->from + (items ? items[i] : i) * width; \
            for (size_t k = 0; k < width; k++)                                                   \
                own[k] = COMBINED(op, type, summed, own[k], other[k]);                           \
        }                                                                                        \
    }                                                                                            \
    SPECIALISED void combine_shape_##name(const segment s, size_t width, combine_op op) {        \
        if (!s.items && !s.places)                                                               \
            combine_items_##name(&s, NULL, NULL, s.bytes / sizeof(type), op);                    \
        else if (!s.items && width == 1)                                                         \
            combine_items_##name(&s, NULL, s.places, 1, op);                                     \
        else if (!s.items && width * sizeof(type) == 64)                                         \
            combine_items_##name(&s, NULL, s.places, 64 / sizeof(type), op);                     \
        else                                                                                     \
            combine_items_##name(&s, s.items, s.places, width, op);                              \
    }                                                                                            \
    CPU_TUNED static void combine_##name(const segment *s, size_t width, combine_op op) {        \
        if (op == COMBINE_SUM)                                                                   \
            combine_shape_##name(*s, width, COMBINE_SUM);                                        \
        else if (op == COMBINE_MIN)                                                              \
            combine_shape_##name(*s, width, COMBINE_MIN);                                        \
        else                                                                                     \
            combine_shape_##name(*s, width, COMBINE_MAX);                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

NUMBER_KINDS(DEFINE_COMBINE)

#define COMBINE_CASE(name, type, summed)      \
    case NUMBER_##name:                       \
        combine_##name(s, how.width, how.op); \
        break;

static void combine_piece(const segment *s, combination how) {
    switch (how.kind) {
        NUMBER_KINDS(COMBINE_CASE)
    case NUMBER_NONE:
        break;
    }
}

/* The terms were just written by another core, so each piece asks for the next one's lines. */
void host_combine(const segment *s, size_t item_bytes, combination how) {
    size_t count = s->bytes / item_bytes,
           step = s->items ? count : GREATER(PIECE_BYTES / item_bytes, 1), asked = 0;
    for (size_t done = 0; done < count; done += step) {
        size_t start = done * item_bytes;
        for (; !s->items && asked < LESSER(start + AHEAD_BYTES, s->bytes);
             asked += CACHE_LINE_BYTES)
            __builtin_prefetch(s->from + asked);
        combine_piece(&(segment){s->to + (s->places ? 0 : start), s->from + start, s->items,
                                 LESSER(step, count - done) * item_bytes, NULL,
                                 s->places ? s->places + done : NULL},
                      how);
    }
}
