/* What the stages of a calibration share. It is the same on all ranks, except for the findings. */
#pragma once

#include "measure/calibration/observation.h"

/* A rank of a dense probe has this many peers, if there are enough. */
enum { DENSE_DEGREE = 14 };

/* The findings, which are complete only on rank 0. */
typedef struct calibration {
    network network;
    observation_list fitted[REACHES], tested;
    bool cut_short; /* probes were left out for want of time */
} calibration;

typedef struct survey {
    context *ctx;
    calibration *found;
    int per_node; /* on the first node, which is the fullest */
    double start, budget_seconds;
    double stage_end;        /* no probe begins after this fraction of the budget */
    double link_rate;        /* out of a node, roughly; 0 until it is known */
    int64_t most_rank_bytes; /* the most that a rank may send and receive in a probe */
} survey;

/* The longest round that the budget allows, given that a probe takes about ten rounds and a stage
 * about ten probes. */
static inline double survey_longest_round(const survey *s) {
    return s->budget_seconds / 160;
}

/* Collective. The seconds of a round, or 0 if the probe was left out. Between nodes, fewer ranks
 * or peers take part if the links would otherwise take too long. */
double survey_observe(survey *s, probe p, observation_list *list);

/* A halo in which a rank sends about `bytes`. Its vertices are of one of four sizes, by `turn`. */
probe survey_halo(probe_shape shape, int nodes, int per_node, int degree, int64_t bytes, int turn);

/* The lowest rank on this node, other than rank 0. */
int survey_peer_on(const survey *s, int node);
