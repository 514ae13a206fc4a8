/* Grids of up to three dimensions, numbered with the last side running fastest. */
#include "base/text.h"
#include "base/threads.h"
#include "graph/generators/generator.h"

enum { MAX_SIDES = 3 };

/* Returns the vertex count, or INT64_MAX if it overflows. */
static int64_t read_sides(generation *job, int64_t sides[MAX_SIDES], int *count) {
    const setting *size = generation_find(job, "size");
    const char *text = size ? size->value : "";
    size_t length = size ? size->value_length : 0;
    int64_t vertices = 1;
    for (size_t start = 0, end = 0; start <= length; start = ++end) {
        while (end < length && text[end] != 'x' && text[end] != 'X')
            end++;
        if (*count == MAX_SIDES || !text_to_count(text + start, end - start, &sides[*count]) ||
            !sides[*count]) {
            generation_refuse(job, "give up to three sides of 1 or more, as in grid:64x64x64");
            break;
        }
        sides[0] = *count ? sides[0] : generation_scaled(job, sides[0]);
        if (__builtin_mul_overflow(vertices, sides[(*count)++], &vertices))
            vertices = INT64_MAX;
    }
    return vertices;
}

static void run(generation *job) {
    int64_t sides[MAX_SIDES];
    int count = 0;
    int64_t vertices = read_sides(job, sides, &count);
    bool wrap = generation_count(job, "wrap", 0, 1, 0);
    if (!generation_begin(job, vertices, (double)vertices * count))
        return;
    PARALLEL_LANES
    for (int lane = 0; lane < job->edges->lanes; lane++) {
        index_range own = generation_share(job, vertices, lane);
        for (int64_t v = own.first; v < own.end; v++) {
            int64_t stride = 1, rest = v;
            for (int axis = count - 1; axis >= 0;
                 stride *= sides[axis], rest /= sides[axis], axis--) {
                int64_t position = rest % sides[axis];
                if (position + 1 < sides[axis])
                    generation_add(job, lane, (uint64_t)v, (uint64_t)(v + stride));
                else if (wrap)
                    generation_add(job, lane, (uint64_t)v, (uint64_t)(v - position * stride));
            }
        }
    }
}

const generator grid_generator = {"grid", "grid:64x64x64", {"size", "wrap"}, run};
