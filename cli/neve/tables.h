/* NEVE's two tables, from each rank's own mean time. docs/neve.md has the formulas. */
#pragma once

#include "measure/result.h"

typedef struct neve_table {
    context *ctx; /* of the ranks that are sampled */
    bool bandwidth;
    bool clique, collective;
    int64_t pairs;    /* directed, of the whole graph */
    int64_t messages; /* NEVE's g */
} neve_table;

/* `variant` is what follows the title in brackets, or NULL. */
void neve_table_begin(const neve_table *t, const char *variant);

/* A sweep's sink; `table` is a neve_table. */
void neve_table_add(void *table, const result *row);
