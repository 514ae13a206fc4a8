/* Sizes each topology, and writes what the run scripts share. */
#include <math.h>

#include "traffic/export/export.h"

static int groups_of(int count, int size) {
    return (count + size - 1) / size;
}

static int root_above(int count, int degree) {
    int root = 1;
    while (pow(root, degree) < count)
        root++;
    return root;
}

network_shape network_shape_for(topology_kind kind, int nodes) {
    /* A balanced dragonfly has twice as many routers in a group as nodes on a router; SimGrid needs
     * no more groups than that. */
    int first = GREATER(root_above(kind == TOPOLOGY_DRAGONFLY ? groups_of(nodes, 4) : nodes, 3),
                        kind == TOPOLOGY_DRAGONFLY ? 1 : 2);
    int second = kind == TOPOLOGY_DRAGONFLY  ? 2 * first
                 : kind == TOPOLOGY_FAT_TREE ? first
                                             : GREATER(root_above(groups_of(nodes, first), 2), 2);
    return (network_shape){kind, {first, second, GREATER(groups_of(nodes, first * second), 2)}};
}

void topology_describe(const network_shape *t, char *text, size_t capacity) {
    snprintf(text, capacity,
             t->kind == TOPOLOGY_DRAGONFLY
                 ? "dragonfly: %d groups of %d routers, with %d nodes on each"
             : t->kind == TOPOLOGY_FAT_TREE
                 ? "fat tree of three levels: %d pods of %d leaves, with %d nodes on each"
                 : "torus: %d x %d x %d nodes",
             t->sizes[2], t->sizes[1], t->sizes[0]);
}

static void write_shell_word(FILE *out, const char *text) {
    fputc('\'', out);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\'", out);
        fputc(*text, out);
    }
    fputc('\'', out);
}

void export_write_preamble(FILE *out, const export_job *job, const char *variable) {
    fputs("set -eu\nfirn=", out);
    write_shell_word(out, job->program);
    fprintf(out,
            "\nfirn=${%s:-$firn}\n"
            "case $firn in /*) ;; *) firn=$PWD/$firn ;; esac\n"
            "cd -- \"$(dirname -- \"$0\")\"\n"
            "options=$#\n"
            "case ${1:--} in\n"
            "-*) set -- %s \"$@\" ;;\n"
            "*) mode=$1 && shift && set -- \"$mode\" " EXPORTED_PATTERN " \"$@\" ;;\n"
            "esac\n",
            variable, job->arguments);
}
