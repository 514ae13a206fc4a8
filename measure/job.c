/* The monitor of a run, and each rank's share of its host. */
#include "measure/job.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/text.h"
#include "base/threads.h"
#include "comm/collective.h"
#include "gpu/compute/compute.h"
#include "measure/watchdog.h"

/* One write for the whole line keeps ranks from interleaving within it. */
static void print_line(const char *kind, const char *message) {
    char line[MESSAGE_BYTES];
    snprintf(line, sizeof line, "%s", message);
    text_make_printable(line);
    fprintf(stderr, "firn: %s%s\n", kind, line);
}

void job_print_error(const char *message) {
    print_line("error: ", message);
}

void job_print_warning(const char *message) {
    print_line("warning: ", message);
}

static void print_progress(const char *message) {
    print_line("", message);
}

static void end_job(const failure *cause) {
    if (cause->status == STATUS_STALLED)
        watchdog_end_stalled(cause->message);
    job_print_error(cause->message);
    /* Hydra drops output that it has not forwarded when the abort arrives. */
    port_sleep(0.2);
    MPI_Abort(MPI_COMM_WORLD, status_exit_code(cause->status));
    abort();
}

monitor job_monitor(bool quiet) {
    return (monitor){
        .warn = job_print_warning, .inform = quiet ? NULL : print_progress, .broken = end_job};
}

int job_open(context *ctx, int ranks_per_node, int threads) {
    const topology *t = &ctx->topology;
    cpu_mask cpus = threads_allowed_cpus();
    wait_style asked = ctx->wait;
    ctx->resources.threads = 1;
    if (ranks_open(ctx, port_job_communicator()) ||
        ranks_locate(ctx, (node_request){ranks_per_node}, cpus, asked) || port.one_process)
        return ctx->failure.status;
    int cores = cpu_mask_count(&cpus);
    threads = ctx->resources.threads =
        threads_set(threads, GREATER(1, LESSER(cores, t->host_cores / t->host_ranks)));
    if (collective_any(ctx, threads > cores))
        context_warn(ctx,
                     "a rank has more threads than cores to run them on (rank 0: %d threads, %d "
                     "cores); lower OMP_NUM_THREADS or change the launcher's binding",
                     threads, cores);
    return STATUS_OK;
}

static int launcher_local_rank(void) {
    const char *names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (machine_setting(names[i]) >= 0)
            return (int)machine_setting(names[i]);
    return -1;
}

void job_preselect_device(void) {
    if (launcher_local_rank() >= 0)
        gpu_choose_device(launcher_local_rank());
}

/* NCCL and NVSHMEM take their settings from the environment, and the user's own always win. NCCL
 * accepts ranks that share a card only if it takes them for hosts of their own. */
static void prepare_peer_libraries(context *ctx, devices *d) {
    char own_host[HOST_NAME_BYTES + 16];
    bool one_host = ctx->topology.hosts == 1;
    snprintf(own_host, sizeof own_host, "%s-%d", ctx->topology.host, ctx->rank);
    bool splits = d->any_shared && !getenv("NCCL_MULTI_RANK_GPU_ENABLE");
    const struct {
        bool applies;
        const char *name, *text;
    } defaults[] = {
        {splits, "NCCL_HOSTID", own_host},
        {splits && one_host, "NCCL_SOCKET_IFNAME", "lo"},
        {splits && one_host, "NCCL_IB_DISABLE", "1"},
        {one_host, "NVSHMEM_REMOTE_TRANSPORT", "none"},
        {one_host, "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo"},
        /* That thread spins, and serves only calls from within kernels. */
        {one_host, "NVSHMEM_DISABLE_LOCAL_ONLY_PROXY", "1"},
        /* That limit is for kernels that fill the card while they wait, and Firn has none. */
        {d->any_shared, "NVSHMEM_IGNORE_CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (defaults[i].applies)
            setenv(defaults[i].name, defaults[i].text, false);
    const char *id = getenv("NCCL_HOSTID");
    int64_t own = id ? (int64_t)(random_hash_text(id) >> 1) : 0, highest = own;
    collective_reduce_on(ctx, ctx->topology.host_comm, &highest, 1, MPI_INT64_T, MPI_MAX);
    d->nccl_loops_back = collective_any(ctx, own != highest);
}

int job_open_devices(context *ctx, awareness_choice choice, devices *d) {
    gpu_choose_device(launcher_local_rank() >= 0 ? launcher_local_rank() : ctx->topology.host_rank);
    devices_open(ctx, choice, d);
    if (d->gpu) {
        gpu_compute_open(d->gpu);
        prepare_peer_libraries(ctx, d);
    }
    return ctx->failure.status;
}

void job_close_devices(devices *d) {
    if (d->gpu)
        gpu_compute_close(d->gpu);
    devices_close(d);
}
