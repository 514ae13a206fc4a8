/* The zone is a crossbar, and a bypassRoute gives a pair of nodes its real route. Control messages
 * between other pairs can then take the crossbar, so a large network needs no route for every
 * pair. */
#include "traffic/export/simgrid_platform.h"

#include "base/radix.h"
#include "base/random.h"

enum { MOST_NODES_FOR_ALL_PAIRS = 256 };

bool simgrid_routes_all_pairs(const export_job *job) {
    return placement_nodes(job->placement) <= MOST_NODES_FOR_ALL_PAIRS;
}

typedef struct node_pairs {
    uint64_t *keys; /* the source in the high 32 bits, the target in the low */
    size_t count;
} node_pairs;

static void add_both_ways(node_pairs *pairs, int a, int b) {
    pairs->keys[pairs->count++] = (uint64_t)a << 32 | (uint64_t)b;
    pairs->keys[pairs->count++] = (uint64_t)b << 32 | (uint64_t)a;
}

/* The pairs of nodes that need a route. Each is listed both ways, since acknowledgements and
 * reductions run backwards. Ranks a power of two apart are added for the barrier of `nbx`. */
static node_pairs list_pairs(const export_job *job) {
    const placement *p = job->placement;
    const traffic_matrix *sent = job->sent;
    int nodes = placement_nodes(p);
    bool all = simgrid_routes_all_pairs(job);
    size_t most =
        all ? (size_t)nodes * (size_t)nodes
            : 2 * (size_t)(sent->count + (int64_t)p->ranks * bits_below((uint64_t)p->ranks));
    node_pairs pairs = {NEW(job->ctx, uint64_t, 2 * most)};
    if (!pairs.keys)
        return pairs;
    for (int a = 0; all && a < nodes; a++)
        for (int b = 0; b < a; b++)
            add_both_ways(&pairs, a, b);
    for (const flow *f = sent->flows; !all && f < sent->flows + sent->count; f++)
        add_both_ways(&pairs, placement_node(p, f->source), placement_node(p, f->target));
    for (int distance = 1; !all && distance < p->ranks; distance *= 2)
        for (int rank = 0; rank < p->ranks; rank++)
            add_both_ways(&pairs, placement_node(p, rank),
                          placement_node(p, (rank + distance) % p->ranks));
    if (pairs.count)
        pairs.count = radix_sort_distinct(pairs.keys, pairs.keys + most, pairs.count);
    return pairs;
}

/* False for two nodes on one switch, which need no bypass. */
static bool find_route(const fabric *f, uint64_t key, route *r) {
    int from = (int)(key >> 32), to = (int)(uint32_t)key;
    if (from / f->nodes_per_switch == to / f->nodes_per_switch)
        return false;
    fabric_route(f, from, to, r);
    return true;
}

void simgrid_check_routes(const export_job *job) {
    const network *n = &job->fabric.network;
    if (export_has_detours(n))
        context_fail(job->ctx, STATUS_USAGE,
                     "SimGrid has one fixed path between two nodes, so it cannot express "
                     "routing=%s; add routing=static, or use --to sst",
                     n->routing == ROUTING_VALIANT ? "valiant" : "adaptive");
    node_pairs pairs = list_pairs(job);
    route r;
    for (size_t i = 0; i < pairs.count && !job->ctx->failure.status; i++)
        for (int k = find_route(&job->fabric, pairs.keys[i], &r) ? r.count : 0; k--;)
            if (r.shares[k] < 1)
                context_fail(job->ctx, STATUS_USAGE,
                             "SimGrid has one fixed path between two nodes, and this dragonfly's "
                             "routing spreads a message over several global links; add "
                             "routing=static, or use --to sst");
    alloc_free(pairs.keys);
}

static void write_link(FILE *out, const fabric *f, int link) {
    fabric_link found = fabric_link_at(f, link);
    fprintf(out, "  <link id=\"l%d\" bandwidth=\"%.9gBps\" latency=\"%.9gs\"/> <!-- %s -->\n", link,
            found.bandwidth, found.latency, fabric_link_name(f, link).text);
}

static void write_node(FILE *out, const export_job *job, int node) {
    const network *n = &job->fabric.network;
    fprintf(out, "  <host id=\"node%d\" speed=\"1Gf\" core=\"%d\"/>\n", node,
            job->placement->per_node);
    write_link(out, &job->fabric, fabric_link_from_node(node));
    write_link(out, &job->fabric, fabric_link_to_node(node));
    fprintf(out, "  <link id=\"within%d\" bandwidth=\"%.9gBps\" latency=\"%.9gs\"/>\n", node,
            n->node_bandwidth, n->node_latency);
    fprintf(out, "  <host_link id=\"node%d\" up=\"l%d\" down=\"l%d\"/>\n", node,
            fabric_link_from_node(node), fabric_link_to_node(node));
}

static void write_switch_links(FILE *out, const export_job *job, const node_pairs *pairs) {
    const fabric *f = &job->fabric;
    bool *used = NEW(job->ctx, bool, f->links);
    route r;
    for (size_t i = 0; used && i < pairs->count; i++)
        for (int k = find_route(f, pairs->keys[i], &r) ? r.count : 0; k--;)
            used[r.links[k]] = true;
    for (int link = 2 * f->nodes; used && link < f->links; link++)
        if (used[link])
            write_link(out, f, link);
    alloc_free(used);
}

static void write_routes(FILE *out, const export_job *job, const node_pairs *pairs) {
    for (int node = 0; node < placement_nodes(job->placement); node++)
        fprintf(out,
                "  <bypassRoute src=\"node%d\" dst=\"node%d\"><link_ctn "
                "id=\"within%d\"/></bypassRoute>\n",
                node, node, node);
    route r;
    for (const uint64_t *key = pairs->keys; key < pairs->keys + pairs->count; key++) {
        if (!find_route(&job->fabric, *key, &r))
            continue;
        fprintf(out, "  <bypassRoute src=\"node%u\" dst=\"node%u\">", (unsigned)(*key >> 32),
                (unsigned)*key);
        for (int k = 0; k < r.count; k++)
            fprintf(out, "<link_ctn id=\"l%d\"/>", r.links[k]);
        fputs("</bypassRoute>\n", out);
    }
}

void simgrid_write_platform(FILE *out, const export_job *job) {
    fprintf(
        out,
        "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
        "<!-- A %s. -->\n<platform version=\"4.1\">\n<zone id=\"network\" routing=\"Cluster\">\n",
        fabric_describe(&job->fabric).text);
    for (int node = 0; node < placement_nodes(job->placement); node++)
        write_node(out, job, node);
    node_pairs pairs = list_pairs(job);
    write_switch_links(out, job, &pairs);
    write_routes(out, job, &pairs);
    alloc_free(pairs.keys);
    fputs("</zone>\n</platform>\n", out);
}
