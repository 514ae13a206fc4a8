/* The refinement of Fiduccia and Mattheyses (1982): move the rank that gains most, even at a loss,
 * and afterwards go back to the best state in which the sizes were right. */
#include "traffic/placement/bisect.h"

#include <string.h>
#ifdef FIRN_WITH_METIS
#include <metis.h>
#endif

#include "base/random.h"

typedef struct refiner {
    const affinity *a;
    const int64_t *pulls;
    int *sides;
    int64_t *gains;
    int *heaps[2], sizes[2]; /* each side's unmoved ranks, by gain */
    int *places;             /* each rank's position in its heap, or -1 */
    int *moves;
} refiner;

static void settle(refiner *r, int side, int place, int rank) {
    int *heap = r->heaps[side];
    int64_t gain = r->gains[rank];
    for (; place && r->gains[heap[(place - 1) / 2]] < gain; place = (place - 1) / 2)
        r->places[heap[place] = heap[(place - 1) / 2]] = place;
    for (int child; (child = 2 * place + 1) < r->sizes[side]; place = child) {
        child += child + 1 < r->sizes[side] && r->gains[heap[child + 1]] > r->gains[heap[child]];
        if (r->gains[heap[child]] <= gain)
            break;
        r->places[heap[place] = heap[child]] = place;
    }
    r->places[heap[place] = rank] = place;
}

/* Returns the gain. */
static int64_t move_best(refiner *r, int side, int *moved) {
    const affinity *a = r->a;
    int rank = *moved = r->heaps[side][0];
    if (--r->sizes[side])
        settle(r, side, 0, r->heaps[side][r->sizes[side]]);
    r->places[rank] = -1;
    r->sides[rank] = !side;
    for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++) {
        int other = a->neighbors[arc];
        if (r->places[other] < 0)
            continue;
        r->gains[other] += (r->sides[other] == side ? 2 : -2) * a->bytes[arc];
        settle(r, r->sides[other], r->places[other], other);
    }
    return r->gains[rank];
}

static void fill_heaps(refiner *r) {
    const affinity *a = r->a;
    r->sizes[0] = r->sizes[1] = 0;
    for (int rank = 0; rank < a->ranks; rank++) {
        int side = r->sides[rank];
        r->gains[rank] = r->pulls ? (side ? 1 : -1) * r->pulls[rank] : 0;
        for (int64_t arc = a->offsets[rank]; arc < a->offsets[rank + 1]; arc++)
            r->gains[rank] += r->sides[a->neighbors[arc]] != side ? a->bytes[arc] : -a->bytes[arc];
        settle(r, side, r->sizes[side]++, rank);
    }
}

/* Returns whether anything changed. */
static bool run_pass(refiner *r, int wanted) {
    fill_heaps(r);
    int surplus = r->sizes[0] - wanted, count = 0, kept = 0,
        patience = GREATER(64, LESSER(r->a->ranks / 4, 4096));
    int64_t gained = 0, best = surplus ? INT64_MIN : 0;
    while (best == INT64_MIN || count - kept < patience) {
        int side = surplus ? surplus < 0
                           : !r->sizes[0] || (r->sizes[1] &&
                                              r->gains[r->heaps[1][0]] > r->gains[r->heaps[0][0]]);
        if (!r->sizes[side])
            break;
        gained += move_best(r, side, &r->moves[count++]);
        surplus += side ? 1 : -1;
        if (!surplus && gained > best) {
            best = gained;
            kept = count;
        }
    }
    while (count > kept)
        r->sides[r->moves[--count]] ^= 1;
    return kept;
}

/* The total pull of the ranks that are on the wrong side; with `turned`, as if the sides were
 * swapped. */
static int64_t unmet_pulls(const affinity *a, const int64_t *pulls, const int *sides, bool turned) {
    int64_t sum = 0;
    for (int rank = 0; pulls && rank < a->ranks; rank++)
        sum += GREATER(0, sides[rank] != turned ? pulls[rank] : -pulls[rank]);
    return sum;
}

int64_t bisect_refine(context *ctx, const affinity *a, const int64_t *pulls, int wanted,
                      int *sides) {
    enum { MOST_PASSES = 12 };
    int64_t n = a->ranks, *gains = NEW(ctx, int64_t, n);
    int *pool = NEW(ctx, int, 4 * n);
    if (gains && pool) {
        refiner r = {a, pulls, sides, gains, {pool, pool + n}, {0}, pool + 2 * n, pool + 3 * n};
        for (int pass = 0; pass < MOST_PASSES && run_pass(&r, wanted); pass++)
            continue;
    }
    alloc_free(gains);
    alloc_free(pool);
    return affinity_cut(a, sides) + unmet_pulls(a, pulls, sides, false);
}

static bool start_from_metis(context *ctx, const affinity *a, int wanted, uint64_t seed,
                             int *sides) {
#ifdef FIRN_WITH_METIS
    int64_t arcs = a->offsets[a->ranks], divisor = affinity_divisor(a);
    idx_t *offsets =
        arcs < 1 << 29 && a->ranks >= 8 ? NEW(ctx, idx_t, 2 * (a->ranks + arcs) + 1) : NULL;
    if (!offsets)
        return false;
    idx_t *parts = offsets + a->ranks + 1, *neighbors = parts + a->ranks,
          *weights = neighbors + arcs;
    for (int rank = 0; rank <= a->ranks; rank++)
        offsets[rank] = (idx_t)a->offsets[rank];
    for (int64_t arc = 0; arc < arcs; arc++) {
        neighbors[arc] = a->neighbors[arc];
        weights[arc] = (idx_t)GREATER((a->bytes[arc] + divisor - 1) / divisor, 1);
    }
    idx_t options[METIS_NOPTIONS], ranks = a->ranks, constraints = 1, halves = 2, cut = 0;
    real_t shares[] = {(real_t)wanted / (real_t)ranks, (real_t)(ranks - wanted) / (real_t)ranks};
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = (idx_t)(seed & INT32_MAX);
    options[METIS_OPTION_UFACTOR] = seed >> 63 ? 1 : 50;
    bool done =
        METIS_PartGraphRecursive(&ranks, &constraints, offsets, neighbors, NULL, NULL, weights,
                                 &halves, shares, NULL, options, &cut, parts) == METIS_OK;
    for (int rank = 0; done && rank < a->ranks; rank++)
        sides[rank] = (int)parts[rank];
    alloc_free(offsets);
    return done;
#else
    (void)ctx, (void)a, (void)wanted, (void)seed, (void)sides;
    return false;
#endif
}

void bisect(context *ctx, const affinity *a, const int64_t *pulls, int wanted, int tries,
            uint64_t seed, int *sides) {
    int *trial = NEW(ctx, int, a->ranks);
    int64_t best = INT64_MAX;
    for (int attempt = 0; !ctx->failure.status && best && attempt < 2 * tries; attempt++) {
        uint64_t luck = random_at(seed, (uint64_t)attempt);
        if (attempt % 2 || !start_from_metis(ctx, a, wanted, luck, trial))
            for (int rank = 0; rank < a->ranks; rank++)
                trial[rank] = (uint64_t)rank != luck % (uint64_t)a->ranks;
        else if (unmet_pulls(a, pulls, trial, true) < unmet_pulls(a, pulls, trial, false))
            for (int rank = 0; rank < a->ranks; rank++)
                trial[rank] ^= 1;
        int64_t cut = bisect_refine(ctx, a, pulls, wanted, trial);
        if (cut < best) {
            best = cut;
            memcpy(sides, trial, (size_t)a->ranks * sizeof *sides);
        }
    }
    alloc_free(trial);
}
