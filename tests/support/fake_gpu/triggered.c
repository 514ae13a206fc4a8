/* Follows the rules of gpu/triggered.h, one link after another. FAKE_GPU_LOSES=N makes round N
 * leave out its long links' data. */
#include "gpu/triggered.h"

#include "base/host_transfer.h"
#include "base/machine.h"
#include "comm/context.h"
#include "tests/support/fake_gpu/fake.h"

typedef struct launch {
    trigger_round r;
    double since; /* the first look at a link that was lacking */
} launch;

/* Copies as much of a link as the side's tiles cover without a gap. */
static void move_link(const trigger_round *r, const trigger_side *side, const trigger_link *link,
                      segment whole) {
    size_t listed = 0;
    for (const trigger_tile *t = side->tiles; t < side->tiles + side->tile_count; t++)
        if (&side->links[t->link] == link && (size_t)t->number * TRIGGER_TILE_BYTES == listed)
            listed += TRIGGER_TILE_BYTES;
    whole.bytes = LESSER(whole.bytes, listed);
    host_move(&whole, 1, r->item_bytes);
}

static bool send(void *data) {
    const trigger_round *r = &((launch *)data)->r;
    uint64_t round = r->state->round;
    for (int i = 0; round && i < r->in.count; i++)
        trigger_announce(&r->in.links[i], round, r->place);
    for (const trigger_link *to = r->out.links; round && to < r->out.links + r->out.count; to++) {
        char *ghosts = NULL;
        if (trigger_is_short(to->bytes)) {
            for (unsigned word = 0; word < trigger_words(to->bytes); word++)
                trigger_send_word(r, to, round, word);
            continue;
        }
        if (r->pushes)
            trigger_has_begun(to, round, &ghosts);
        if ((uint64_t)machine_setting("FAKE_GPU_LOSES") != round)
            move_link(r, &r->out, to, trigger_sending(r, to, round, ghosts));
        trigger_raise(to, round, ghosts);
    }
    return true;
}

static bool has_come(const trigger_round *r, int mark, uint64_t round) {
    char *ghosts = NULL;
    if (mark >= r->in.count)
        return r->out.links[mark - r->in.count].two_way ||
               trigger_has_begun(&r->out.links[mark - r->in.count], round, &ghosts);
    const trigger_link *from = &r->in.links[mark];
    bool whole = trigger_is_short(from->bytes) || trigger_has_arrived(from, round);
    for (unsigned word = 0; trigger_is_short(from->bytes) && word < trigger_words(from->bytes);
         word++)
        whole &= trigger_take_word(r, from, round, word);
    return whole;
}

static bool receive(void *data) {
    launch *l = data;
    const trigger_round *r = &l->r;
    uint64_t round = r->state->round;
    bool failed = false;
    if (!round)
        return true;
    l->since = l->since > 0 ? l->since : MPI_Wtime();
    bool overdue = r->deadline_ns && 1e9 * (MPI_Wtime() - l->since) > (double)r->deadline_ns;
    for (int mark = 0; mark < r->in.count + r->out.count; mark++) {
        const trigger_link *link =
            mark < r->in.count ? &r->in.links[mark] : &r->out.links[mark - r->in.count];
        bool has_left = trigger_peek(&link->peer_state->has_left);
        if (has_come(r, mark, round))
            continue;
        if (!overdue && !has_left)
            return false;
        failed = true;
        r->lacking[mark] = 1;
        r->report->abandoned |= has_left;
    }
    for (const trigger_link *from = r->in.links;
         r->to && !failed && from < r->in.links + r->in.count; from++)
        move_link(r, &r->in, from, trigger_unpacking(r, from, round));
    trigger_conclude(r, round, failed);
    return true;
}

void gpu_trigger(gpu *g, const trigger_round *r, int steps) {
    if (steps & TRIGGER_SEND)
        FAKE_QUEUE(g->streams[GPU_MAIN], send, launch, *r);
    if (steps & TRIGGER_RECEIVE)
        FAKE_QUEUE(g->streams[GPU_MAIN], receive, launch, *r);
}

void gpu_load_kernels(gpu *g) {
    (void)g;
}
