/* Each line is a word and its values. */
#include "traffic/recording/sections.h"

#include <string.h>

#include "base/text.h"

enum { MOST_VALUES = 5, MOST_SHARES_OF_A_RANK = 4096 };

typedef struct reader {
    context *ctx;
    text_block *block;
    sections *s;
    recording *r;
    int most_ranks, rank; /* `rank` is -1 between sections */
    bool has_kind, ended;
    double total;            /* of all counts and bytes, so that no sum of them can overflow */
    call_totals sent, sized; /* this section's messages, by its exchanges and by its sizes */
    int64_t share_room, leg_room;
    field words[1 + MOST_VALUES];
    int64_t n[MOST_VALUES];
} reader;

static bool add_to_total(reader *in, double amount) {
    return (in->total += amount) <= MAX_PATTERN_TOTAL ||
           block_fault(in->block,
                       "the recording passes the limit of 2^61 bytes or messages in all");
}

static bool make_room(reader *in, void *array, int64_t count, int64_t *room, size_t item_bytes) {
    return count < *room ||
           context_grow(in->ctx, array, (size_t)(*room = 2 * *room + 64) * item_bytes);
}

static bool read_kind(reader *in) {
    return (in->has_kind = field_is(in->words[1], "application")) ||
           block_fault(in->block, "version %d is only for the kind 'application'",
                       RECORDING_VERSION);
}

static bool read_ranks(reader *in) {
    if (in->s->ranks || in->n[0] < 1 || in->n[0] > in->most_ranks)
        return block_fault(in->block, "'ranks' comes once, and is from 1 to %s",
                           text_count(in->most_ranks).text);
    in->s->ranks = (int)in->n[0];
    return (in->s->of_rank = NEW(in->ctx, share_span, in->s->ranks));
}

/* A rank may have been killed while it wrote, so whatever follows the last whole section is
 * dropped. */
static bool read_unfinished(reader *in) {
    text_block ahead = *in->block;
    field word;
    in->block->end = in->block->at;
    for (row line; next_data_row(&ahead, SEPARATOR_BLANK, &line);)
        if (row_split_words(line, &word, 1) && (field_is(word, "done") || field_is(word, "end")))
            in->block->end = ahead.at;
    return in->r->unfinished = true;
}

static bool read_rank(reader *in) {
    if (!in->has_kind || !in->s->ranks)
        return block_fault(in->block, "'rank' comes after 'kind' and 'ranks'");
    if (in->n[0] >= in->s->ranks || in->s->of_rank[in->n[0]].recorded)
        return block_fault(in->block, "each rank from 0 to %d has at most one section",
                           in->s->ranks - 1);
    in->rank = (int)in->n[0];
    in->sent = in->sized = (call_totals){0};
    in->s->of_rank[in->rank] = (share_span){in->s->share_count, in->s->share_count, true};
    in->r->recorded_ranks++;
    in->r->run_seconds += 1e-9 * (double)in->n[1];
    return true;
}

static exchange_share *last_share(const reader *in) {
    const share_span *own = &in->s->of_rank[in->rank];
    return own->end > own->first ? &in->s->shares[own->end - 1] : NULL;
}

static bool add_share(reader *in, int64_t count, bool mixed) {
    sections *s = in->s;
    share_span *own = &s->of_rank[in->rank];
    if (own->end - own->first == MOST_SHARES_OF_A_RANK)
        return block_fault(in->block, "a rank has at most 4,096 kinds of exchange");
    if (!make_room(in, &s->shares, s->share_count, &in->share_room, sizeof *s->shares))
        return false;
    s->shares[s->share_count++] =
        (exchange_share){in->rank, mixed, count, s->leg_count, s->leg_count};
    own->end++;
    return add_to_total(in, (double)count);
}

static bool read_exchange(reader *in) {
    if (!in->n[0])
        return block_fault(in->block, "an exchange was made at least once");
    if (!add_share(in, in->n[0], false))
        return false;
    last_share(in)->seconds = 1e-9 * (double)in->n[1];
    return true;
}

static exchange_share *open_exchange(reader *in) {
    exchange_share *share = last_share(in);
    if (share && !share->mixed)
        return share;
    block_fault(in->block, "'%.*s' comes after an 'exchange'", FIELD_TEXT(in->words[0]));
    return NULL;
}

static exchange_share *open_mixed(reader *in) {
    const share_span *own = &in->s->of_rank[in->rank];
    bool open = own->end > own->first && in->s->shares[own->end - 1].mixed;
    return open || add_share(in, 1, true) ? last_share(in) : NULL;
}

static bool read_site(reader *in) {
    exchange_share *share = open_exchange(in);
    if (share)
        share->site = in->words[1];
    return share;
}

/* The peer is the line's first value. */
static bool add_leg(reader *in, exchange_share *share, bool sends, share_leg leg) {
    sections *s = in->s;
    if (!share)
        return false;
    if (in->n[0] >= s->ranks || in->n[0] == in->rank)
        return block_fault(in->block, "a message joins two different ranks from 0 to %d",
                           s->ranks - 1);
    if (sends && !leg.messages)
        return block_fault(in->block, "a target gets at least 1 message");
    if (leg.first > leg.last)
        return block_fault(in->block, "the first message's number is above the last's");
    if (!add_to_total(in, (double)leg.messages * (double)share->count + (double)leg.bytes) ||
        !make_room(in, &s->legs, s->leg_count, &in->leg_room, sizeof leg))
        return false;
    in->sent.count += leg.messages * share->count;
    in->sent.bytes += leg.bytes;
    leg.peer = (int)in->n[0];
    s->legs[s->leg_count++] = leg;
    share->end_leg++;
    return true;
}

static bool read_to(reader *in) {
    return add_leg(in, open_exchange(in), true,
                   (share_leg){0, in->n[1], in->n[2], in->n[3], in->n[4]});
}

static bool read_from(reader *in) {
    return add_leg(in, open_exchange(in), false, (share_leg){.first = in->n[1], .last = in->n[2]});
}

static bool read_mixed(reader *in) {
    return add_leg(in, open_mixed(in), true, (share_leg){0, in->n[1], in->n[2]});
}

static bool read_mixed_time(reader *in) {
    exchange_share *share = open_mixed(in);
    if (share)
        share->seconds += 1e-9 * (double)in->n[0];
    return share;
}

/* For `size` and `left-out` lines. They are totalled apart from the flows, since the first repeat
 * the flows and the second are no part of them. */
static bool add_calls(reader *in, call_totals *kind, int64_t ns) {
    if (!add_to_total(in, ((double)in->n[1] + (double)in->n[2]) / 2))
        return false;
    *kind = (call_totals){kind->count + in->n[1], kind->bytes + in->n[2],
                          kind->seconds + 1e-9 * (double)ns};
    return true;
}

static bool read_size(reader *in) {
    return add_calls(in, &in->r->sizes[pattern_size_class(in->n[0])], 0) &&
           add_calls(in, &in->sized, 0);
}

static bool read_left_out(reader *in) {
    static const char *const names[] = LEFT_OUT_NAMES;
    for (int kind = 0; kind < LEFT_OUT_KINDS; kind++)
        if (field_is(in->words[1], names[kind]))
            return add_calls(in, &in->r->left_out[kind], in->n[3]);
    return block_fault(in->block, "unknown kind of call '%.*s'", FIELD_TEXT(in->words[1]));
}

static bool read_done(reader *in) {
    if (in->sized.count && (in->sized.count != in->sent.count || in->sized.bytes != in->sent.bytes))
        return block_fault(
            in->block,
            "rank %d sends %lld messages with %lld bytes, but its 'size' lines have %lld with %lld",
            in->rank, (long long)in->sent.count, (long long)in->sent.bytes,
            (long long)in->sized.count, (long long)in->sized.bytes);
    in->rank = -1;
    return true;
}

static bool read_end(reader *in) {
    return in->ended = true;
}

static const struct line_kind {
    const char *word;
    int values;
    bool begins_with_text, in_section;
    bool (*read)(reader *in);
} line_kinds[] = {
    {"to", 5, false, true, read_to},
    {"from", 3, false, true, read_from},
    {"exchange", 2, false, true, read_exchange},
    {"site", 1, true, true, read_site},
    {"mixed", 3, false, true, read_mixed},
    {"mixed-time", 1, false, true, read_mixed_time},
    {"size", 3, false, true, read_size},
    {"left-out", 4, true, true, read_left_out},
    {"done", 0, false, true, read_done},
    {"rank", 2, false, false, read_rank},
    {"kind", 1, true, false, read_kind},
    {"ranks", 1, false, false, read_ranks},
    {"unfinished", 1, true, false, read_unfinished},
    {"end", 0, false, false, read_end},
};

static bool read_line(reader *in, row line) {
    int values = row_split_words(line, in->words, 1 + MOST_VALUES) - 1;
    const struct line_kind *kind = line_kinds;
    if (values < 0)
        return true;
    if (in->ended)
        return block_fault(in->block, "there is more after 'end'");
    while (kind < line_kinds + COUNT_OF(line_kinds) && !field_is(in->words[0], kind->word))
        kind++;
    if (kind == line_kinds + COUNT_OF(line_kinds))
        return block_fault(in->block, "unknown word '%.*s'", FIELD_TEXT(in->words[0]));
    if (values != kind->values)
        return block_fault(in->block, "'%s' takes %d values", kind->word, kind->values);
    if (kind->in_section != (in->rank >= 0))
        return block_fault(in->block, "'%s' belongs %s a section, which runs from 'rank' to 'done'",
                           kind->word, kind->in_section ? "inside" : "outside");
    for (int i = kind->begins_with_text; i < values; i++)
        if (!field_to_count(in->block, in->words[1 + i], "value", &in->n[i]))
            return false;
    return kind->read(in);
}

static void take_means(sections *s, recording *r) {
    r->run_seconds /= r->recorded_ranks;
    for (int64_t i = 0; i < s->share_count; i++)
        s->shares[i].seconds /= r->recorded_ranks;
    for (int kind = 0; kind < LEFT_OUT_KINDS; kind++)
        r->left_out[kind].seconds /= r->recorded_ranks;
}

bool sections_read(context *ctx, text_block *block, int most_ranks, sections *s, recording *r) {
    reader in = {ctx, block, s, r, most_ranks, -1};
    *s = (sections){0};
    for (row line; next_data_row(block, SEPARATOR_BLANK, &line);)
        if (!read_line(&in, line))
            return false;
    if (!in.ended && !r->unfinished)
        return block_fault(block, "the file ends early, before its 'end'");
    if (!r->recorded_ranks || (!r->unfinished && r->recorded_ranks < s->ranks))
        return block_fault(block, "the recording has sections for %d of its %d ranks",
                           r->recorded_ranks, s->ranks);
    take_means(s, r);
    return true;
}

void sections_free(sections *s) {
    alloc_free(s->of_rank);
    alloc_free(s->shares);
    alloc_free(s->legs);
}

/* Appends `messages` with `bytes` in all, as two sizes a byte apart. Returns the end. */
static flow *put_exactly(flow *at, int source, int target, int64_t messages, int64_t bytes) {
    int64_t longer = bytes % messages;
    *at++ = (flow){source, target, messages - longer, bytes / messages};
    if (longer)
        *at++ = (flow){source, target, longer, bytes / messages + 1};
    return at;
}

flow *sections_total(context *ctx, const sections *s, int64_t *count) {
    flow *flows = NEW(ctx, flow, 2 * s->leg_count), *at = flows;
    for (int64_t i = 0; flows && i < s->share_count; i++) {
        const exchange_share *share = &s->shares[i];
        for (int64_t leg = share->first_leg; leg < share->end_leg; leg++)
            if (s->legs[leg].messages)
                at = put_exactly(at, share->rank, s->legs[leg].peer,
                                 s->legs[leg].messages * share->count, s->legs[leg].bytes);
    }
    *count = flows ? at - flows : 0;
    return flows;
}
