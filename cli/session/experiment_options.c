/* Reads the lists of engines, memories and sizes, and checks that the options fit together. */
#include "cli/session/experiment_options.h"

#include <string.h>

#include "base/text.h"
#include "cli/options/lists.h"
#include "comm/context.h"

/* The registry, and then `auto`. */
static const engine *offered_engine(size_t index) {
    return engine_at(index) ? engine_at(index) : engine_at(index - 1) ? &auto_engine : NULL;
}

static const char *engine_name(size_t index) {
    return offered_engine(index) ? offered_engine(index)->name : NULL;
}

static const char *memory_name(size_t index) {
    return memory_kind_at(index) ? memory_kind_at(index)->name : NULL;
}

static void add_size(context *ctx, experiment *e, int64_t size) {
    for (int i = 0; i < e->size_count; i++)
        if (e->sizes[i] == size)
            return;
    if (e->size_count == MAX_SIZES)
        context_fail(ctx, STATUS_USAGE, "--sizes has more than the limit of %d sizes", MAX_SIZES);
    else
        e->sizes[e->size_count++] = size;
}

void experiment_choose_sizes(context *ctx, const char *list, experiment *e) {
    for (char item[LIST_ITEM_BYTES]; !ctx->failure.status && list_next(&list, item);) {
        const char *colon = strchr(item, ':'), *second = colon ? colon + 1 : item;
        int64_t least = 0, most = 0;
        if (!text_to_count(item, strcspn(item, ":"), &least) ||
            !text_to_count(second, strlen(second), &most))
            context_fail(ctx, STATUS_USAGE,
                         "--sizes takes byte counts as in 8:1M or 0,8,1K, not '%s'", item);
        else if (least > most)
            context_fail(ctx, STATUS_USAGE,
                         "--sizes %s runs backwards; put the smaller size first, as in %s:%.*s",
                         item, second, (int)strcspn(item, ":"), item);
        else if (most > MAX_SIZE_BYTES)
            context_fail(ctx, STATUS_USAGE, "--sizes %s passes the limit of 1G", item);
        for (int64_t size = least; !ctx->failure.status && size <= most; size = size ? 2 * size : 1)
            add_size(ctx, e, size);
    }
}

static void read_delay(context *ctx, const char *text, experiment *e) {
    size_t length = strcspn(text, ":");
    int64_t rank = 0;
    if (!text[length] || !text_to_count(text, length, &rank) || rank >= ctx->ranks ||
        !text_to_seconds(text + length + 1, &e->delay_seconds) || e->delay_seconds > 1e6)
        context_fail(ctx, STATUS_USAGE,
                     "--delay takes a rank from 0 to %d and a time, as in 0:200us, not '%s'",
                     ctx->ranks - 1, text);
    e->delayed_rank = (int)LESSER(rank, ctx->ranks);
}

static void check_together(context *ctx, const options *o, const experiment *e) {
    if (o->neighborhood >= ctx->ranks)
        context_fail(ctx, STATUS_USAGE, "--neighborhood %lld is not a rank: they go from 0 to %d",
                     (long long)o->neighborhood, ctx->ranks - 1);
    if (e->hollow && !port.hollow)
        context_fail(
            ctx, STATUS_USAGE,
            "--payload none is for the simulator builds; a real run moves and checks every byte");
    if (e->mode->recorded && o->sizes)
        context_fail(ctx, STATUS_USAGE,
                     "replay sends the recorded sizes; latency, bandwidth and halo take --sizes");
    if (o->work_time >= 0 && e->work != WORK_SLEEP)
        context_fail(ctx, STATUS_USAGE, "--work-time applies only to --work sleep");
    if (ctx->failure.status)
        return;
    if (!e->mode->per_edge && !e->mode->recorded && (e->max_messages || e->walk_order))
        context_warn(ctx,
                     "%s changes nothing in %s mode, which sends one message to each neighbour",
                     e->max_messages ? "--max-messages" : "--order", e->mode->name);
    if (!e->mode->per_edge && !e->mode->halo && !e->mode->recorded && e->keep_percent < 100)
        context_warn(
            ctx, "--shrink changes nothing in %s mode, which sends one message to each neighbour",
            e->mode->name);
    if (e->queue && !experiment_uses_gpu(e))
        context_fail(ctx, STATUS_USAGE, "--queue puts rounds on a GPU's stream; add --memory cuda");
    if (e->read_received && experiment_uses_gpu(e))
        context_warn(ctx, "--read-received applies to host memory only");
}

void experiment_choose_engines(context *ctx, const options *o, experiment *e) {
    size_t chosen[MAX_CHOICES];
    e->engine_count = list_choose(ctx, "engine", o->engines, engine_name, chosen);
    for (int i = 0; i < e->engine_count; i++)
        e->engines[i] = offered_engine(chosen[i]);
    e->memory_count = list_choose(ctx, "memory", o->memories, memory_name, chosen);
    for (int i = 0; i < e->memory_count; i++)
        e->memories[i] = memory_kind_at(chosen[i]);
}

effort effort_from_options(context *ctx, const options *o, double default_seconds) {
    if (o->rounds > 0 && o->time >= 0)
        context_fail(ctx, STATUS_USAGE, "give --rounds or --time, not both");
    if (o->time == 0)
        context_fail(ctx, STATUS_USAGE, "--time must be above 0");
    return (effort){GREATER(o->rounds, 0), o->time > 0 ? o->time : default_seconds};
}

int experiment_from_options(context *ctx, const options *o, experiment *e) {
    effort asked = effort_from_options(ctx, o, 0.1);
    *e = (experiment){.mode = o->command->mode,
                      .default_sizes = !o->sizes,
                      .default_effort = !asked.rounds && !option_was_given(o, "--time"),
                      .rounds = asked.rounds,
                      .case_seconds = asked.seconds,
                      .warmup_rounds = o->warmup,
                      .check_rounds = o->check_rounds,
                      .queue = GREATER(o->queue, 0),
                      .rests = o->rest,
                      .keep_rounds = o->samples != NULL,
                      .buffer_limit_bytes = (size_t)o->max_buffers,
                      .in_flight = (int)o->window,
                      .stages = (int)GREATER(o->stages, 0),
                      .progress_calls = (int)o->progress_calls,
                      .seed = (uint64_t)o->seed,
                      .hollow = o->payload == PAYLOAD_NONE,
                      .walk_order = o->order == ORDER_CSR,
                      .rewrite = o->buffers == BUFFERS_REWRITE,
                      .read_received = o->read_received,
                      .reduces = o->direction == HALO_REDUCE,
                      .library_arrays = o->arrays == ARRAYS_LIBRARY,
                      .keep_percent = o->shrink,
                      .max_messages = GREATER(o->max_messages, 0),
                      .work = (work_kind)o->work,
                      .sleep_seconds = o->work_time,
                      .delayed_rank = -1};
    experiment_choose_engines(ctx, o, e);
    if (e->walk_order && o->directed)
        context_fail(
            ctx, STATUS_USAGE,
            "--order csr follows a rank's rows, which with --directed give only what it receives");
    /* A simulation repeats itself exactly, and every round of it is dear. */
    if (!port.real_time) {
        e->rounds += e->default_effort;
        e->warmup_rounds = GREATER(o->warmup, 0);
        e->check_rounds = option_was_given(o, "--check-rounds") ? o->check_rounds : 0;
    }
    experiment_choose_sizes(ctx,
                            o->sizes                                ? o->sizes
                            : !port.real_time && !e->mode->recorded ? "8,1K"
                                                                    : e->mode->default_sizes,
                            e);
    if (o->delay)
        read_delay(ctx, o->delay, e);
    check_together(ctx, o, e);
    return ctx->failure.status;
}

bool experiment_uses_gpu(const experiment *e) {
    for (int i = 0; i < e->memory_count; i++)
        if (e->memories[i]->space != SPACE_HOST)
            return true;
    return false;
}

bool options_want_gpu(const options *o) {
    return o->command &&
           ((o->command->wants_gpu && o->command->wants_gpu(o)) || o->device == DEVICE_CUDA ||
            strstr(o->memories, "cuda") || strstr(o->memories, "all"));
}
