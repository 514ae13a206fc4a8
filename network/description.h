/* A network to and from text: one line, a preset, or a file. Local; a failure is noted in the
 * context, and its status returned. */
#pragma once

#include "comm/context.h"
#include "network/keys.h"

enum { NETWORK_FILE_VERSION = 1 };

/* Reads the value of --network. */
int network_read(context *ctx, const char *text, network *n);

/* Sets one key, and with it the keys that default to it. */
int network_set(context *ctx, network *n, const char *key, const char *text);

/* Warns if setting `key` would overwrite explicit values of the keys that default to it. Call it
 * before `option` sets the key. */
void network_warn_if_replaced(context *ctx, const network *n, const network_key *key,
                              const char *option);

/* Writes a .network file. */
void network_write(FILE *out, const network *n);

typedef struct network_line {
    char text[4096];
} network_line;

/* The shortest one-line description that reads back as this network, apart from its name and
 * source. */
network_line network_to_line(const network *n);
