/* The keys of a description. One table drives the one-line form, the file, sweeps and results. */
#pragma once

#include "network/quantities.h"

typedef struct network_key {
    const char *name;
    const quantity *quantity;
    size_t offset;
    const char *otherwise; /* the default as it would be typed, or NULL */
    unsigned kinds;        /* a bit for each network_kind that has it; 0 for all */
    /* The key that this one defaults to, such as `bandwidth` for `global-bandwidth`. Setting that
     * key sets this one too. */
    const char *follows;
    bool file_only; /* free text, which may hold commas */
} network_key;

/* NULL past the last. A key comes before those that default to it. */
const network_key *network_key_at(size_t index);
/* Ignores case, and takes _ for -. NULL if there is none. */
const network_key *network_key_named(const char *name);

bool network_has_key(const network *n, const network_key *key);

/* False if the text is not what the key's quantity expects. */
bool network_key_set(network *n, const network_key *key, const char *text);
quantity_text network_key_text(const network *n, const network_key *key);

/* Whether a description must name the key, since it would otherwise have another value. */
bool network_key_is_needed(const network *n, const network_key *key);

const char *network_kind_name(network_kind kind);

/* Every key at its default. */
network network_of_kind(network_kind kind);
