/* gpu.h on host memory. A stream does nothing until something waits for it, so code that forgets to
 * wait sees stale bytes. FAKE_GPUS and FAKE_GPU_BYTES set its size. FAKE_GPU_BOUND is a device that
 * sees no other, FAKE_GPU_OLD=1 a driver that knows no MPS, and FAKE_GPU_MPS=1 turns MPS on. */
#pragma once

#include <sched.h>
#include <stdlib.h>

#include "gpu/compute/compute.h"

enum { MAX_BLOCKS = 1024 };

/* One piece of queued work. It is called again until it returns true. */
typedef bool (*fake_step)(void *data);

/* What a cudaStream_t points to. */
typedef struct fake_stream {
    /* Copies the data. The stand-ins for other libraries reach it through here. */
    void (*add)(struct fake_stream *stream, fake_step step, const void *data, size_t bytes);
    struct operation *first, *last;
    uint64_t added, done;
    bool running;
    struct fake_stream *graph; /* into which it is being captured */
    struct fake_stream *next;  /* of the process */
} fake_stream;

#define FAKE_QUEUE(stream, step, type, ...) \
    (stream)->add(stream, step, &(type){__VA_ARGS__}, sizeof(type))

/* A handle too: another process maps the same file through /proc. */
typedef struct block {
    char *address;
    size_t bytes;
    int descriptor, process;
    size_t charged; /* to this GPU; nothing for an import */
} block;

typedef struct stream_position {
    fake_stream *stream;
    uint64_t steps;
} stream_position;

struct gpu {
    gpu_info info;
    fake_stream own[GPU_STREAMS], *streams[GPU_STREAMS];
    stream_position marks[GPU_MARKS];
    gpu_finding finding;
    block blocks[MAX_BLOCKS];
    size_t free_bytes;
    const char *error;
    struct gpu *next; /* of the process */
};

/* With FAKE_PEERS_NEED_CORES set, a stand-in does not start where its proxy thread would be held
 * to one core. */
static inline bool fake_proxy_is_confined(void) {
    cpu_set_t cpus;
    return getenv("FAKE_PEERS_NEED_CORES") && !sched_getaffinity(0, sizeof cpus, &cpus) &&
           CPU_COUNT(&cpus) == 1;
}

void fake_streams_open(gpu *g);
void fake_streams_close(gpu *g);
