/* Results are passed around, and two launches alike must compare as alike. So whatever is secret,
 * or names one job or one host, is left out. */
#include "cli/session/environment.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/machine.h"
#include "base/random.h"
#include "comm/collective.h"

/* PRTE_MCA_* and PMIX_MCA_* only steer the launch, whose outcome is in `hosts` and `binding`. */
static const char *const recorded[] = {"OMPI_MCA_*", "MPIR_CVAR_*", "MPICH_*", "UCX_*",
                                       "FI_*",       "I_MPI_*",     "NCCL_*",  "NVSHMEM_*"};

static const char *const left_out[] = {
    /* Secrets. */
    "*_KEY", "*_KEYS", "*TOKEN*", "*SECRET*", "*PASSW*", "*_AUTH", "*_AUTH_*", "*CREDENTIAL*",
    /* Names of jobs, processes and hosts. */
    "*_ID", "*UUID*", "*JOBID*", "*JOB_ID*", "*JOBKEY*", "*_PID", "*_PID_BASE", "*_URI", "*_ADDR",
    "*_ADDRS", "*_ADDRESS", "*HOSTNAME", "*_HOSTID", "*_PORT", "*_SESSION_DIR",
    /* What launchers tell their own processes. */
    "OMPI_MCA_orte_*", "OMPI_MCA_ess*", "OMPI_MCA_pmix*", "OMPI_MCA_plm*", "OMPI_MCA_routed*",
    "OMPI_MCA_initial_wdir", "OMPI_MCA_num_procs", "OMPI_MCA_shmem_RUNTIME_QUERY_hint",
    "I_MPI_HYDRA_*", "I_MPI_INFO_*", "I_MPI_PIN_INFO", "I_MPI_PIN_MAPPING"};

static bool matches_any(const char *name, const char *const *patterns, size_t count, int flags) {
    for (size_t i = 0; i < count; i++)
        if (!fnmatch(patterns[i], name, flags))
            return true;
    return false;
}

static bool is_recorded(const char *name, const char *text) {
    return matches_any(name, recorded, COUNT_OF(recorded), 0) &&
           !matches_any(name, left_out, COUNT_OF(left_out), FNM_CASEFOLD) && !strstr(text, "://");
}

static void put_setting(void *settings, const char *name, const char *text) {
    if (is_recorded(name, text))
        put_text_by_name(settings, name, text);
}

static void hash_setting(void *sum, const char *name, const char *text) {
    if (is_recorded(name, text))
        *(uint64_t *)sum += random_at(random_hash_text(name), random_hash_text(text));
}

void warn_if_environments_differ(context *ctx) {
    uint64_t own = 0;
    machine_visit_launch_settings(hash_setting, &own);
    uint64_t first = own;
    collective_broadcast(ctx, &first, sizeof first, 0);
    char why[MESSAGE_BYTES];
    snprintf(why, sizeof why,
             "rank %d on %s has other settings of the MPI or its transports than rank 0, whose are "
             "recorded",
             ctx->topology.launch_rank[ctx->rank], ctx->topology.host);
    if (collective_complain(ctx, own != first, why))
        context_warn(ctx, "%s", why);
}

void describe_environment(value *run) {
    machine_visit_launch_settings(put_setting, put_object(run, "environment"));
}
