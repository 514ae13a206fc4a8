/* A compass search on the logarithms of the knobs. The model is full of max() operations, so it has
 * no useful gradient. */
#include "measure/calibration/fit.h"

#include <math.h>
#include <stdlib.h>

/* The loss is quadratic in errors up to about this size, and linear beyond, so that one disturbed
 * probe cannot drag the whole fit. */
#define USUAL_ERROR 0.1
/* The weight of the penalty on steps in a curve, which keeps it level where the probes say
 * little. */
#define STIFFNESS 0.05

void fit_add(fit *f, double *value, double guess, double least, double most) {
    *value = fmin(fmax(guess, least), most);
    f->knobs[f->count++] = (knob){value, least, most};
}

void fit_add_curve(fit *f, rate_curve *curve) {
    for (int i = 0; i < curve->points; i++) {
        fit_add(f, &curve->bytes_per_second[i], 4e9, 1e5, 1e12);
        f->knobs[f->count - 1].continues = i > 0;
    }
}

double fit_rounded(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.2e", value);
    return strtod(digits, NULL);
}

typedef struct search {
    context *ctx;
    const fit *fit;
    const observation_list *observed;
    double *losses, *tried; /* each observation's */
    bool *depends;          /* for each knob, on which observations it has an effect */
} search;

static double loss_of(const search *s, int index) {
    const observation *o = &s->observed->items[index];
    return hypot(log(observation_predict(s->ctx, o, s->fit->network, true) / o->seconds),
                 USUAL_ERROR);
}

static double roughness(const fit *f) {
    double sum = 0;
    for (const knob *k = f->knobs; k < f->knobs + f->count; k++)
        sum += k->continues ? pow(log(*k->value / *k[-1].value), 2) : 0;
    return STIFFNESS * sum;
}

static void find_dependence(const search *s, int index) {
    const knob *k = &s->fit->knobs[index];
    double value = *k->value;
    for (int end = 0; end < 2; end++) {
        *k->value = end ? k->most : k->least;
        for (int i = 0; i < s->observed->count; i++)
            s->depends[index * s->observed->count + i] |= loss_of(s, i) != s->losses[i];
    }
    *k->value = value;
}

/* Keeps the change if it helps. */
static bool try_turning(const search *s, int index, double factor) {
    const knob *k = &s->fit->knobs[index];
    const bool *depends = s->depends + index * s->observed->count;
    double before = *k->value, gain = roughness(s->fit);
    *k->value = fmin(fmax(before * factor, k->least), k->most);
    gain -= roughness(s->fit);
    for (int i = 0; i < s->observed->count; i++) {
        s->tried[i] = depends[i] ? loss_of(s, i) : s->losses[i];
        gain += s->losses[i] - s->tried[i];
    }
    bool helps = gain > 1e-4;
    for (int i = 0; helps && i < s->observed->count; i++)
        s->losses[i] = s->tried[i];
    if (!helps)
        *k->value = before;
    return helps;
}

static void descend(const search *s, double deadline) {
    enum { STEP_SIZES = 8, MOST_PASSES = 12 };
    double factor = 2;
    for (int step = 0; step < STEP_SIZES; step++, factor = sqrt(factor)) {
        bool moved = true;
        for (int pass = 0; moved && pass < MOST_PASSES && MPI_Wtime() < deadline; pass++) {
            moved = false;
            for (int k = 0; k < s->fit->count && !s->ctx->failure.status; k++) {
                moved |= try_turning(s, k, factor) || try_turning(s, k, 1 / factor);
                context_note_signal(s->ctx);
            }
        }
    }
}

void fit_run(context *ctx, fit *f, const observation_list *observed, double seconds) {
    int count = observed->count;
    double deadline = MPI_Wtime() + seconds;
    search s = {ctx,
                f,
                observed,
                NEW(ctx, double, count),
                NEW(ctx, double, count),
                NEW(ctx, bool, f->count *count)};
    for (int i = 0; !ctx->failure.status && i < count; i++)
        s.losses[i] = loss_of(&s, i);
    for (int k = 0; !ctx->failure.status && k < f->count; k++)
        find_dependence(&s, k);
    descend(&s, deadline);
    for (const knob *k = f->knobs; k < f->knobs + f->count; k++)
        *k->value = fit_rounded(*k->value);
    alloc_free(s.losses);
    alloc_free(s.tried);
    alloc_free(s.depends);
}
