/* Words failures, and passes news to the monitor. */
#include "comm/context.h"

#include <signal.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"

int context_fail(context *ctx, int status, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    return status_note(&ctx->failure, status, message);
}

static int launch_rank(const context *ctx) {
    return ctx->topology.launch_rank ? ctx->topology.launch_rank[ctx->rank] : ctx->rank;
}

void context_break(context *ctx, int status, const char *format, ...) {
    char cause[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(cause, format);
    failure found = {status};
    text_append(found.message, sizeof found.message, "rank %d on %s%s %s", launch_rank(ctx),
                ctx->topology.host, status == STATUS_STALLED ? "" : ":", cause);
    context_break_with(ctx, &found);
}

void context_break_with(context *ctx, const failure *cause) {
    status_note(&ctx->failure, cause->status, cause->message);
    ctx->broken = true;
    if (ctx->monitor && ctx->monitor->broken)
        ctx->monitor->broken(cause);
}

failure context_recover(context *ctx) {
    failure noted = ctx->failure;
    ctx->failure = (failure){STATUS_OK};
    ctx->broken = false;
    return noted;
}

void context_fail_mpi(context *ctx, int status, int code, const char *call) {
    char cause[MESSAGE_BYTES];
    int name_length = (int)strcspn(call, "(");
    port_describe_error(code, cause, sizeof cause);
    if (status == STATUS_CALL_FAILED)
        context_break(ctx, status, "%.*s failed: %s", name_length, call, cause);
    else
        context_fail(ctx, status, "rank %d on %s: %.*s failed: %s", launch_rank(ctx),
                     ctx->topology.host, name_length, call, cause);
}

void context_enter_phase(context *ctx, const char *phase) {
    if (ctx->monitor)
        ctx->monitor->phase = phase;
}

/* Only one thread writes the count, so it needs no locked instruction. */
static void count_waits(context *ctx, int change) {
    if (ctx->monitor) {
        atomic_int *waits = &ctx->monitor->waits;
        atomic_store_explicit(waits, atomic_load_explicit(waits, memory_order_relaxed) + change,
                              memory_order_relaxed);
    }
}

void context_begin_wait(context *ctx) {
    count_waits(ctx, 1);
}

int context_end_wait(context *ctx, int code) {
    count_waits(ctx, -1);
    context_beat(ctx);
    return code;
}

void context_note_signal(context *ctx) {
    static const char names[][8] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGTERM] = "SIGTERM",
        [SIGUSR1] = "SIGUSR1", [SIGUSR2] = "SIGUSR2", [SIGXCPU] = "SIGXCPU"};
    int number = ctx->monitor ? ctx->monitor->signal : 0;
    if (number)
        context_fail(ctx, STATUS_SIGNAL + number, "interrupted by %s",
                     number < (int)COUNT_OF(names) ? names[number] : "a signal");
}

static bool is_new_warning(monitor *m, const char *message) {
    uint64_t hash = random_hash_text(message);
    for (size_t i = 0; i < COUNT_OF(m->warned); i++)
        if (m->warned[i] == hash)
            return false;
    m->warned[m->warnings++ % COUNT_OF(m->warned)] = hash;
    return true;
}

void context_warn(context *ctx, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    if (ctx->rank == 0 && ctx->monitor && ctx->monitor->warn &&
        is_new_warning(ctx->monitor, message))
        ctx->monitor->warn(message);
}

void context_inform(context *ctx, const char *format, ...) {
    char message[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(message, format);
    if (ctx->rank == 0 && ctx->monitor && ctx->monitor->inform)
        ctx->monitor->inform(message);
}

void *context_allocate(context *ctx, size_t count, size_t item_bytes) {
    void *block = alloc_block(&ctx->resources, count, item_bytes);
    if (!block)
        context_fail(ctx, STATUS_NO_MEMORY,
                     "out of memory: rank %d on %s cannot have another %s; use more hosts or a "
                     "smaller problem",
                     ctx->rank, ctx->topology.host,
                     text_bytes((double)count * (double)item_bytes).text);
    return block;
}

bool context_grow(context *ctx, void *array_address, size_t bytes) {
    void *old = NULL;
    memcpy(&old, array_address, sizeof old);
    size_t had = alloc_bytes(old);
    if (old && had >= bytes)
        return true;
    void *grown = context_allocate(ctx, GREATER(bytes, had + had / 2), 1);
    if (!grown)
        return false;
    if (old)
        memcpy(grown, old, had);
    alloc_free(old);
    memcpy(array_address, &grown, sizeof grown);
    return true;
}
