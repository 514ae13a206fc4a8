#include "tests/library/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/compute/compute.h"
#include "tests/library/support.h"

static gpu *device;

/* Ranks of a test may share a card, which NCCL and NVSHMEM accept only with these settings. */
static void allow_shared_card(void) {
    char host[32];
    snprintf(host, sizeof host, "rank-%d", rank_in(MPI_COMM_WORLD));
    setenv("NCCL_HOSTID", host, false);
    setenv("NCCL_SOCKET_IFNAME", "lo", false);
    setenv("NCCL_IB_DISABLE", "1", false);
    setenv("NVSHMEM_REMOTE_TRANSPORT", "none", false);
    setenv("NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME", "lo", false);
    setenv("NVSHMEM_IGNORE_CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "1", false);
}

void memory_open(bool on_device) {
    char why[GPU_TEXT_BYTES] = "";
    allow_shared_card();
    device = on_device ? gpu_open(NULL, NULL, why) : NULL;
    CHECK(device || !on_device, "%s", why);
    if (device)
        gpu_compute_open(device);
}

void memory_close(void) {
    if (device)
        gpu_compute_close(device);
    gpu_close(device);
}

gpu *memory_gpu(void) {
    return device;
}

void *memory_stream(void) {
    return gpu_stream_handle(device, GPU_WORK);
}

bool memory_is_on_device(void) {
    return device;
}

char *memory_take(size_t bytes) {
    char *array = device ? gpu_allocate(device, GPU_DEVICE, bytes) : malloc(bytes);
    CHECK(array, "no room for %zu bytes", bytes);
    return array;
}

void memory_release(char *array) {
    if (device)
        gpu_release(device, array);
    else
        free(array);
}

void memory_copy(void *to, const void *from, size_t bytes) {
    if (bytes && device) {
        gpu_copy(device, GPU_WORK, to, from, bytes);
        gpu_finish(device, GPU_WORK);
    } else if (bytes) {
        memcpy(to, from, bytes);
    }
}
