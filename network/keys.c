/* Every key, with its default. */
#include "network/keys.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#define FIELD(name) offsetof(network, name)

enum {
    CROSSBAR = 1 << NETWORK_SWITCH,
    TREE = 1 << NETWORK_FAT_TREE,
    DRAGONFLY = 1 << NETWORK_DRAGONFLY,
    TORUS = 1 << NETWORK_TORUS
};

static const network_key table[] = {
    {"name", &words_quantity, FIELD(name), .file_only = true},
    {"source", &words_quantity, FIELD(source), .file_only = true},
    {"radix", &count_quantity, FIELD(radix), NULL, TREE},
    {"levels", &count_quantity, FIELD(levels), NULL, TREE},
    {"taper", &ratio_quantity, FIELD(taper), "1", TREE},
    {"pods", &count_quantity, FIELD(pods), NULL, TREE},
    {"groups", &count_quantity, FIELD(groups), NULL, DRAGONFLY},
    {"routers", &count_quantity, FIELD(routers), NULL, DRAGONFLY},
    {"sides", &sides_quantity, FIELD(sides), NULL, TORUS},
    {"nodes", &count_quantity, FIELD(nodes), NULL, CROSSBAR | DRAGONFLY | TORUS},
    {"global", &count_quantity, FIELD(global), NULL, DRAGONFLY},
    {"routing", &routing_quantity, FIELD(routing), "minimal", TREE | DRAGONFLY},
    {"nics", &count_quantity, FIELD(nics), "1"},
    {"bandwidth", &rate_quantity, FIELD(bandwidth[LINK_NODE]), "12.5GB/s"},
    {"nic-bandwidth", &rate_quantity, FIELD(bandwidth[LINK_NODE]), .follows = "bandwidth"},
    {"local-bandwidth", &rate_quantity, FIELD(bandwidth[LINK_LOCAL]), NULL,
     TREE | DRAGONFLY | TORUS, "bandwidth"},
    {"global-bandwidth", &rate_quantity, FIELD(bandwidth[LINK_GLOBAL]), NULL, TREE | DRAGONFLY,
     "bandwidth"},
    {"latency", &time_quantity, FIELD(latency[LINK_NODE]), "100ns"},
    {"nic-latency", &time_quantity, FIELD(latency[LINK_NODE]), .follows = "latency"},
    {"local-latency", &time_quantity, FIELD(latency[LINK_LOCAL]), NULL, TREE | DRAGONFLY | TORUS,
     "latency"},
    {"global-latency", &time_quantity, FIELD(latency[LINK_GLOBAL]), NULL, TREE | DRAGONFLY,
     "latency"},
    {"header", &bytes_quantity, FIELD(header_bytes), "0"},
    {"two-way-loss", &percent_quantity, FIELD(two_way_loss), "0%"},
    {"overhead", &time_quantity, FIELD(overhead[BETWEEN_NODES]), "200ns"},
    {"node-overhead", &time_quantity, FIELD(overhead[WITHIN_NODE]), .follows = "overhead"},
    {"shared-overhead", &time_quantity, FIELD(shared_overhead), .follows = "overhead"},
    {"put-overhead", &time_quantity, FIELD(put_overhead), .follows = "node-overhead"},
    {"eager-limit", &limit_quantity, FIELD(eager_limit[BETWEEN_NODES]), "none"},
    {"node-eager-limit", &limit_quantity, FIELD(eager_limit[WITHIN_NODE]),
     .follows = "eager-limit"},
    {"node-bandwidth", &rate_quantity, FIELD(node_bandwidth), "50GB/s"},
    {"node-latency", &time_quantity, FIELD(node_latency), "100ns"},
    {"node-handshake", &time_quantity, FIELD(node_handshake), "0ns"},
    {"vertex-overhead", &time_quantity, FIELD(vertex_overhead), "0ns"},
    {"copy-bandwidth", &curve_quantity, FIELD(copy_bandwidth), "none"},
    {"mpi-copy-bandwidth", &curve_quantity, FIELD(mpi_copy_bandwidth), .follows = "copy-bandwidth"},
    {"put-copy-bandwidth", &curve_quantity, FIELD(put_copy_bandwidth), .follows = "copy-bandwidth"},
    {"shared-copy-bandwidth", &curve_quantity, FIELD(shared_copy_bandwidth),
     .follows = "copy-bandwidth"},
    {"sender-share", &percent_quantity, FIELD(sender_share), "0%"},
    {"error", &percent_quantity, FIELD(error)},
    {"worst-error", &percent_quantity, FIELD(worst_error)},
};

const network_key *network_key_at(size_t index) {
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

const network_key *network_key_named(const char *name) {
    for (const network_key *key = table; key < table + COUNT_OF(table); key++) {
        size_t i = 0;
        while (name[i] && key->name[i] == (name[i] == '_' ? '-' : tolower((unsigned char)name[i])))
            i++;
        if (!name[i] && !key->name[i])
            return key;
    }
    return NULL;
}

bool network_has_key(const network *n, const network_key *key) {
    return !key->kinds || key->kinds >> n->kind & 1;
}

/* Copies a key's new value to those that default to it, directly or through others. One pass is
 * enough, since each comes later in the table than the key that it defaults to. */
static void pass_on(network *n, const network_key *key) {
    bool changed[COUNT_OF(table)] = {false};
    changed[key - table] = true;
    for (const network_key *other = key + 1; other < table + COUNT_OF(table); other++) {
        const network_key *leader = other->follows ? network_key_named(other->follows) : NULL;
        if ((changed[other - table] = leader && changed[leader - table]))
            memmove((char *)n + other->offset, (char *)n + leader->offset, key->quantity->bytes);
    }
}

bool network_key_set(network *n, const network_key *key, const char *text) {
    char *field = (char *)n + key->offset;
    if (!key->quantity->read(text, field))
        return false;
    pass_on(n, key);
    return true;
}

quantity_text network_key_text(const network *n, const network_key *key) {
    quantity_text out = {""};
    key->quantity->write((const char *)n + key->offset, &out);
    return out;
}

bool network_key_is_needed(const network *n, const network_key *key) {
    network plain = network_of_kind(n->kind);
    quantity_text implied = key->follows ? network_key_text(n, network_key_named(key->follows))
                                         : network_key_text(&plain, key);
    return network_has_key(n, key) && strcmp(network_key_text(n, key).text, implied.text) != 0;
}

const char *network_kind_name(network_kind kind) {
    static const char *const names[] = {[NETWORK_SWITCH] = "switch",
                                        [NETWORK_FAT_TREE] = "fat-tree",
                                        [NETWORK_DRAGONFLY] = "dragonfly",
                                        [NETWORK_TORUS] = "torus"};
    return names[kind];
}

network network_of_kind(network_kind kind) {
    network n = {kind, .error = -1, .worst_error = -1};
    for (const network_key *key = table; key < table + COUNT_OF(table); key++)
        if (key->otherwise)
            network_key_set(&n, key, key->otherwise);
    return n;
}
