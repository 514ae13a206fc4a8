#include "tests/library/memory.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/gpu.h"
#include "tests/library/support.h"

static gpu *device;

void memory_open(bool on_device) {
    char why[GPU_TEXT_BYTES] = "";
    device = on_device ? gpu_open(NULL, NULL, why) : NULL;
    CHECK(device || !on_device, "%s", why);
}

void memory_close(void) {
    if (device)
        gpu_close(device);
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
        gpu_copy(device, GPU_MAIN, to, from, bytes);
        gpu_finish(device, GPU_MAIN);
    } else if (bytes) {
        memcpy(to, from, bytes);
    }
}
