/* What the operating system grants this process. None of it is collective. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CPU_MASK_WORDS = 32, CPU_LIMIT = CPU_MASK_WORDS * 64 };

typedef struct cpu_mask {
    uint64_t words[CPU_MASK_WORDS];
} cpu_mask;

cpu_mask machine_allowed_cpus(void);
/* For the calling thread, and those that it starts. CPUs outside the control group are left out. */
void machine_allow_cpus(const cpu_mask *mask);
int cpu_mask_count(const cpu_mask *mask);

/* Writes the mask as a list such as "0-3,8". */
void cpu_mask_describe(const cpu_mask *mask, char *text, size_t capacity);

/* How many cores' worth of CPU time the cgroup quotas allow, or INT_MAX. */
int machine_cpu_quota(void);

/* The least of what the host and the control group have left, less a margin. */
double machine_available_bytes(void);
/* The total size of the last-level caches that `threads` threads on these cores can use, or a guess
 * if the system does not say. */
double machine_cache_bytes(const cpu_mask *cpus, int threads);
double machine_resident_bytes(void);
double machine_peak_resident_bytes(void);

/* An environment variable's value as a number, or -1. */
long machine_setting(const char *name);

/* These read the environment as it was when the process started, since MPI_Init adds and overwrites
 * variables. machine_visit_launch_settings returns false if the system does not show it. */
long machine_launch_setting(const char *name);
bool machine_visit_launch_settings(void (*visit)(void *data, const char *name, const char *value),
                                   void *data);
