/* The files hold only the job's nodes, and the switches that routes between those can reach. */
#include "traffic/export/sst_wiring.h"

#include <string.h>

enum { MOST_TABLE_ENTRIES = 1 << 24, MOST_SST_PORTS = UINT16_MAX };

/* SST/macro's name for this wiring between groups, or NULL if it has no such wiring. */
static const char *group_wiring(const network *n) {
    if (n->groups > 1 && n->global == n->groups - 1)
        return "alltoall";
    return n->global % 2 == 0 && n->routers * n->global / 2 < n->groups ? "circulant" : NULL;
}

static bool is_built_in(const fabric *f) {
    const network *n = &f->network;
    if (n->kind == NETWORK_DRAGONFLY)
        return n->routing != ROUTING_STATIC && group_wiring(n);
    if (n->kind == NETWORK_FAT_TREE)
        return n->routing != ROUTING_STATIC && n->levels == 3 && n->taper == 1 && n->nics == 1 &&
               n->pods > 1;
    return n->kind == NETWORK_TORUS && f->switches > 1;
}

/* Tables can be better even where SST/macro has the shape built in. A built-in shape is simulated
 * whole, however little of it the job takes. And the built-in fat tree deals a switch's packets to
 * its ports in turn, so flows that arrive in step each stay on one port instead of being spread.
 * That tree is used only where tables would be too large. */
bool sst_needs_tables(const export_job *job) {
    const fabric *f = &job->fabric;
    const network *n = &f->network;
    double nodes = placement_nodes(job->placement);
    if (!is_built_in(f))
        return true;
    return n->kind != NETWORK_TORUS && !export_has_detours(n) &&
           nodes * f->switches <= MOST_TABLE_ENTRIES &&
           (n->kind == NETWORK_FAT_TREE || f->nodes > 4 * nodes);
}

/* A dragonfly's paths form cycles, which could deadlock. So a packet moves to the next virtual
 * channel at each switch of its path, of which there are up to 4. */
int sst_virtual_channels(const export_job *job) {
    const network *n = &job->fabric.network;
    if (n->kind == NETWORK_DRAGONFLY)
        return sst_needs_tables(job) ? 4 : export_has_detours(n) ? 6 : 2;
    return n->kind == NETWORK_TORUS && !sst_needs_tables(job) ? 2 : 1;
}

/* The switches in use. */
typedef struct reached {
    int count, *switches;
    bool *has;
} reached;

static void reach_switch(reached *r, int at) {
    if (!r->has[at])
        r->switches[r->count++] = at;
    r->has[at] = true;
}

/* Stops early if the tables would be too large. */
static reached reach_switches(const export_job *job) {
    const fabric *f = &job->fabric;
    int nodes = placement_nodes(job->placement), ports[MOST_SWITCH_PORTS];
    reached r = {0, NEW(job->ctx, int, f->switches), NEW(job->ctx, bool, f->switches)};
    for (int node = 0; r.switches && r.has && node < nodes; node++)
        reach_switch(&r, node / f->nodes_per_switch);
    for (int i = 0; i < r.count && (double)r.count * nodes <= MOST_TABLE_ENTRIES; i++)
        for (int node = 0; node < nodes; node++)
            for (int k = fabric_next_ports(f, r.switches[i], node, ports); k--;)
                reach_switch(&r, fabric_port_at(f, r.switches[i], ports[k]).peer);
    return r;
}

static void reached_free(reached *r) {
    alloc_free(r->switches);
    alloc_free(r->has);
}

void sst_check_wiring(const export_job *job) {
    const network *n = &job->fabric.network;
    int nodes = placement_nodes(job->placement);
    if (export_has_detours(n) && !is_built_in(&job->fabric))
        context_fail(
            job->ctx, STATUS_USAGE,
            "SST/macro has routing=%s only on its own dragonflies, such as one with global=%d, "
            "a link from every router to each other group; change that, or add routing=minimal",
            n->routing == ROUTING_VALIANT ? "valiant" : "adaptive", n->groups - 1);
    if (job->fabric.nodes_per_switch > MOST_SST_PORTS - MOST_SWITCH_PORTS &&
        nodes > MOST_SST_PORTS - MOST_SWITCH_PORTS)
        context_fail(job->ctx, STATUS_USAGE, "a switch of SST/macro has up to %s nodes, not %s",
                     text_count(MOST_SST_PORTS - MOST_SWITCH_PORTS).text, text_count(nodes).text);
    if (n->kind == NETWORK_FAT_TREE && !sst_needs_tables(job))
        context_warn(job->ctx,
                     "routing tables for %s nodes would be too large, so this uses SST/macro's own "
                     "fat tree, "
                     "which spreads long messages less evenly",
                     text_count(nodes).text);
    if (job->ctx->failure.status || !sst_needs_tables(job))
        return;
    reached r = reach_switches(job);
    if ((double)r.count * nodes > MOST_TABLE_ENTRIES)
        context_fail(job->ctx, STATUS_USAGE,
                     "SST/macro needs routing tables for this network, and for %s nodes they would "
                     "pass %s entries; use fewer nodes, or 'firn predict'",
                     text_count(nodes).text, text_count(MOST_TABLE_ENTRIES).text);
    reached_free(&r);
}

static void write_torus(FILE *out, const network *n) {
    fputs("switch.router.name = torus_minimal\ntopology {\n  name = torus\n  geometry = ", out);
    /* SST/macro crashes on a side of length 1. Leaving such a side out changes no router's
     * number. */
    for (int d = 0, written = 0; d < n->sides.dimensions; d++)
        if (n->sides.length[d] > 1)
            fprintf(out, "%c%d", written++ ? ',' : '[', n->sides.length[d]);
    fprintf(out, "]\n  concentration = %d\n}\n", n->nodes);
}

static void write_dragonfly(FILE *out, const network *n) {
    const char *router = !export_has_detours(n)          ? "minimal"
                         : n->routing == ROUTING_VALIANT ? "valiant"
                                                         : "ugal";
    fprintf(out,
            "switch.router.name = dragonfly_%s\nswitch.router.seed = 1\ntopology {\n  name = "
            "dragonfly\n"
            "  geometry = [%d,%d]\n  h = %d\n  inter_group = %s\n  concentration = %d\n}\n",
            router, n->routers, n->groups, n->global, group_wiring(n), n->nodes);
}

static void write_fat_tree(FILE *out, const tree_level *t) {
    fprintf(out,
            "switch.router.name = fat_tree\ntopology {\n  name = fat_tree\n  concentration = %d\n"
            "  leaf_switches_per_subtree = %d\n  agg_switches_per_subtree = %d\n"
            "  up_ports_per_leaf_switch = %d\n  down_ports_per_agg_switch = %d\n"
            "  up_ports_per_agg_switch = %d\n  num_agg_subtrees = %d\n  num_core_switches = %d\n"
            "  down_ports_per_core_switch = %d\n}\n",
            t[0].children, t[1].children, t[1].width, t[0].up, t[1].children, t[1].up,
            t[2].children, t[2].width, t[2].children);
}

void sst_write_topology(FILE *out, const export_job *job) {
    const network *n = &job->fabric.network;
    fprintf(out, "# A %s.\n", fabric_describe(&job->fabric).text);
    if (sst_needs_tables(job))
        fprintf(out,
                "switch.router.name = table\nswitch.router.increment_vcs = "
                "%s\nswitch.router.num_vcs = %d\n"
                "topology {\n  name = file\n  filename = " SST_CABLES
                "\n  routing_tables = " SST_ROUTES "\n}\n",
                sst_virtual_channels(job) > 1 ? "true" : "false", sst_virtual_channels(job));
    else if (n->kind == NETWORK_TORUS)
        write_torus(out, n);
    else if (n->kind == NETWORK_DRAGONFLY)
        write_dragonfly(out, n);
    else
        write_fat_tree(out, job->fabric.tree);
}

/* SST/macro numbers nodes and switches in the order of their names. */
#define NODE_NAME "\"n%08d\""
#define SWITCH_NAME "\"s%09d\""

/* SST/macro needs a switch's ports numbered without gaps, with those to other switches first. */
typedef struct switch_ports {
    int used;                      /* ports to other switches; the nodes' come next */
    int number[MOST_SWITCH_PORTS]; /* SST/macro's for each fabric port, or -1 */
} switch_ports;

static void number_ports(const fabric *f, const reached *r, int at, switch_ports *ports) {
    ports->used = 0;
    for (int k = 0; k < fabric_ports(f, at); k++) {
        int far = fabric_port_at(f, at, k).peer;
        ports->number[k] = far >= 0 && r->has[far] ? ports->used++ : -1;
    }
}

/* Walks through the destinations of one switch. Whenever a destination has several ports, and they
 * differ from the last such set, they become a new numbered set. */
typedef struct port_walk {
    int count, next[MOST_SWITCH_PORTS];
    int sets, set_count, set[MOST_SWITCH_PORTS];
} port_walk;

static bool walk_finds_new_set(port_walk *w, const fabric *f, int at, int node) {
    w->count = fabric_next_ports(f, at, node, w->next);
    size_t bytes = (size_t)w->count * sizeof *w->next;
    if (w->count < 2 || (w->count == w->set_count && !memcmp(w->next, w->set, bytes)))
        return false;
    memcpy(w->set, w->next, bytes);
    w->set_count = w->count;
    w->sets++;
    return true;
}

/* SST/macro deals a node's packets to the ports of a port channel in turn. Each set of ports gets
 * one channel for each starting port, so that short messages do not all take the first. */
#define CHANNEL_NAME "\"%d+%d\""

static void write_channels(FILE *out, const export_job *job, int at, const switch_ports *ports) {
    port_walk w = {0};
    for (int node = 0; node < placement_nodes(job->placement); node++) {
        if (!walk_finds_new_set(&w, &job->fabric, at, node))
            continue;
        for (int first = 0; first < w.count; first++) {
            fprintf(out, "%s" CHANNEL_NAME ": {\"ports\": ", first || w.sets > 1 ? ", " : "",
                    w.sets, first);
            for (int k = 0; k < w.count; k++)
                fprintf(out, "%c%d", k ? ',' : '[', ports->number[w.set[(first + k) % w.count]]);
            fputs("]}", out);
        }
    }
}

static void write_switch(FILE *out, const export_job *job, const reached *r, int at) {
    const fabric *f = &job->fabric;
    switch_ports ports, far;
    number_ports(f, r, at, &ports);
    fprintf(out, SWITCH_NAME ": {\"outports\": {", at);
    for (int k = 0; k < fabric_ports(f, at); k++) {
        if (ports.number[k] < 0)
            continue;
        fabric_port cable = fabric_port_at(f, at, k);
        number_ports(f, r, cable.peer, &far);
        fprintf(out, "%s\n  \"%d\": {\"destination\": " SWITCH_NAME ", \"inport\": %d}",
                ports.number[k] ? "," : "", ports.number[k], cable.peer,
                far.number[cable.peer_port]);
    }
    int64_t first = (int64_t)at * f->nodes_per_switch;
    for (int k = 0; k < f->nodes_per_switch && first + k < placement_nodes(job->placement); k++)
        fprintf(out, "%s\n  \"%d\": {\"destination\": " NODE_NAME ", \"inport\": 0}",
                ports.used + k ? "," : "", ports.used + k, (int)first + k);
    fputs("},\n  \"port_channels\": {", out);
    write_channels(out, job, at, &ports);
    fputs("}}", out);
}

void sst_write_cables(FILE *out, const export_job *job) {
    reached r = reach_switches(job);
    fputs("{\"avg_num_hops\": 0,\n\"switches\": {", out);
    for (int i = 0; i < r.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_switch(out, job, &r, r.switches[i]);
    }
    fputs("},\n\"nodes\": {", out);
    for (int node = 0; node < placement_nodes(job->placement); node++)
        fprintf(out, "%s\n" NODE_NAME ": {}", node ? "," : "", node);
    fputs("}}\n", out);
    reached_free(&r);
}

static void write_table(FILE *out, const export_job *job, const reached *r, int at) {
    const fabric *f = &job->fabric;
    switch_ports ports;
    number_ports(f, r, at, &ports);
    fprintf(out, SWITCH_NAME ": {\"routes\": {", at);
    port_walk w = {0};
    for (int node = 0; node < placement_nodes(job->placement); node++) {
        walk_finds_new_set(&w, f, at, node);
        fprintf(out, "%s" NODE_NAME ": ", node ? ", " : "", node);
        if (w.count > 1)
            fprintf(out, CHANNEL_NAME, w.sets, (node + at) % w.count);
        else
            fprintf(out, "%d",
                    w.count ? ports.number[w.next[0]] : ports.used + node % f->nodes_per_switch);
    }
    fputs("}}", out);
}

void sst_write_routes(FILE *out, const export_job *job) {
    reached r = reach_switches(job);
    fputs("{\"switches\": {", out);
    for (int i = 0; i < r.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_table(out, job, &r, r.switches[i]);
    }
    fputs("}}\n", out);
    reached_free(&r);
}
