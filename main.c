/* Starts MPI, runs a command, prints any error once, and sets the exit code. */
#include "base/collective.h"
#include "base/error.h"
#include "base/safe_file.h"
#include "base/watchdog.h"
#include "cli/experiment_options.h"
#include "cli/launcher.h"

/* Runs on the watchdog's thread, so it has a context of its own for failures. */
static bool rescue_output(void *data, int status) {
    session *s = data;
    context aside = {0};
    output_finish(&s->output, &aside, status);
    const char *paths[OUTPUT_PATHS];
    session_output_paths(s, paths);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            safe_file_abandon(paths[i]);
    return s->ctx->rank == 0;
}

static void run(session *s) {
    const options *o = s->options;
    if (!o->help && !o->version)
        o->command->run(s);
    else if (s->ctx->rank == 0 && o->help)
        print_help(o->command);
    else if (s->ctx->rank == 0)
        print_version();
}

#ifdef FIRN_SST
#undef main
#define main firn_main
#endif

int main(int argc, char **argv) {
    pulse heartbeat = {0};
    context ctx = {.pulse = &heartbeat};
    options o;
    if (!options_parse(&ctx, argc, argv, &o) && options_want_gpu(&o))
        devices_preselect();
    if (launcher_is_foreign(0))
        return STATUS_BAD_INPUT;

    int level = 0, world_size = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (launcher_is_foreign(world_size)) {
        MPI_Finalize();
        return STATUS_BAD_INPUT;
    }

    ctx.wait = (wait_style)o.wait;
    ctx.quiet = o.quiet;
    ctx.memory_limit_bytes = (size_t)GREATER(o.max_memory, 0);
    heartbeat.deadline_seconds = o.deadline;
    session s = {&ctx, &o, {.lock = PTHREAD_MUTEX_INITIALIZER}};
    watchdog_start(&heartbeat, rescue_output, &s);
    if (!context_open(&ctx, (int)GREATER(o.ranks_per_node, 0), (int)GREATER(o.threads, 0)))
        run(&s);
    if (ctx.status && ctx.rank == 0 && !atomic_exchange(&heartbeat.reported, true))
        show_error(ctx.message);
    /* A launcher may end the job when any rank exits, so none does until the error is out. */
    barrier(&ctx);
    context_close(&ctx);
    if (ctx.status && ctx.rank == 0)
        simulator_report_status(ctx.status);
    MPI_Finalize();
    watchdog_stop();
    return ctx.status;
}
