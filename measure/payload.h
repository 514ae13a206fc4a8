/* Writes, reads and checks test data, wherever it lives. None of it is collective. */
#pragma once

#include "comm/memory.h"
#include "gpu/compute/compute.h"

/* On a device this is only queued, until memory_finish or a check. */
void payload_fill(const memory *m, char *buffer, const payload *p);
void payload_fill_host(char *array, const payload *p);

/* The position of the first wrong byte, or -1. */
int64_t payload_check(const memory *m, const char *buffer, const payload *p);
int64_t payload_check_host(const char *array, const payload *p);

/* Checks that are only queued on the device. To learn what a finding means, the caller goes through
 * the same checks again with `found` set, and then gets its position from the one that it names. */
typedef struct queued_checks {
    int64_t count;
    gpu_finding found; /* its `check` is -1 while they are being queued */
} queued_checks;

/* As payload_check, which it is if `checks` is NULL. */
int64_t payload_check_among(queued_checks *checks, const memory *m, const char *buffer,
                            const payload *p);
