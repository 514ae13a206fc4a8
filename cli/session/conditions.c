/* Each fact goes into the tree for JSON and CSV, and into a sentence for the table. */
#include "cli/session/conditions.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/collective.h"
#include "base/error.h"
#include "base/machine.h"

enum { LISTED_RANKS = 16 };

/* The first line of the library's own account, as in "MPICH 4.0.2" or "Open MPI v4.1.4". */
short_text mpi_name(void) {
#if SIMULATED
    return (short_text){FIRN_SIMULATOR};
#else
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "", *rest = NULL;
    int length = 0;
    short_text name = {""};
    CHECKED(MPI_Get_library_version(version, &length));
    version[strcspn(version, ",\n")] = '\0';
    for (const char *word = strtok_r(version, " \t:", &rest); word;
         word = strtok_r(NULL, " \t:", &rest))
        if (!text_equals(word, strlen(word), "version"))
            text_append(name.text, sizeof name.text, "%s%s", name.text[0] ? " " : "",
                        word + (word[0] == 'v' && isdigit((unsigned char)word[1])));
    return name;
#endif
}

rank_place *gather_places(context *ctx, const devices *d) {
    rank_place mine, *places = NEW(ctx, rank_place, ctx->rank ? 0 : ctx->ranks);
    memset(&mine, 0, sizeof mine);
    mine.rank = ctx->launch_rank[ctx->rank];
    memcpy(mine.host, ctx->host, sizeof mine.host);
    cpu_mask cpus = machine_allowed_cpus();
    cpu_mask_describe(&cpus, mine.cpus, sizeof mine.cpus);
    if (d && d->gpu) {
        mine.gpu = *gpu_describe(d->gpu);
        mine.sharers = d->sharers;
    }
    if (!agree(ctx))
        gather(ctx, &mine, sizeof mine, places, 0);
    return places;
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static int list_hosts(value *hosts, const context *ctx, const rank_place *places, char *text,
                      size_t capacity) {
    int count = 0;
    for (int rank = 0; hosts && rank < ctx->ranks; rank++) {
        const value *known = hosts->first;
        while (known && strcmp(known->text, places[rank].host) != 0)
            known = known->next;
        if (known)
            continue;
        put_text(hosts, NULL, places[rank].host);
        if (++count <= 4)
            text_append(text, capacity, "%s%s", count > 1 ? ", " : "",
                        count < 4 ? places[rank].host : "...");
    }
    return count;
}

value *describe_run(session *s, const context *ctx, const rank_place *places) {
    const options *o = s->options;
    value *run = put_object(s->output.root, "run"), *words = put_list(run, "command");
    if (!run)
        return NULL;
    for (int i = 0; i < o->argc; i++)
        put_text(words, NULL, i ? o->argv[i] : "firn");
    char started[32], hosts[300] = "", binding[300] = "";
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &(struct tm){0}));
    put_text(run, "version", FIRN_VERSION);
    put_text(run, "started", started);
    put_text(run, "mpi", mpi_name().text);
    put_text(run, "compiler", __VERSION__);
    put_integer(run, "ranks", s->ctx->ranks);
    put_integer(run, "nodes", s->ctx->nodes);
    put_integer(run, "threads", ctx->threads);
    put_bool(run, "oversubscribed", ctx->oversubscribed);
    put_bool(run, "simulated", SIMULATED);
    put_integer(run, "seed", o->seed);
    int host_count = list_hosts(put_list(run, "hosts"), ctx, places, hosts, sizeof hosts);

    value *cpus = put_list(run, "binding");
    bool alike = true;
    for (int rank = 0; rank < ctx->ranks; rank++) {
        put_text(cpus, NULL, places[rank].cpus);
        alike &= !strcmp(places[rank].cpus, places[0].cpus);
        if (rank <= LISTED_RANKS)
            text_append(binding, sizeof binding, "%s%s", rank ? " | " : "",
                        rank < LISTED_RANKS ? places[rank].cpus : "...");
    }
    output_line(&s->output, "", "firn %s %s", FIRN_VERSION, o->command->name);
    output_line(&s->output, "run", "%s, %d rank%s on %d node%s, %d thread%s a rank, seed %lld%s",
                mpi_name().text, s->ctx->ranks, plural(s->ctx->ranks), s->ctx->nodes,
                plural(s->ctx->nodes), ctx->threads, plural(ctx->threads), (long long)o->seed,
                ctx->oversubscribed ? ", more ranks than cores" : "");
    if (!SIMULATED)
        output_line(&s->output, host_count > 1 ? "hosts" : "host", "%s; %s %s", hosts,
                    alike ? "every rank may use cores" : "cores by rank:",
                    alike ? places[0].cpus : binding);
    return run;
}

void describe_devices(session *s, value *run, const context *ctx, const rank_place *places,
                      const devices *d) {
    if (!run || !d->gpu)
        return;
    put_bool(run, "cuda_aware", d->mpi_aware);
    put_bool(run, "gpu_shared", d->any_shared);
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
    output_line(&s->output, "gpu", "%s; device by rank:%s%s; the MPI is %sCUDA-aware%s",
                places[0].gpu.name, map, ctx->ranks > LISTED_RANKS ? " ..." : "",
                d->mpi_aware ? "" : "not ", d->overridden ? " (by --cuda-aware)" : "");
    if (d->any_shared)
        output_line(&s->output, " ",
                    "ranks share a card, %s; the times say nothing of a link between GPUs",
                    d->all_mps ? "under MPS" : "without MPS, and so take turns on it");
}
