/* Starts MPI, runs a command, prints any error once, and sets the exit code. */
#include "cli/main.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/launcher.h"
#include "cli/neve/programs.h"
#include "cli/options/help.h"
#include "cli/options/parse.h"
#include "cli/session/experiment_options.h"
#include "comm/collective.h"
#include "io/safe_file.h"
#include "measure/job.h"
#include "measure/watchdog.h"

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
    if (s->options->write)
        safe_file_abandon(s->options->write);
    return s->ctx->ranks ? s->ctx->rank == 0 : launcher_rank() <= 0;
}

static void start_watchdog(session *s) {
    const char *paths[OUTPUT_PATHS];
    session_output_paths(s, paths);
    bool writes_files = s->options->write;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        writes_files |= paths[i] != NULL;
    s->ctx->deadline_seconds = s->options->deadline;
    watchdog_start(s->ctx, (watchdog_calls){job_print_error, job_print_warning, rescue_output, s},
                   writes_files);
}

/* The next file to be opened would take a closed stream's number, and get what is printed. In its
 * place goes one that is open the wrong way, so that using it still fails. */
static void fill_closed_streams(void) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0)
            (void)open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* As with --samples /dev/stdout. */
static bool names_stdout(const session *s) {
    const char *paths[OUTPUT_PATHS];
    session_output_paths(s, paths);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (safe_file_is_same(paths[i], "/dev/stdout"))
            return true;
    return false;
}

static int finalize(int exit_code) {
    watchdog_expect_exit(exit_code);
    MPI_Finalize();
    watchdog_stop();
    return exit_code;
}

static bool needs_no_ranks(const options *o, const neve_flags *neve) {
    return neve->help || options_ask_for_text(o) ||
           (o->command && !(o->command->groups & FOR_RANKS) && !neve->program);
}

static void run_alone(session *s, const neve_flags *neve) {
    if (neve->help)
        neve_print_help(neve->program);
    else if (options_ask_for_text(s->options))
        print_requested_text(s->options);
    else
        s->options->command->run(s);
}

static void run_on_ranks(session *s, const neve_flags *neve) {
    context *ctx = s->ctx;
    const options *o = s->options;
    ctx->wait = (wait_style)o->wait;

    ctx->resources.memory_limit_bytes = (size_t)GREATER(o->max_memory, 0);
    if (job_open(ctx, (int)GREATER(o->ranks_per_node, 0), (int)GREATER(o->threads, 0)) ||
        watchdog_join(ctx))
        return;
    context_enter_phase(ctx, "loading");
    /* The library would obey it, and a row would then name an engine that it had not measured. */
    const char *library_options = getenv("FIRN_OPTIONS");
    if (collective_any(ctx, library_options && *library_options))
        context_warn(ctx, "FIRN_OPTIONS is for programs that use libfirn; firn takes its options "
                          "from the command line");
    unsetenv("FIRN_OPTIONS");
    if (neve->program)
        neve_run(ctx, neve);
    else if (!needs_no_ranks(o, neve))
        o->command->run(s);
    else if (ctx->rank == 0)
        run_alone(s, neve);
}

int cli_main(int argc, char **argv) {
    fill_closed_streams();
    monitor console = job_monitor(false);
    context ctx = {.monitor = &console};
    options o;
    neve_flags neve = {0};
    session s = {&ctx, &o, {.lock = PTHREAD_MUTEX_INITIALIZER}};
    if (neve_program_of(argc, argv)) {
        options_set_defaults(&ctx, &o);
        neve_parse(&ctx, argc, argv, &neve);
    } else {
        options_parse(&ctx, argc, argv, &o);
    }
    console = job_monitor(o.quiet);
    /* A login node may refuse MPI_Init. */
    if (!port.one_process && needs_no_ranks(&o, &neve)) {
        if (!ctx.failure.status && launcher_rank() <= 0)
            run_alone(&s, &neve);
        if (ctx.failure.status && launcher_rank() <= 0)
            job_print_error(ctx.failure.message);
        return launcher_rank() <= 0 ? status_exit_code(ctx.failure.status) : STATUS_OK;
    }
    if (launcher_is_foreign(0))
        return STATUS_BAD_INPUT;

    if (!port.one_process && !neve.program && o.format != FORMAT_TABLE && !names_stdout(&s))
        s.output.taken_stdout = output_take_stdout();
    start_watchdog(&s);
    if (!neve.program && !ctx.failure.status && options_want_gpu(&o))
        job_preselect_device();
    int level = 0, world_size = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    if (launcher_is_foreign(world_size))
        return finalize(STATUS_BAD_INPUT);
    run_on_ranks(&s, &neve);
    if (ctx.failure.status && ctx.rank == 0 && watchdog_claim_error())
        job_print_error(ctx.failure.message);
    /* A launcher may end the job when any rank exits, so none does until the error is out. */
    context_enter_phase(&ctx, "shutting down");
    fflush(stdout);
    collective_barrier(&ctx);
    ranks_close(&ctx);
    if (ctx.failure.status && ctx.rank == 0)
        port_report_status(status_exit_code(ctx.failure.status));
    return finalize(status_exit_code(ctx.failure.status));
}
