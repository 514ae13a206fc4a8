/* `map`: finds a placement, or scores a given one, and writes it for the launchers. */
#include "base/text.h"
#include "cli/session/modelling.h"
#include "cli/session/output_files.h"
#include "comm/collective.h"
#include "traffic/placement/placement.h"

static const column placement_columns[] = {
    {"placement", "placement", UNIT_TEXT, 9},
    {"off_node_bytes", "off-node bytes", UNIT_BYTES, 14},
    {"off_node_share", "of all", UNIT_PERCENT, 6},
    {"busiest_node_bytes", "busiest node", UNIT_BYTES, 12},
    {NULL},
};

/* Without --ranks-per-node, a job that spans hosts models its own nodes. */
static int node_size(session *s, int ranks) {
    context *ctx = s->ctx;
    if (s->options->ranks_per_node > 0)
        return (int)s->options->ranks_per_node;
    if (ranks != ctx->ranks || ctx->topology.nodes == 1)
        context_fail(ctx, STATUS_USAGE, "'map' needs --ranks-per-node N");
    return ctx->failure.status ? 1 : placement_seating(ctx).per_node;
}

static int64_t add_row(session *s, const char *name, const placement *p, const affinity *a) {
    int64_t total = 0, busiest = 0, of_node = 0, off_node = placement_off_node_bytes(s->ctx, p, a);
    for (int place = 0; place < p->ranks; place++) {
        int rank = p->order[place];
        of_node = place % p->per_node ? of_node : 0;
        for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++) {
            total += a->bytes[arc];
            of_node +=
                placement_node(p, a->neighbors[arc]) == place / p->per_node ? 0 : a->bytes[arc];
        }
        busiest = GREATER(busiest, of_node);
    }
    value *row = output_row_begin(&s->output);
    put_text(row, "placement", name);
    put_integer(row, "off_node_bytes", off_node);
    put_real(row, "off_node_share", total ? 2 * (double)off_node / (double)total : 0);
    put_integer(row, "busiest_node_bytes", busiest);
    output_row_end(&s->output);
    return off_node;
}

static void write_files(session *s, const placement *p, const host_list *hosts) {
    const placement_file *formats[] = {&cray_order_file, &slurm_host_file, &open_mpi_rank_file,
                                       &sst_mapping_file};
    value *files = put_list(s->output.root, "files");
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        folder_file f;
        FILE *out = folder_file_open(s->ctx, &f, s->options->write, formats[i]->name);
        if (!out)
            return;
        formats[i]->write(out, p, hosts);
        safe_file_commit(s->ctx, &f.file);
        put_text(files, NULL, f.path);
        output_line(&s->output, i ? " " : "wrote", "%s, for %s", f.path, formats[i]->use);
    }
    if (hosts->count)
        return;
    output_line(&s->output, "note",
                "slurm.hosts calls the nodes node0, node1 and so on; --hosts gives their names");
    output_line(&s->output, " ",
                "openmpi.rankfile counts a scheduler's nodes; outside one, --hosts is needed");
}

static void place(session *s, placement *p, const affinity *a, const host_list *hosts) {
    context *ctx = s->ctx;
    const options *o = s->options;
    output *out = &s->output;
    placement usual;
    if (o->placement)
        placement_read(ctx, p, o->placement);
    else
        placement_improve(ctx, p, a, (uint64_t)o->seed);
    if (placement_open(ctx, &usual, p->ranks, p->per_node) && !ctx->failure.status) {
        output_line(out, "nodes", "%d, of %d ranks each; bytes are those of one round",
                    placement_nodes(p), p->per_node);
        output_list(out, "results", placement_columns, 0);
        int64_t before = add_row(s, "default", &usual, a),
                after = add_row(s, o->placement ? "given" : "found", p, a);
        value *found = put_object(out->root, "placement");
        put_integer(found, "ranks_per_node", p->per_node);
        put_integer(found, "nodes", placement_nodes(p));
        put_integer(found, "off_node_bytes_before", before);
        put_integer(found, "off_node_bytes_after", after);
        value *order = put_list(found, "order");
        for (int i = 0; i < p->ranks; i++)
            put_integer(order, NULL, p->order[i]);
        output_line(out, "", "%s", "");
        if (o->write)
            write_files(s, p, hosts);
        else if (after < before && !o->placement)
            output_line(out, "note", "--write DIR saves this placement");
    }
    placement_free(&usual);
}

static void map_on_first_process(session *s, const input *in) {
    context *ctx = s->ctx;
    const options *o = s->options;
    placement p;
    affinity a = {0};
    host_list hosts = {0};
    if (placement_open(ctx, &p, in->ranks, node_size(s, in->ranks)) && o->hosts)
        host_list_read(ctx, o->hosts, placement_nodes(&p), &hosts);
    if (!ctx->failure.status && o->write)
        output_files_make_folder(ctx, o->write);
#ifndef FIRN_WITH_METIS
    context_warn(ctx, "without METIS (libmetis-dev), map finds poorer placements");
#endif
    if (!ctx->failure.status && affinity_of(ctx, &in->matrix, &a))
        place(s, &p, &a, &hosts);
    for (int rank = 0; !ctx->failure.status && rank < p.ranks; rank++)
        p.order[rank] = placement_node(&p, rank);
    if (!ctx->failure.status)
        describe_process_graph(s, in, p.order);
    alloc_free(hosts.names);
    affinity_free(&a);
    placement_free(&p);
}

static int run_map(session *s) {
    context *ctx = s->ctx;
    input in = {0};
    modelled_size(ctx, s->options);
    node_size(s, ctx->ranks);
    if (s->options->hosts && !s->options->write)
        context_fail(ctx, STATUS_USAGE, "--hosts applies only with --write DIR");
    if (!session_try_outputs(s) && !input_load_traffic(s, &in) &&
        !session_begin_output(s, ctx, NULL)) {
        describe_input(s, &in);
        if (!model_round(s, &in) && ctx->rank == 0)
            map_on_first_process(s, &in);
    }
    session_finish_output(s, ctx);
    input_free(&in);
    return ctx->failure.status;
}

const command map_command = {"map",
                             " INPUT",
                             1,
                             FOR_MODELLING | FOR_MAP,
                             run_map,
                             NULL,
                             "Place ranks on nodes so that fewer bytes leave them",
                             "firn map rgg.pattern --ranks-per-node 64 --write placed"};
