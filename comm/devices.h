/* The ranks' GPUs, and whether the MPI takes pointers into them. */
#pragma once

#include "comm/context.h"
#include "gpu/gpu.h"

typedef enum { AWARE_AUTO, AWARE_YES, AWARE_NO, AWARENESS_CHOICES } awareness_choice;

extern const char *const awareness_names[AWARENESS_CHOICES + 1];

typedef struct devices {
    gpu *gpu; /* NULL on every rank unless every rank has one */
    char why_none[MESSAGE_BYTES];
    bool mpi_aware; /* on every rank, or because the user says so */
    bool overridden;
    int sharers; /* the ranks on this rank's card, itself included */
    int peers;   /* other cards that this one may reach, once that has been set */
    bool any_shared, all_mps, mps_unknown;
    bool nccl_loops_back; /* NCCL takes some ranks of one host for ranks of several */
} devices;

/* What the MPI's header says of CUDA: "yes", "no" or "not stated". It need not be true. */
const char *devices_compiled_awareness(void);

/* Local; only after MPI_Init. */
bool devices_query_awareness(void);

/* Collective. Takes each rank's current device. Having no GPU is not a failure. */
int devices_open(context *ctx, awareness_choice choice, devices *d);
void devices_close(devices *d);

/* Collective. Whether each card has room for its ranks' `bytes`; if not, `why` says so. */
bool devices_would_fit(context *ctx, const devices *d, double bytes, char why[MESSAGE_BYTES]);

/* Why an engine's times here say nothing of a link between GPUs, in a few words; or NULL. */
const char *devices_caveat(const devices *d, const char *engine);
