/* The calls of firn.h that need no other rank's consent: exchanges, and questions. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "comm/halo/exchange.h"
#include "comm/halo/last_error.h"
#include "comm/halo/state.h"

static int refuse(const char *message) {
    return last_error_set(FIRN_ERROR_ARGUMENT, message);
}

/* An overdue exchange stays in flight, so that firn_halo_free can still complete it. */
static void set_overdue_aside(firn_halo *h) {
    if (UNLIKELY(h->ctx.failure.status == STATUS_STALLED))
        h->overdue = context_recover(&h->ctx);
}

void halo_inspect_device(firn_halo *h) {
    for (int direction = 0; direction < DIRECTIONS && !halo_ruin(h)->status; direction++) {
        transfer *t =
            h->alternatives[direction] ? h->alternatives[direction] : h->transfers[direction];
        if (t && t->queued)
            t->method->progress(t);
        set_overdue_aside(h);
    }
}

static inline int check_usable(firn_halo *h) {
    if (UNLIKELY(!h))
        return refuse("the halo is NULL");
    if (h->has_queued)
        halo_inspect_device(h);
    return UNLIKELY(halo_ruin(h)->status) ? last_error_from(halo_ruin(h)) : FIRN_SUCCESS;
}

static void keep_moving(void *halo) {
    firn_halo *h = halo;
    int device = halo_enter(h);
    if (!h->ctx.broken)
        h->current->method->progress(h->current);
    halo_leave(h, device);
}

static bool can_queue(const firn_halo *h, const transfer *t) {
    return h->has_stream && !h->shape.settings.host_waits && t->engine->on_stream == t->engine;
}

/* Waiting for a stream that is being captured would spoil the capture. */
static int refuse_capture(const firn_halo *h, const transfer *t) {
    char message[MESSAGE_BYTES];
    snprintf(
        message, sizeof message,
        "the stream is being captured, but %s; a CUDA graph needs memory=cuda, with engine=nccl or "
        "nvshmem, or on one node cuda-ipc or auto",
        !h->has_stream                 ? "firn_halo_set_stream has not named it"
        : h->shape.settings.host_waits ? "waiter=host was given"
        : h->alternatives[t->reduces]
            ? "another rank began this exchange before any gave its stream"
            : "this halo's engine makes the host wait");
    return last_error_set(FIRN_ERROR_UNAVAILABLE, message);
}

/* A kernel that met a host array would end all use of the GPU in the process. */
static bool can_reach(firn_halo *h, const void *array) {
    if (array == h->reachable[0] || array == h->reachable[1])
        return true;
    if (!gpu_can_reach(h->shape.memory.gpu, array))
        return false;
    h->reachable[1] = h->reachable[0];
    h->reachable[0] = array;
    return true;
}

static int check_device(firn_halo *h, const transfer *t, const void *from, const void *to) {
    if ((t->out->count && !can_reach(h, from)) || (t->in->count && !can_reach(h, to)))
        return refuse("the halo is on GPU memory, and the GPU cannot reach this array; take it "
                      "from cudaMalloc or firn_halo_allocate");
    return !t->queued && gpu_is_capturing(h->shape.memory.gpu, GPU_WORK) ? refuse_capture(h, t)
                                                                         : FIRN_SUCCESS;
}

static int begin(firn_halo *h, int direction, const void *from, void *to, combination how) {
    transfer *t = h->transfers[direction];
    if (!t)
        return refuse("the option direction has closed this halo to such exchanges");
    if (h->current)
        return refuse("the halo's last exchange has not been ended; two at once take two halos");
    if ((!from && t->out->count) || (!to && t->in->count))
        return refuse("an array that the exchange needs is NULL");
    transfer *other = h->alternatives[direction];
    if (other && other->method->alternative->carries(other, (uint64_t)h->exchanges[direction] + 1))
        t = other;
    int device = halo_enter(h);
    t->queued = can_queue(h, t);
    int code = h->shape.memory.gpu ? check_device(h, t, from, to) : FIRN_SUCCESS;
    if (code) {
        halo_leave(h, device);
        return code;
    }
    h->current = t;
    h->exchanges[direction] += t != other;
    h->has_queued |= t->queued;
    exchange_begin(t, from, to, how);
    halo_leave(h, device);
    if (UNLIKELY(h->ctx.broken))
        return last_error_from(&h->ctx.failure);

    if ((!t->engine->moves_alone || h->shape.memory.gpu) && !t->queued && port.can_poll) {
        h->in_flight = (in_flight){keep_moving, h};
        in_flight_add(&h->in_flight);
    }
    return FIRN_SUCCESS;
}

int firn_halo_update_begin(firn_halo *halo, const void *owned, void *ghosts) {
    int code = check_usable(halo);
    return code ? code : begin(halo, UPDATE, owned, ghosts, (combination){NUMBER_NONE});
}

int firn_halo_reduce_begin(firn_halo *halo, const void *ghosts, void *owned, MPI_Op op) {
    int code = check_usable(halo);
    if (code)
        return code;
    combination how;
    const char *refusal = element_combination(&halo->shape.element, op, &how);
    return refusal ? refuse(refusal) : begin(halo, REDUCE, ghosts, owned, how);
}

static int end(firn_halo *h, int direction) {
    if (!h)
        return check_usable(h);
    in_flight_hold(&h->in_flight);
    int code = check_usable(h);
    if (!code && (!h->current || h->current->reduces != (direction == REDUCE)))
        code = refuse(direction == UPDATE ? "no update has been begun on this halo"
                                          : "no reduction has been begun on this halo");
    if (!code) {
        int device = halo_enter(h);
        exchange_end(h->current);
        halo_leave(h, device);
        set_overdue_aside(h);
        code = check_usable(h);
    }
    if (!code) {
        in_flight_remove(&h->in_flight);
        h->copied_bytes = h->current->copied_bytes;
        h->current = NULL;
    }
    in_flight_release(&h->in_flight);
    return code;
}

int firn_halo_update_end(firn_halo *halo) {
    return end(halo, UPDATE);
}

int firn_halo_reduce_end(firn_halo *halo) {
    return end(halo, REDUCE);
}

int firn_halo_progress(firn_halo *halo) {
    if (!halo || !halo->current)
        return check_usable(halo);
    in_flight_hold(&halo->in_flight);
    if (port.can_poll && !halo->current->queued)
        keep_moving(halo);
    int code = check_usable(halo);
    in_flight_release(&halo->in_flight);
    return code;
}

int firn_halo_set_stream(firn_halo *halo, void *cuda_stream) {
    int code = check_usable(halo);
    if (code)
        return code;
    if (!halo->shape.memory.gpu)
        return refuse("a halo on host memory has no stream; create it with memory=cuda");
    if (halo->current)
        return refuse("the stream cannot change while an exchange is in flight");
    int device = halo_enter(halo);
    bool is_own = gpu_set_work_stream(halo->shape.memory.gpu, cuda_stream);
    halo_leave(halo, device);
    if (!is_own)
        return refuse("the stream is on another device than the one on which the halo was created");
    halo->has_stream = true;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (halo->alternatives[direction])
            halo->alternatives[direction]->method->alternative->take_over(
                halo->alternatives[direction]);
    return FIRN_SUCCESS;
}

/* NULL if the direction is closed. */
static const transfer *transfer_for(const firn_halo *h, int direction) {
    return h->has_stream && h->alternatives[direction] ? h->alternatives[direction]
                                                       : h->transfers[direction];
}

/* A halo that is open in one direction only names that engine for both. */
static const char *engine_for(const firn_halo *h, int direction) {
    return !h ? ""
              : transfer_for(h, h->transfers[direction] ? direction : !direction)->engine->name;
}

const char *firn_halo_engine(const firn_halo *halo) {
    return engine_for(halo, UPDATE);
}

const char *firn_halo_reduce_engine(const firn_halo *halo) {
    return engine_for(halo, REDUCE);
}

int firn_halo_figure(const firn_halo *halo, const char *name, int64_t *figure) {
    if (!halo || !name || !figure)
        return refuse("the halo, the figure's name or its place is NULL");
    const transfer closed = {0},
                   *update = halo->transfers[UPDATE] ? transfer_for(halo, UPDATE) : &closed,
                   *reduce = halo->transfers[REDUCE] ? transfer_for(halo, REDUCE) : &closed;
    const struct {
        const char *name;
        int64_t figure;
    } figures[] = {
        {"update_messages", update->messages},
        {"reduce_messages", reduce->messages},
        {"update_bytes", (int64_t)update->plan.out.payload_bytes},
        {"reduce_bytes", (int64_t)reduce->plan.out.payload_bytes},
        {"update_wire_bytes", update->wire_bytes},
        {"reduce_wire_bytes", reduce->wire_bytes},
        {"update_on_stream", update->engine && can_queue(halo, update)},
        {"reduce_on_stream", reduce->engine && can_queue(halo, reduce)},
        {"copied_bytes", halo->copied_bytes},
        {"choosing_us", (int64_t)(1e6 * halo->choosing_seconds)},
    };
    name_hint hint = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!strcmp(name, figures[i].name)) {
            *figure = figures[i].figure;
            return FIRN_SUCCESS;
        }
        name_hint_offer(&hint, figures[i].name);
    }
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "there is no figure '%.100s'; %s", name,
             name_hint_text(&hint));
    return refuse(message);
}
