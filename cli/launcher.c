/* Compares what the launcher put in the environment with what MPI reports. */
#include "cli/launcher.h"

#include "base/machine.h"
#include "cli/session/conditions.h"
#include "comm/collective.h"
#include "measure/job.h"

typedef struct launcher {
    const char *name, *rank_variable;
    const char *size_variable;       /* it may be unset, or NULL */
    const char *local_size_variable; /* for one that tells only its processes on this host */
    bool fails_at_init;
} launcher;

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
#define ABORTS_UNDER_OPEN_MPI true
#else
#define ABORTS_UNDER_OPEN_MPI false
#endif

#ifdef OPEN_MPI
#define SLURM_PLUGIN "pmix"
#elif defined(CRAY_MPICH_VERSION)
#define SLURM_PLUGIN "cray_shasta"
#else
#define SLURM_PLUGIN "pmi2"
#endif

/* Innermost first: an mpiexec starts its daemons with srun, and the ranks inherit those daemons'
 * numbers. A batch shell has SLURM_NTASKS too, but only a step has SLURM_STEP_NUM_TASKS. */
static const launcher launchers[] = {
    {"Open MPI's", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, ABORTS_UNDER_OPEN_MPI},
    {"an MPICH-style", "PMI_RANK", "PMI_SIZE"},
    {"the PALS", "PALS_RANKID", NULL, "PALS_LOCAL_SIZE"},
    {"a PMIx", "PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"Slurm's", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

static long setting(const char *name) {
    return name ? machine_launch_setting(name) : -1;
}

/* NULL if there is none. */
static const launcher *find_launcher(void) {
    for (const launcher *l = launchers; l < launchers + COUNT_OF(launchers); l++)
        if (setting(l->rank_variable) >= 0)
            return l;
    /* A wrapper may have passed on the size alone. */
    for (size_t i = COUNT_OF(launchers); i-- > 0;)
        if (setting(launchers[i].size_variable) > 1)
            return &launchers[i];
    return NULL;
}

long launcher_rank(void) {
    const launcher *l = find_launcher();
    return l ? setting(l->rank_variable) : -1;
}

long launcher_size(void) {
    const launcher *l = find_launcher();
    return l ? setting(l->size_variable) : -1;
}

static void print_refusal(const launcher *l, long started) {
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "%s launcher started %s processes, but this firn is built with %s, and they cannot "
             "find each other; start it with that MPI's own launcher%s%s, or under Slurm with "
             "srun --mpi=" SLURM_PLUGIN " (srun --mpi=list shows the choices)",
             l->name, started > 1 ? text_count(started).text : "several", mpi_name().text,
             FIRN_MPIEXEC[0] ? ": " : "", FIRN_MPIEXEC);
    job_print_error(message);
}

bool launcher_is_foreign(int world_size) {
    const launcher *l = port.one_process ? NULL : find_launcher();
    if (!l || setting("FIRN_ANY_LAUNCHER") == 1 ||
        !(world_size == 1 || (!world_size && l->fails_at_init)))
        return false;
    long rank = GREATER(setting(l->rank_variable), 0), started = setting(l->size_variable);
    /* The shell of srun --pty is a step's first task, and what is typed there runs alone. */
    bool typed =
        l == &launchers[COUNT_OF(launchers) - 1] && rank == 0 && setting("SLURM_PTY_PORT") >= 0;
    if (typed || (rank == 0 && started < 2 && setting(l->local_size_variable) < 2))
        return false;
    /* Where the size is not told, only the second process is sure to know of a first. */
    if (rank == (started > 1 ? 0 : 1))
        print_refusal(l, started);
    else /* The first exit ends the job, and must not come before the message. */
        port_sleep(1);
    return true;
}
