/* A copy that the host and the GPU both carry out. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One copy. With `items`, item i of `to` comes from item items[i] of `from`. */
typedef struct segment {
    char *to;
    const char *from;
    const uint32_t *items;
    size_t bytes;
    uint64_t *flag; /* for a recorded GPU move: set once every segment has been copied */
} segment;
