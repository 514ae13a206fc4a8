/* Devices, and memory that other processes can map. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/machine.h"
#include "tests/support/fake_gpu/fake.h"

bool gpu_is_built(void) {
    return true;
}

static int chosen_device;
static gpu *all_gpus;

void gpu_choose_device(int local_rank) {
    chosen_device = local_rank;
}

void gpu_compute_open(gpu *g) {
    (void)g;
}

void gpu_compute_close(gpu *g) {
    (void)g;
}

int gpu_enter(gpu *g) {
    return g->info.device;
}

void gpu_leave(gpu *g, int earlier_device) {
    (void)g, (void)earlier_device;
}

gpu *gpu_open(gpu_failure_handler on_failure, void *data, char why[GPU_TEXT_BYTES]) {
    (void)on_failure, (void)data;
    long devices = machine_setting("FAKE_GPUS"), bytes = machine_setting("FAKE_GPU_BYTES");
    gpu *g = devices ? calloc(1, sizeof *g) : NULL;
    snprintf(why, GPU_TEXT_BYTES, "no CUDA device");
    if (g) {
        g->info =
            (gpu_info){.devices = (int)GREATER(devices, 1), .name = "fake", .cache_bytes = 1 << 16};
        g->info.mps_known = machine_setting("FAKE_GPU_OLD") != 1;
        g->info.mps = machine_setting("FAKE_GPU_MPS") == 1;
        g->finding = (gpu_finding){-1, -1};
        g->next = all_gpus;
        all_gpus = g;
        fake_streams_open(g);
        g->info.device = chosen_device % g->info.devices;
        snprintf(g->info.bus_id, sizeof g->info.bus_id, "bus%d", g->info.device);
        g->free_bytes = bytes < 0 ? (size_t)1 << 32 : (size_t)bytes;
    }
    return g;
}

void gpu_close(gpu *g) {
    for (int i = 0; g && i < MAX_BLOCKS; i++)
        if (g->blocks[i].address)
            abort(); /* a leak */
    if (g)
        fake_streams_close(g);
    for (gpu **link = &all_gpus; g && *link; link = &(*link)->next) {
        if (*link == g) {
            *link = g->next;
            break;
        }
    }
    free(g);
}

const gpu_info *gpu_describe(const gpu *g) {
    return &g->info;
}

size_t gpu_free_bytes(gpu *g) {
    return g->free_bytes;
}

bool gpu_can_access(gpu *g, int device, int peer) {
    (void)g;
    return device / 2 == peer / 2;
}

int gpu_set_peer_access(gpu *g, bool on) {
    (void)on;
    return (g->info.device ^ 1) < g->info.devices;
}

static block *find_block(gpu *g, const void *address) {
    for (int i = 0; i < MAX_BLOCKS; i++)
        if (g->blocks[i].address == address)
            return &g->blocks[i];
    abort();
}

static void *map_block(gpu *g, int descriptor, size_t bytes) {
    block *b = find_block(g, NULL);
    *b = (block){mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0), bytes,
                 descriptor, getpid()};
    if (b->address == MAP_FAILED)
        abort();
    return b->address;
}

void *gpu_allocate(gpu *g, gpu_memory kind, size_t bytes) {
    g->error = "cudaMalloc failed: out of memory";
    (void)kind;
    size_t charged = round_up(bytes, HUGE_PAGE_BYTES);
    if (charged > g->free_bytes)
        return NULL;
    int descriptor = memfd_create("device", 0);
    if (ftruncate(descriptor, (off_t)bytes + 1))
        abort();
    void *address = map_block(g, descriptor, bytes + 1);
    find_block(g, address)->charged = charged;
    g->free_bytes -= charged;
    return address;
}

/* As cudaFree does, this first waits for the device. */
void gpu_release(gpu *g, void *allocation) {
    gpu_finish_device(g);
    block *b = find_block(g, allocation);
    munmap(b->address, b->bytes);
    close(b->descriptor);
    b->address = NULL;
    g->free_bytes += b->charged;
}

void *gpu_pin(gpu *g, void *host, size_t bytes) {
    (void)g, (void)bytes;
    return host;
}

bool gpu_is_pinned(gpu *g, const void *host) {
    (void)g, (void)host;
    return false;
}

bool gpu_can_reach(gpu *g, const void *address) {
    for (g = all_gpus; g; g = g->next)
        for (const block *b = g->blocks; b < g->blocks + MAX_BLOCKS; b++)
            if (b->address && (uintptr_t)address - (uintptr_t)b->address < b->bytes)
                return true;
    return false;
}

void gpu_unpin(gpu *g, void *host) {
    (void)g, (void)host;
}

bool gpu_export(gpu *g, void *allocation, char handle[GPU_HANDLE_BYTES]) {
    memcpy(handle, find_block(g, allocation), sizeof(block));
    return true;
}

void *gpu_import(gpu *g, const char handle[GPU_HANDLE_BYTES]) {
    block theirs;
    char path[64];
    memcpy(&theirs, handle, sizeof theirs);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs.process, theirs.descriptor);
    g->error = "cudaIpcOpenMemHandle failed: invalid device context";
    if (theirs.process == getpid() || machine_setting("FAKE_GPU_BOUND") == g->info.device)
        return NULL;
    return map_block(g, open(path, O_RDWR), theirs.bytes);
}

void gpu_unimport(gpu *g, void *imported) {
    gpu_release(g, imported);
}

const char *gpu_error(const gpu *g) {
    return g->error;
}
