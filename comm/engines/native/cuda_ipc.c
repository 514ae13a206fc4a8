/* `cuda-ipc`: on a node, one kernel writes into all the receivers' device buffers and then raises
 * their flags in pinned shared memory. The hosts poll those flags, so no stream is synchronised and
 * no kernel waits. Between nodes it is `isend` on device pointers. A halo goes by direct.c, and
 * rounds in stream order by triggered.c. */
#include <stdio.h>

#include "comm/channel.h"
#include "comm/context.h"
#include "comm/engines/native/direct.h"
#include "comm/engines/native/mailbox.h"
#include "comm/engines/native/triggered.h"

enum { SLOT_ALIGNMENT = 256, POLLS_BETWEEN_QUERIES = 1024 };

typedef struct invitation {
    char handle[GPU_HANDLE_BYTES];
    size_t offset;
} invitation;

typedef struct ipc {
    mailbox box;
    char *own_slots;
    char **imported; /* for each on-node destination */
    char *flags_on_device;
    gpu_recording *moves[2]; /* for even and odd rounds; none if there is nothing to copy */
    bool launched;
} ipc;

static void needs(context *ctx, const plan *p, const memory *m, const devices *d,
                  engine_needs *need) {
    (void)m;
    mailbox_needs(ctx, p, false, need);
    for (int link = 0; link < p->out.count && !d->mpi_aware; link++)
        if (!p->out.links[link].same_node)
            snprintf(need->refusal, sizeof need->refusal,
                     "between nodes cuda-ipc needs a CUDA-aware MPI, and this one is not; "
                     "use engine=isend memory=cuda-staged");
}

static size_t slot_bytes(const link_plan *link) {
    return round_up(link->bytes, SLOT_ALIGNMENT);
}

static void set_slots(mailbox_link *link, char *first) {
    for (unsigned parity = 0; parity < 2; parity++)
        link->slots[parity] = first + link_slot(link->plan, parity) * slot_bytes(link->plan);
}

static void invite_sources(channel *w, invitation *told) {
    ipc *s = w->state;
    invitation next = {.offset = 0};
    size_t bytes = 0;
    for (mailbox_link *from = s->box.in; from < s->box.in + s->box.in_count; from++)
        bytes += link_slots(from->plan) * slot_bytes(from->plan);

    if (!(s->own_slots = memory_allocate(&w->memory, bytes)))
        return;
    if (!gpu_export(w->memory.gpu, s->own_slots, next.handle))
        memory_note_gpu_failure(&w->memory, STATUS_UNAVAILABLE, "share its device buffer");
    for (mailbox_link *from = s->box.in; from < s->box.in + s->box.in_count; from++) {
        told[from->link] = next;
        set_slots(from, s->own_slots + next.offset);
        next.offset += link_slots(from->plan) * slot_bytes(from->plan);
    }
}

static void accept_invitations(channel *w, const invitation *heard) {
    ipc *s = w->state;
    for (int i = 0; i < s->box.out_count && !w->ctx->failure.status; i++) {
        mailbox_link *to = &s->box.out[i];
        /* Importing enables peer access, where the two cards allow it. */
        if ((s->imported[i] = gpu_import(w->memory.gpu, heard[to->link].handle)))
            set_slots(to, s->imported[i] + heard[to->link].offset);
        else
            memory_note_gpu_failure(&w->memory, STATUS_UNAVAILABLE, CANNOT_MAP_NEIGHBOR);
    }
    if (!(s->flags_on_device = gpu_pin(w->memory.gpu, s->box.memory.all, s->box.memory.all_bytes)))
        memory_note_gpu_failure(&w->memory, STATUS_UNAVAILABLE, "pin the node's flags");
}

static void record_moves(channel *w) {
    ipc *s = w->state;
    segment *segments = NEW(w->ctx, segment, s->box.out_count);
    for (uint64_t round = 1;
         !w->ctx->failure.status && s->box.out_count && w->plan->out.payload_bytes && round <= 2;
         round++) {
        for (int i = 0; i < s->box.out_count; i++) {
            const mailbox_link *to = &s->box.out[i];
            char *flag = s->flags_on_device + ((char *)to->flags[round & 1] - s->box.memory.all);
            segments[i] = (segment){to->slots[round & 1], w->send + to->plan->offset, NULL,
                                    to->plan->bytes, (uint64_t *)flag};
        }
        s->moves[round & 1] = gpu_record_move(w->memory.gpu, segments, s->box.out_count, round, 2);
    }
    alloc_free(segments);
}

static int open_ipc(channel *w) {
    ipc *s = w->state;
    const plan *p = w->plan;
    invitation *told = NEW(w->ctx, invitation, p->in.count),
               *heard = NEW(w->ctx, invitation, p->out.count);
    s->imported = NEW(w->ctx, char *, p->out.count);

    if (!mailbox_open(&s->box, w, false)) {
        invite_sources(w, told);
        if (!channel_tell_sources(w->ctx, w->plan, told, heard, sizeof *told))
            accept_invitations(w, heard);
        record_moves(w);
    }
    alloc_free(told);
    alloc_free(heard);
    return w->ctx->failure.status;
}

static void close_ipc(channel *w) {
    ipc *s = w->state;
    memory_finish(&w->memory);
    for (int i = 0; i < s->box.out_count; i++)
        if (s->imported[i])
            gpu_unimport(w->memory.gpu, s->imported[i]);
    for (int parity = 0; parity < 2 && s->moves[0]; parity++)
        gpu_forget(w->memory.gpu, s->moves[parity]);
    if (s->flags_on_device)
        gpu_unpin(w->memory.gpu, s->box.memory.all);
    /* Every importer must let go before the owner frees. */
    collective_barrier(w->ctx);
    memory_free(&w->memory, s->own_slots);
    mailbox_close(&s->box);
    alloc_free(s->imported);
}

static void launch_if_all_free(channel *w) {
    ipc *s = w->state;
    for (int i = 0; i < s->box.out_count; i++)
        if (!mailbox_may_write(&s->box.out[i], w->round))
            return;
    if (s->moves[0])
        gpu_replay(w->memory.gpu, s->moves[w->round & 1]);
    for (int i = 0; !s->moves[0] && i < s->box.out_count; i++)
        mailbox_raise(&s->box.out[i], w->round);
    s->launched = true;
}

static void start(channel *w) {
    ipc *s = w->state;
    mailbox_announce(&s->box);

    s->launched = false;
    launch_if_all_free(w);
    waves_start(&s->box.off_node);
}

static bool progress(channel *w) {
    ipc *s = w->state;
    if (!s->launched)
        launch_if_all_free(w);
    waves_progress(&s->box.off_node);
    return false;
}

/* A kernel that failed would never raise its flags. */
static void watch_stream(channel *w, unsigned polls) {
    if (polls % POLLS_BETWEEN_QUERIES == POLLS_BETWEEN_QUERIES - 1 || w->ctx->wait == WAIT_SLEEP)
        gpu_poll(w->memory.gpu, GPU_MAIN);
}

static void finish(channel *w) {
    ipc *s = w->state;
    for (idler idle = {0}; !s->launched && !w->ctx->broken;) {
        mailbox_idle(&s->box, &idle);
        launch_if_all_free(w);
    }
    /* The last flag that the kernel raises also says that the send buffer is free again. */
    for (idler idle = {0}; s->box.out_count && !w->ctx->broken &&
                           !mailbox_is_full(&s->box.out[s->box.out_count - 1], w->round);) {
        watch_stream(w, idle.polls);
        mailbox_idle(&s->box, &idle);
    }
    mailbox_collect(&s->box);
}

const engine cuda_ipc_engine = {"cuda-ipc",
                                .state_bytes = sizeof(ipc),
                                .merges = true,
                                .owns_receive = true,
                                .device_only = true,
                                .halo = &direct_method,
                                .on_stream = &triggered_engine,
                                .one_node = true,
                                .needs = needs,
                                .open = open_ipc,
                                .close = close_ipc,
                                .start = start,
                                .progress = progress,
                                .wait = finish};
