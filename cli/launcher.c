/* Compares what the launcher put in the environment with what MPI reports. */
#include "cli/launcher.h"

#include "base/machine.h"
#include "cli/session/conditions.h"
#include "comm/collective.h"
#include "measure/job.h"

typedef struct launcher {
    const char *name, *size_variable, *rank_variable;
    bool fails_at_init;
} launcher;

static const launcher launchers[] = {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
    {"Open MPI's", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", true},
#else
    {"Open MPI's", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", false},
#endif
    {"an MPICH-style", "PMI_SIZE", "PMI_RANK", false},
};

long launcher_rank(void) {
    long rank = machine_setting("PMIX_RANK");
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        rank = GREATER(rank, machine_setting(launchers[i].rank_variable));
    return rank;
}

bool launcher_is_foreign(int world_size) {
    for (const launcher *l = launchers; l < launchers + COUNT_OF(launchers); l++) {
        long started = machine_setting(l->size_variable);
        if (port.one_process || started < 2 || machine_setting("FIRN_ANY_LAUNCHER") == 1 ||
            !(world_size == 1 || (!world_size && l->fails_at_init)))
            continue;
        char message[MESSAGE_BYTES];
        snprintf(
            message, sizeof message,
            "%s launcher started %ld processes, but this firn is built with %s, and they cannot "
            "find each other; start it with that MPI's own launcher%s%s",
            l->name, started, mpi_name().text, FIRN_MPIEXEC[0] ? ": " : "", FIRN_MPIEXEC);
        if (machine_setting(l->rank_variable) <= 0)
            job_print_error(message);
        else /* The first exit ends the job, and must not come before the message. */
            port_sleep(1);
        return true;
    }
    return false;
}
