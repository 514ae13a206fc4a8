/* One self-contained page from the results of one or more runs. Nothing here needs MPI. */
#pragma once

#include <stdio.h>

#include "report/pool.h"

/* Running out of memory is noted in the context. */
void html_write_page(context *ctx, FILE *out, const saved_runs *runs);
/* The same, for runs that are pooled already. */
void html_write_pool(context *ctx, FILE *out, const pool *p);
