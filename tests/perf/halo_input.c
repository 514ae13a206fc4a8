/* Keeps Firn's loader apart from halo_step.c, which sees only what an application does. */
#include "tests/perf/halo_input.h"

#include <stdlib.h>

#include "graph/halo.h"
#include "graph/load.h"
#include "measure/job.h"

halo_input halo_input_load(const char *path) {
    monitor console = job_monitor(true);
    context ctx = {.monitor = &console};
    graph g;
    load_report report;
    ghost_lists lists = {0};
    if (job_open(&ctx, 0, 1) ||
        graph_load(&ctx, &(load_request){{.path = path}, "block", 1}, &g, &report) ||
        halo_list_ghosts(&ctx, &g, &g.pattern, 100, &lists))
        context_break_with(&ctx, &ctx.failure);
    size_t ghosts = (size_t)lists.ghosts;
    halo_input input = {lists.owned, lists.ghosts, calloc(ghosts + 1, sizeof(int)),
                        calloc(ghosts + 1, sizeof(int64_t))};
    if (!input.owner_ranks || !input.owner_indices)
        abort();
    for (size_t ghost = 0; ghost < ghosts; ghost++) {
        input.owner_ranks[ghost] = lists.owner_ranks[ghost];
        input.owner_indices[ghost] = lists.owner_indices[ghost];
    }
    halo_free_lists(&lists);
    graph_free(&g);
    ranks_close(&ctx);
    return input;
}
