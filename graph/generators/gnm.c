/* Erdős and Rényi's G(n, m): the first m of all pairs in a random order, so exactly m edges. */
#include "base/text.h"
#include "base/threads.h"
#include "graph/generators/generator.h"

static void run(generation *job) {
    uint64_t n = (uint64_t)generation_scaled(job, generation_count(job, "n", 1, INT64_MAX, -1));
    int64_t edges = generation_scaled(job, generation_count(job, "m", 0, INT64_MAX, -1));
    uint64_t pairs = n * (n - 1) / 2;
    if (n <= UINT32_MAX && (uint64_t)edges > pairs)
        generation_refuse(job, "%s vertices have only %s pairs", text_count((int64_t)n).text,
                          text_count((int64_t)pairs).text);
    if (!generation_begin(job, (int64_t)n, (double)edges))
        return;
    if (n > UINT32_MAX) {
        generation_refuse(job, "n must be below 4G");
        return;
    }
    const permutation order = permutation_of(pairs, job->key);
    PARALLEL_LANES
    for (int lane = 0; lane < job->edges->lanes; lane++) {
        index_range own = generation_share(job, edges, lane);
        for (int64_t edge = own.first; edge < own.end; edge++) {
            /* Pair number p joins vertex p % n to the vertex 1 + p / n places further round a
             * circle. Unlike the usual triangular numbering, that needs no square root. */
            uint64_t pair = permutation_apply(&order, (uint64_t)edge);
            uint64_t u = pair % n, v = u + 1 + pair / n;
            generation_add(job, lane, u, v < n ? v : v - n);
        }
    }
}

const generator gnm_generator = {"gnm", "gnm:n=1M,m=16M", {"n", "m"}, run};
