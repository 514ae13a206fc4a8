/* Adjusts a network's figures, the knobs, until the model predicts what was observed. Local; a
 * failure is noted in the context. */
#pragma once

#include "measure/calibration/observation.h"

enum { MOST_KNOBS = 5 * MOST_CURVE_POINTS };

typedef struct knob {
    double *value; /* in the network; it starts as a guess */
    double least, most;
    bool continues; /* it and the knob before are neighbouring points of one curve */
} knob;

typedef struct fit {
    network *network;
    int count;
    knob knobs[MOST_KNOBS];
} fit;

void fit_add(fit *f, double *value, double guess, double least, double most);

/* Adds a knob for the rate at each point of a curve, whose sizes are already set. */
void fit_add_curve(fit *f, rate_curve *curve);

/* Gives up refining after `seconds`. Leaves each value with three digits. */
void fit_run(context *ctx, fit *f, const observation_list *observed, double seconds);

double fit_rounded(double value);
