/* The checks made for every simulator before anything is written, and the order of a round's
 * sends. */
#include "traffic/export/export.h"

#include <string.h>

#include "network/description.h"

enum { USUAL_MOST_RANKS = 1 << 14 };

/* The keys that a simulator either expresses or refuses the export for, unless they are in its
 * `lacks`. Any other key is dropped. */
static const char expressed_keys[] =
    " name source radix levels taper pods groups routers sides nodes global routing nics bandwidth "
    "nic-bandwidth local-bandwidth global-bandwidth latency nic-latency local-latency "
    "global-latency overhead node-overhead eager-limit node-bandwidth node-latency error "
    "worst-error ";

static bool is_listed(const char *list, const char *key) {
    char word[64];
    snprintf(word, sizeof word, " %s ", key);
    return strstr(list, word);
}

static void leave_out_keys(export_job *job, const simulator *s) {
    network *n = &job->fabric.network, plain = network_of_kind(n->kind);
    char left_out[MESSAGE_BYTES / 2] = "";
    const network_key *key = NULL;
    for (size_t i = 0; (key = network_key_at(i)); i++) {
        if (!network_key_is_needed(n, key) ||
            (is_listed(expressed_keys, key->name) && !is_listed(s->lacks, key->name)))
            continue;
        text_append(left_out, sizeof left_out, "%s%s", left_out[0] ? ", " : "", key->name);
        const char *usual = key->follows ? (char *)n + network_key_named(key->follows)->offset
                                         : (char *)&plain + key->offset;
        memmove((char *)n + key->offset, usual, key->quantity->bytes);
    }
    if (!left_out[0])
        return;
    context_warn(job->ctx, "%s has no place for these keys, so only 'predict' counts them: %s",
                 s->name, left_out);
    /* The calibration's error was measured with those keys, so it no longer applies. */
    n->error = n->worst_error = -1;
}

int64_t export_messages(const export_job *job) {
    int64_t most = 0;
    for (int i = 0; i < traffic_matrix_steps(job->sent); i++) {
        traffic_matrix step = traffic_matrix_step(job->sent, i).sent;
        int64_t messages = 0;
        for (const flow *f = step.flows; f < step.flows + step.count; f++)
            messages += f->count;
        most = GREATER(most, messages);
    }
    return most;
}

static void check_messages(const export_job *job, const simulator *s) {
    int64_t largest = 0;
    for (const flow *f = job->sent->flows; f < job->sent->flows + job->sent->count; f++)
        largest = GREATER(largest, f->amount);
    if (largest > INT32_MAX)
        context_fail(job->ctx, STATUS_BAD_INPUT,
                     "a message would have %s, and MPI's counts end at 2 GiB",
                     text_bytes((double)largest).text);
    if (s->traces && export_messages(job) > MOST_TRACED_MESSAGES)
        context_fail(
            job->ctx, STATUS_BAD_INPUT,
            "a round has %s messages, and a trace at most %s; use --mode latency or --mode halo",
            text_count(export_messages(job)).text, text_count(MOST_TRACED_MESSAGES).text);
}

int export_admit(export_job *job, const simulator *s) {
    context *ctx = job->ctx;
    check_messages(job, s);
    if (!ctx->failure.status)
        s->check(job);
    if (ctx->failure.status)
        return ctx->failure.status;
    leave_out_keys(job, s);
    int ranks = job->sent->ranks;
    if (s->bytes_per_rank > 0 && ranks > USUAL_MOST_RANKS)
        context_warn(
            ctx,
            "%s holds all ranks in one process, and %s will take more than %s of memory, and "
            "may take hours; at this size use 'firn predict', or --to goal",
            s->name, text_count(ranks).text, text_bytes(s->bytes_per_rank * ranks).text);
    return STATUS_OK;
}

/* Nodes are filled in order, so the route from the first to the last reaches the highest class of
 * link that any route does. */
unsigned export_link_classes(const export_job *job) {
    const fabric *f = &job->fabric;
    int last = placement_nodes(job->placement) - 1;
    unsigned classes = 1U << LINK_NODE;
    if (last >= f->nodes_per_switch)
        classes |= 1U << LINK_LOCAL;
    if (f->network.kind == NETWORK_DRAGONFLY && f->network.routers == 1)
        classes &= ~(1U << LINK_LOCAL);
    route r = {0};
    if (last)
        fabric_route(f, 0, last, &r);
    for (int i = 0; i < r.count; i++)
        classes |= 1U << fabric_link_at(f, r.links[i]).kind;
    return classes;
}

void export_visit_sends(const export_job *job, void (*visit)(void *data, const flow *f),
                        void *data) {
    const flow *last = job->sent->flows + job->sent->count;
    for (const flow *first = job->sent->flows, *end = first; first < last; first = end) {
        int64_t lower = 0;
        for (; end < last && end->source == first->source; end++)
            lower += job->staggered && end->target < end->source;
        for (int64_t i = 0; i < end - first; i++)
            visit(data, first + (lower + i) % (end - first));
    }
}
