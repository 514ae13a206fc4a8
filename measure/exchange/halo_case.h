/* The rounds of halo mode: an application's step, through libfirn. */
#pragma once

#include "comm/plan.h"
#include "graph/halo.h"
#include "measure/exchange/experiment.h"
#include "measure/payload.h"

/* What all of an experiment's halos share. The first four are on the host. */
typedef struct halo_vertices {
    ghost_lists lists;
    uint64_t first;     /* the number of the first owned vertex */
    uint32_t *mirrored; /* the owned vertices that others have as ghosts, ascending; NULL for all */
    size_t mirrored_count;
    memory device; /* no GPU unless a case needs these two */
    uint32_t *mirrored_on_device;
    uint64_t *ids_on_device;
} halo_vertices;

/* Collective. `g` may be NULL. Close it in any case. */
int halo_vertices_open(context *ctx, halo_vertices *in, const experiment *e, const traffic *t,
                       gpu *g);

/* Collective, and for the host. Each of the plan's links becomes one run of vertices, of the
 * size that this returns, as a program's packed buffers would. Close it in any case. */
size_t halo_vertices_of_plan(context *ctx, halo_vertices *in, const plan *p);
void halo_vertices_close(halo_vertices *in);

typedef struct halo_case {
    const experiment *experiment;
    const traffic *traffic;
    const halo_vertices *input;
    memory memory;
    size_t size_bytes;

    firn_halo *halo;
    char *owned, *ghosts; /* size_bytes for each vertex */
    uint64_t fill;        /* the number that the payload is keyed by */
    uint64_t renewals;    /* of the ghosts alone, with the numbers that follow it */
    uint64_t reductions;  /* since it was written */
} halo_case;

/* Collective. The caller has set the first five fields, and closes it in any case. */
int halo_case_open(halo_case *c, const engine *e, const memory_kind *kind, const devices *d);
void halo_case_close(halo_case *c);

/* The engine that really carries it; and a figure of its direction, such as "messages". */
const char *halo_case_engine(const halo_case *c);
int64_t halo_case_figure(const halo_case *c, const char *name);

/* Writes new values to send. On a device that is only queued. */
void halo_case_fill(halo_case *c, uint64_t fill);

/* For a reduction: gives the ghosts the next values, for one round, and keeps the sums so far. */
void halo_case_renew_terms(halo_case *c, uint64_t fill);

/* On the host, a step stores to what it sends and loads what it gets. Without that, an engine could
 * win by leaving the values in the cache of the wrong core. */
void halo_case_touch(const halo_case *c);
uint64_t halo_case_read(const halo_case *c);

void halo_case_begin(halo_case *c);
void halo_case_end(halo_case *c);

/* Finds the first wrong byte, and says where it is and who sent it. False if there is none. */
bool halo_case_find_fault(const halo_case *c, queued_checks *checks, char fault[MESSAGE_BYTES]);
