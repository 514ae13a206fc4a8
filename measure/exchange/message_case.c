/* A message's bytes follow from its sender, its receiver and its number. */
#include "measure/exchange/message_case.h"

#include "base/host_transfer.h"

static bool sends_one_block(const channel *x) {
    return (x->inner ? x->inner : x->engine)->one_block;
}

static payload link_payload(const channel *x, const experiment *e, uint64_t fill, int sender,
                            int receiver, const link_plan *link) {
    const int *numbers = x->ctx->topology.launch_rank;
    uint64_t key = random_at(random_at(e->seed, (uint64_t)numbers[sender]),
                             sends_one_block(x) ? 0 : 1 + (uint64_t)numbers[receiver]);
    return (payload){key,
                     fill,
                     0,
                     NULL,
                     link->starts ? 1 : (size_t)link->messages,
                     link->starts ? link->bytes : link->message_bytes};
}

void message_case_fill(const channel *x, const experiment *e, uint64_t fill) {
    const plan_side *out = &x->plan->out;
    for (int i = 0; !e->hollow && i < (sends_one_block(x) ? LESSER(out->count, 1) : out->count);
         i++) {
        payload messages =
            link_payload(x, e, fill, x->ctx->rank, out->links[i].rank, &out->links[i]);
        payload_fill(&x->memory, x->send + out->links[i].offset, &messages);
    }
}

void message_case_touch(const channel *x) {
    const plan_side *out = &x->plan->out;
    for (const link_plan *to = out->links; to < out->links + out->count; to++)
        host_rewrite(x->send + to->offset, NULL, 1, to->bytes);
}

uint64_t message_case_read(const channel *x) {
    uint64_t sum = 0;
    for (int i = 0; i < x->plan->in.count; i++)
        sum += host_read(x->receive_at[i], NULL, 1, x->plan->in.links[i].bytes);
    return sum;
}

static bool find_wrong_byte(const channel *x, const experiment *e, uint64_t fill, int link,
                            queued_checks *checks, char fault[MESSAGE_BYTES]) {
    const context *ctx = x->ctx;
    const link_plan *from = &x->plan->in.links[link];
    payload expected = link_payload(x, e, fill, from->rank, ctx->rank, from);
    int64_t wrong =
        from->bytes ? payload_check_among(checks, &x->memory, x->receive_at[link], &expected) : -1;
    if (wrong < 0)
        return false;
    int64_t message = wrong / (int64_t)expected.item_bytes,
            byte = wrong % (int64_t)expected.item_bytes;
    for (; from->starts && from->starts[message + 1] <= (size_t)wrong; message++)
        byte -= link_message_bytes(from, message);
    snprintf(fault, MESSAGE_BYTES, "from rank %d to rank %d (on %s): byte %lld of message %lld",
             ctx->topology.launch_rank[from->rank], ctx->topology.launch_rank[ctx->rank],
             ctx->topology.host, (long long)byte, (long long)message);
    return true;
}

static bool find_wrong_count(const channel *x, char fault[MESSAGE_BYTES]) {
    int64_t messages = (int64_t)x->round * x->plan->in.messages,
            bytes = (int64_t)(x->round * x->plan->in.payload_bytes);
    snprintf(fault, MESSAGE_BYTES,
             "at rank %d: %lld messages with %lld bytes so far, in place of %lld with %lld",
             x->ctx->topology.launch_rank[x->ctx->rank], (long long)x->arrived_messages,
             (long long)x->arrived_bytes, (long long)messages, (long long)bytes);
    return x->arrived_messages != messages || x->arrived_bytes != bytes;
}

bool message_case_find_fault(const channel *x, const experiment *e, uint64_t fill,
                             queued_checks *checks, char fault[MESSAGE_BYTES]) {
    bool found = port.hollow && find_wrong_count(x, fault);
    for (int link = 0; !found && !e->hollow && link < x->plan->in.count; link++)
        found = find_wrong_byte(x, e, fill, link, checks, fault);
    return found;
}
