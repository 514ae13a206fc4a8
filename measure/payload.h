/* Writes, reads and checks test data, wherever it lives. None of it is collective. */
#pragma once

#include "comm/memory.h"
#include "gpu/compute/payload.h"

/* On a device this is only queued, until memory_finish or a check. */
void payload_fill(const memory *m, char *buffer, const payload *p);
void payload_fill_host(char *buffer, const payload *p);

/* The position of the first wrong byte, or -1. */
int64_t payload_check(const memory *m, const char *buffer, const payload *p);
int64_t payload_check_host(const char *buffer, const payload *p);

/* Loads a word of every cache line on the host, and returns a value that depends on them all. */
uint64_t payload_read(const char *buffer, size_t bytes);
