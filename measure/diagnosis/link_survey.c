/* Each host exchanges messages with the two next to it in the job, which are likely to share its
 * switch. A healthy host is fast with at least one of them, and noise can only slow a transfer, so
 * the best rate counts. A host that seems slow is tried again while the network is quiet,
 * alternating with a healthy pair as a control. */
#include "measure/diagnosis/link_survey.h"

#include <math.h>
#include <string.h>

#include "comm/collective.h"
#include "measure/samples.h"

enum { LEAST_BYTES = 16 << 10, MOST_BYTES = 256 << 10, MOST_SUSPECTS = 4, RETRIALS = 5 };

/* A transfer this long outweighs the noise, so messages need grow no further. */
#define LONG_TRANSFER_SECONDS 10e-3
#define SLOW_RATIO 0.7

typedef struct surveyor {
    context *ctx;
    link_survey *survey;
    char *buffer;
    double *rates; /* for each host and direction */
} surveyor;

/* Any rank may call it; only the two hosts' own take part. Returns the rate on the sender, and 0 on
 * all others. */
static double transfer(const surveyor *s, int from_host, int to_host) {
    context *ctx = s->ctx;
    int from = s->survey->links[from_host].rank, to = s->survey->links[to_host].rank;
    size_t bytes = s->survey->message_bytes;
    char token = 0;
    if (ctx->rank == to) {
        collective_send(ctx, &token, 1, from);
        collective_receive(ctx, s->buffer, bytes, from);
        collective_send(ctx, &token, 1, from);
    }
    if (ctx->rank != from)
        return 0;
    collective_receive(ctx, &token, 1, to);
    double start = MPI_Wtime();
    collective_send(ctx, s->buffer, bytes, to);
    collective_receive(ctx, &token, 1, to);
    return (double)bytes / fmax(MPI_Wtime() - start, 1e-9);
}

static void try_pair(const surveyor *s, int first, int second) {
    for (int turn = 0; turn < 2; turn++) {
        int from = turn ? second : first, to = turn ? first : second;
        double rate = transfer(s, from, to),
               *sends = &s->rates[LINK_DIRECTIONS * from + LINK_SENDS],
               *receives = &s->rates[LINK_DIRECTIONS * to + LINK_RECEIVES];
        *sends = fmax(*sends, rate);
        *receives = fmax(*receives, rate);
    }
}

/* Even pairs go first and then odd ones, so that no host is in two transfers at once. Returns the
 * lowest of the hosts' best rates. */
static double try_neighbors(const surveyor *s) {
    link_survey *survey = s->survey;
    int hosts = survey->hosts;
    for (int parity = 0; parity < 2; parity++)
        for (int host = parity; host + 1 < hosts; host += 2)
            try_pair(s, host, host + 1);
    try_pair(s, 0, hosts - 1);
    collective_reduce(s->ctx, s->rates, LINK_DIRECTIONS * (size_t)hosts, MPI_DOUBLE, MPI_MAX);
    double lowest = INFINITY;
    for (int host = 0; host < hosts; host++) {
        memcpy(survey->links[host].rate, s->rates + (size_t)LINK_DIRECTIONS * (size_t)host,
               sizeof survey->links->rate);
        lowest = fmin(lowest, host_link_rate(&survey->links[host]));
    }
    return lowest;
}

/* The host with the highest or the lowest rate, of those that are not yet `taken`. */
static int take_host(const link_survey *survey, bool *taken, bool fastest) {
    int found = -1;
    for (int host = 0; host < survey->hosts; host++)
        if (!taken[host] && (found < 0 || fastest == (host_link_rate(&survey->links[host]) >
                                                      host_link_rate(&survey->links[found]))))
            found = host;
    if (found >= 0)
        taken[found] = true;
    return found;
}

static bool seems_slow(const link_survey *survey, int host) {
    return host_link_rate(&survey->links[host]) < SLOW_RATIO * survey->usual_rate;
}

/* A suspect is slow if its best rate stays well below the median rate of the healthy pair. */
static bool proves_slow(const surveyor *s, int suspect, const int healthy[2]) {
    host_link *link = &s->survey->links[suspect];
    double controls[RETRIALS];
    for (int trial = 0; trial < RETRIALS; trial++) {
        int partner = healthy[trial % 2];
        link_direction worse =
            link->rate[LINK_SENDS] < link->rate[LINK_RECEIVES] ? LINK_SENDS : LINK_RECEIVES;
        double rate =
            worse == LINK_SENDS ? transfer(s, suspect, partner) : transfer(s, partner, suspect);
        link->rate[worse] = fmax(link->rate[worse], collective_max_real(s->ctx, rate));
        controls[trial] = collective_max_real(s->ctx, transfer(s, partner, healthy[1 - trial % 2]));
        if (!seems_slow(s->survey, suspect))
            return false;
    }
    return host_link_rate(link) < SLOW_RATIO * samples_upper_median(controls, RETRIALS);
}

static void try_suspects(const surveyor *s, bool *taken) {
    link_survey *survey = s->survey;
    for (int host = 0; host < survey->hosts; host++)
        s->rates[host] = host_link_rate(&survey->links[host]);
    survey->usual_rate = samples_upper_median(s->rates, (size_t)survey->hosts);
    int healthy[2];
    for (size_t i = 0; i < COUNT_OF(healthy); i++)
        healthy[i] = take_host(survey, taken, true);
    for (int tried = 0; tried < MOST_SUSPECTS; tried++) {
        int host = take_host(survey, taken, false);
        if (host < 0 || !seems_slow(survey, host))
            return;
        survey->links[host].slow = proves_slow(s, host, healthy);
        if (survey->links[host].slow && survey->slowest < 0)
            survey->slowest = host;
    }
}

static void measure(const surveyor *s, double enough_bytes) {
    link_survey *survey = s->survey;
    for (int rank = s->ctx->ranks - 1; rank >= 0; rank--)
        survey->links[s->ctx->topology.host_of[rank]].rank = rank;
    for (survey->message_bytes = LEAST_BYTES;
         (double)survey->message_bytes < LONG_TRANSFER_SECONDS * try_neighbors(s) &&
         (double)survey->message_bytes < fmin(enough_bytes, MOST_BYTES);
         survey->message_bytes *= 4)
        /* Forget the rates of shorter messages, which overrate a link that lets bursts through. */
        memset(s->rates, 0, LINK_DIRECTIONS * (size_t)survey->hosts * sizeof *s->rates);
    try_neighbors(s);
}

int link_survey_run(context *ctx, double enough_bytes, link_survey *survey) {
    int hosts = ctx->topology.hosts;
    *survey = (link_survey){.slowest = -1};
    if (hosts < 3)
        return STATUS_OK;
    surveyor s = {ctx, survey, NEW(ctx, char, MOST_BYTES),
                  NEW(ctx, double, LINK_DIRECTIONS *hosts)};
    bool *taken = NEW(ctx, bool, hosts);
    survey->links = NEW(ctx, host_link, hosts);
    if (!collective_agree(ctx) && s.rates && taken && survey->links) {
        survey->hosts = hosts;
        measure(&s, enough_bytes);
        try_suspects(&s, taken);
    }
    alloc_free(s.buffer);
    alloc_free(s.rates);
    alloc_free(taken);
    return ctx->failure.status;
}

void link_survey_free(link_survey *s) {
    alloc_free(s->links);
}
