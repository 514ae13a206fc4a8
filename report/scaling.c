/* A ring or an allreduce gives each rank the same to do. */
#include "report/scaling.h"

#include <math.h>
#include <string.h>

static const value *graph_of(const pooled_case *c) {
    return value_find(c->run->root, "graph");
}

/* Two generators of one model are one input at two sizes. */
static bool is_same_input(const pooled_case *a, const pooled_case *b) {
    const char *first = value_text(graph_of(a), "input"),
               *second = value_text(graph_of(b), "input");
    return a->from->job == b->from->job ||
           (a->ranks != b->ranks && !strncmp(first, second, strcspn(first, ":") + 1));
}

bool scaling_is_same(const pooled_case *a, const pooled_case *b) {
    return a->size_bytes == b->size_bytes && a->from->predicted == b->from->predicted &&
           !strcmp(a->name, b->name) && !strcmp(a->from->label, b->from->label) &&
           !strcmp(a->mode, b->mode) && !strcmp(a->work, b->work) &&
           !strcmp(a->memory, b->memory) && is_same_input(a, b);
}

const pooled_case *scaling_start(const pool *p, const pooled_case *c) {
    for (const pooled_case *other = p->cases; other <= c; other++)
        if (other->competes && scaling_is_same(other, c))
            return other;
    return NULL;
}

bool scaling_is_weak(const pooled_case *start, const pooled_case *c) {
    return (!graph_of(c) && strcmp(c->mode, "matmul") != 0) || start->from->job != c->from->job;
}

/* By default a rank has its share of the cores, so fewer ranks have more threads each. */
double scaling_threads(const pooled_case *c) {
    return strcmp(value_text(c->row, "device"), "cpu")
               ? 1
               : fmax(value_real(value_find(c->run->root, "run"), "threads", 1), 1);
}

double scaling_efficiency(const pooled_case *start, const pooled_case *c) {
    return start->times.median / c->times.median * scaling_threads(start) / scaling_threads(c) *
           (scaling_is_weak(start, c) ? 1 : (double)start->ranks / GREATER(c->ranks, 1));
}

const pooled_case *scaling_worst_kernel(const pool *p, const pooled_case *like) {
    const pooled_case *worst = like;
    double least = INFINITY;
    for (const pooled_case *c = p->cases; c < p->cases + p->count; c = pool_contest_end(p, c)) {
        const pooled_case *start = c->competes && c->ranks == like->ranks &&
                                           value_find(c->row, "kernel") &&
                                           c->from->first_run == like->from->first_run
                                       ? scaling_start(p, c)
                                       : NULL;
        if (start && start != c && scaling_efficiency(start, c) < least) {
            least = scaling_efficiency(start, c);
            worst = c;
        }
    }
    return worst;
}
