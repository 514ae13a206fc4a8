/* Writes, reads and checks test data, wherever it lives. None of it is collective. */
#pragma once

#include "comm/memory.h"
#include "gpu/compute/payload.h"

/* On a device this is only queued, until memory_finish or a check. */
void payload_fill(const memory *m, char *buffer, const payload *p);
void payload_fill_host(char *array, const payload *p);

/* The position of the first wrong byte, or -1. */
int64_t payload_check(const memory *m, const char *buffer, const payload *p);
int64_t payload_check_host(const char *array, const payload *p);
