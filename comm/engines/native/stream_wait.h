/* The host's wait for an exchange that the GPU carries. Not collective. */
#pragma once

#include "comm/engines/native/node_memory.h"
#include "comm/requests.h"

/* For a channel whose library does the waiting on the device, and cannot say for whom. Unless the
 * channel is `queued`, waits for GPU_MAIN until the deadline. */
static inline void stream_wait(channel *w) {
    for (idler idle = {0}; !w->queued && !w->ctx->broken && !gpu_poll(w->memory.gpu, GPU_MAIN);) {
        if (w->engine->progress)
            w->engine->progress(w);
        if (!node_memory_idle(w->ctx, &idle))
            continue;
        awaited neighbors = {0};
        char text[MESSAGE_BYTES / 2] = "";
        for (int i = 0; i < w->plan->in.count; i++)
            awaited_add(&neighbors, w->plan->in.links[i].rank);
        for (int i = 0; i < w->plan->out.count; i++)
            awaited_add(&neighbors, w->plan->out.links[i].rank);
        awaited_describe(w->ctx, &neighbors, text, sizeof text);
        context_break(w->ctx, STATUS_STALLED, "waits for %s, which exchanges with %s",
                      w->engine->name, text);
    }
}
