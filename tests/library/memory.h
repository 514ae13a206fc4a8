/* The memory of the halos' arrays, on the host or a GPU. Trials touch them only through here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void memory_open(bool on_device);
void memory_close(void);
bool memory_is_on_device(void);

/* On a GPU: the tests' own view of it, and the stream on which they touch the arrays. */
struct gpu *memory_gpu(void);
void *memory_stream(void);

char *memory_take(size_t bytes);
void memory_release(char *array);

/* To or from such an array. It is done on return. */
void memory_copy(void *to, const void *from, size_t bytes);
