/* Each fact goes into the tree for JSON and CSV, and into a sentence for the table. */
#include "cli/session/conditions.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/machine.h"
#include "base/threads.h"
#include "cli/session/environment.h"
#include "comm/collective.h"
#include "network/description.h"
#include "report/network_facts.h"

enum { LISTED_RANKS = 16 };

short_text mpi_name(void) {
    short_text name;
    port_mpi_name(name.text, sizeof name.text);
    return name;
}

rank_place *gather_places(context *ctx, const devices *d) {
    rank_place mine, *places = NEW(ctx, rank_place, ctx->rank ? 0 : ctx->ranks);
    memset(&mine, 0, sizeof mine);
    mine.rank = ctx->topology.launch_rank[ctx->rank];
    memcpy(mine.host, ctx->topology.host, sizeof mine.host);
    cpu_mask cpus = threads_allowed_cpus();
    cpu_mask_describe(&cpus, mine.cpus, sizeof mine.cpus);
    if (d && d->gpu) {
        mine.gpu = *gpu_describe(d->gpu);
        mine.sharers = d->sharers;
    }
    if (!collective_agree(ctx))
        collective_gather(ctx, &mine, sizeof mine, places, 0);
    return places;
}

typedef struct resident_rank {
    const char *host;
    int rank;
} resident_rank;

static int by_host(const void *first, const void *second) {
    const resident_rank *a = first, *b = second;
    int order = strcmp(a->host, b->host);
    return order ? order : a->rank - b->rank;
}

/* For each rank, whether it is the lowest on its host. The caller frees it. */
static bool *mark_first_ranks(context *ctx, const rank_place *places) {
    resident_rank *sorted = NEW(ctx, resident_rank, ctx->ranks);
    bool *first = sorted ? NEW(ctx, bool, ctx->ranks) : NULL;
    if (first) {
        for (int rank = 0; rank < ctx->ranks; rank++)
            sorted[rank] = (resident_rank){places[rank].host, rank};
        qsort(sorted, (size_t)ctx->ranks, sizeof *sorted, by_host);
        for (int i = 0; i < ctx->ranks; i++)
            first[sorted[i].rank] = !i || strcmp(sorted[i - 1].host, sorted[i].host) != 0;
    }
    alloc_free(sorted);
    return first;
}

static int list_hosts(value *hosts, context *ctx, const rank_place *places, char *text,
                      size_t capacity) {
    int count = 0;
    bool *first = mark_first_ranks(ctx, places);
    for (int rank = 0; first && rank < ctx->ranks; rank++) {
        if (!first[rank])
            continue;
        put_text(hosts, NULL, places[rank].host);
        if (++count <= 4)
            text_append(text, capacity, "%s%s", count > 1 ? ", " : "",
                        count < 4 ? places[rank].host : "...");
    }
    alloc_free(first);
    return count;
}

/* MPICH does this when its launcher's map of the job is beyond it. With MPIR_CVAR_NOLOCAL the user
 * has asked for it. */
static void warn_of_split_hosts(context *ctx, const options *o, int hosts) {
    if (!port.one_process && o->ranks_per_node <= 0 && hosts && ctx->topology.nodes > hosts &&
        machine_setting("MPIR_CVAR_NOLOCAL") < 1)
        context_warn(ctx,
                     "the MPI sees %d nodes on %d host%s, so ranks of one host may talk through "
                     "the network, and count as off-node; launch them in blocks, and reorder them "
                     "with --placement",
                     ctx->topology.nodes, hosts, plural(hosts));
}

void describe_command_words(value *object, const options *o) {
    value *words = put_list(object, "command");
    for (int i = 0; i < o->argc; i++)
        put_text(words, NULL, i ? o->argv[i] : "firn");
}

static value *describe_command(output *out, const options *o) {
    value *run = put_object(out->root, "run");
    describe_command_words(run, o);
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    put_text(run, "version", FIRN_VERSION);
    put_text(run, "started", started);
    output_line(out, "", "firn %s %s", FIRN_VERSION, o->command->name);
    return run;
}

value *describe_prediction(output *out, const options *o, int ranks, int nodes) {
    value *run = describe_command(out, o);
    put_integer(run, "ranks", ranks);
    put_integer(run, "nodes", nodes);
    put_bool(run, "simulated", false);
    put_bool(run, "predicted", true);
    put_integer(run, "seed", o->seed);
    return run;
}

/* An exported run.sh names the network's description. Only process 0 has the output. */
static void describe_simulated_network(output *out, context *ctx, const context *whole) {
    const char *description = getenv("FIRN_NETWORK");
    int ranks_per_node = 0;
    for (int rank = 0; rank < whole->ranks; rank++)
        ranks_per_node += whole->topology.node_of[rank] == 0;
    network n;
    fabric f;
    if (description && !network_read(ctx, description, &n) && !fabric_open(ctx, &n, 1, &f))
        output_network(out, &f, whole->topology.nodes, ranks_per_node);
}

value *describe_run(output *out, const options *o, const context *whole, context *ctx,
                    const rank_place *places) {
    value *run = describe_command(out, o);
    if (!run)
        return NULL;
    char hosts[300] = "", binding[300] = "";
    put_text(run, "mpi", mpi_name().text);
    put_text(run, "compiler", __VERSION__);
    put_integer(run, "ranks", whole->ranks);
    put_integer(run, "nodes", whole->topology.nodes);
    put_integer(run, "threads", ctx->resources.threads);
    put_bool(run, "oversubscribed", ctx->topology.oversubscribed);
    put_bool(run, "simulated", port.simulator);
    put_integer(run, "seed", o->seed);
    int host_count = list_hosts(put_list(run, "hosts"), ctx, places, hosts, sizeof hosts);
    warn_of_split_hosts(ctx, o, host_count);
    value *layout = whole->topology.nodes > 1 ? put_list(run, "rank_nodes") : NULL;
    for (int rank = 0; layout && rank < whole->ranks; rank++)
        put_integer(layout, NULL, whole->topology.node_of[rank]);

    value *cpus = put_list(run, "binding");
    bool alike = true;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        put_text(cpus, NULL, places[rank].cpus);
        alike &= !strcmp(places[rank].cpus, places[0].cpus);
        if (rank <= LISTED_RANKS)
            text_append(binding, sizeof binding, "%s%s", rank ? " | " : "",
                        rank < LISTED_RANKS ? places[rank].cpus : "...");
    }
    /* A simulator's own environment says nothing of the MPI that it models. */
    if (!port.one_process)
        describe_environment(run);
    output_line(out, "run", "%s, %d rank%s on %d node%s, %d thread%s a rank, seed %lld%s",
                mpi_name().text, whole->ranks, plural(whole->ranks), whole->topology.nodes,
                plural(whole->topology.nodes), ctx->resources.threads,
                plural(ctx->resources.threads), (long long)o->seed,
                ctx->topology.oversubscribed ? ", more ranks than cores" : "");
    if (!port.one_process)
        output_line(out, host_count > 1 ? "hosts" : "host", "%s; %s %s", hosts,
                    alike ? "every rank may use cores" : "cores by rank:",
                    alike ? places[0].cpus : binding);
    if (port.simulator)
        describe_simulated_network(out, ctx, whole);
    return run;
}

void describe_devices(output *out, value *run, context *ctx, const rank_place *places,
                      const devices *d) {
    if (!run || !d->gpu)
        return;
    put_bool(run, "cuda_aware", d->mpi_aware);
    put_bool(run, "gpu_shared", d->any_shared);
    if (d->mps_unknown)
        put_null(run, "mps");
    else
        put_bool(run, "mps", d->all_mps);
    value *gpus = put_list(run, "gpus");
    char map[300] = "";
    for (const rank_place *p = places; p < places + ctx->ranks; p++) {
        value *entry = put_object(gpus, NULL);
        put_integer(entry, "rank", p->rank);
        put_text(entry, "host", p->host);
        put_integer(entry, "device", p->gpu.device);
        put_text(entry, "name", p->gpu.name);
        put_text(entry, "bus_id", p->gpu.bus_id);
        put_bool(entry, "shared", p->sharers > 1);
        if (p - places < LISTED_RANKS)
            text_append(map, sizeof map, " %d", p->gpu.device);
    }
    output_line(out, "gpu", "%s; device by rank:%s%s; the MPI is %sCUDA-aware%s",
                places[0].gpu.name, map, ctx->ranks > LISTED_RANKS ? " ..." : "",
                d->mpi_aware ? "" : "not ", d->overridden ? " (by --cuda-aware)" : "");
    if (d->any_shared)
        output_line(out, " ",
                    "ranks share a card, %s; the times say nothing of a link between GPUs",
                    d->mps_unknown ? "and take turns on it unless MPS is on"
                    : d->all_mps   ? "under MPS"
                                   : "without MPS, and so take turns on it");
}
