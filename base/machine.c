/* Reads Linux's /proc and control-group files; where they are missing, nothing is limited. */
#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/text.h"

enum { LINE_BYTES = 512 };

/* Finds the first line that holds `label`, and keeps what follows the label. */
static bool text_after(const char *path, const char *label, char rest[LINE_BYTES]) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *found = NULL;
    while (!found && fgets(rest, LINE_BYTES, file))
        found = strstr(rest, label);
    fclose(file);
    if (found) {
        found += strlen(label);
        memmove(rest, found, strlen(found) + 1);
        rest[strcspn(rest, "\n")] = '\0';
    }
    return found != NULL;
}

static double number_after(const char *path, const char *label, double otherwise) {
    char rest[LINE_BYTES], *end = NULL;
    if (!text_after(path, label, rest))
        return otherwise;
    double number = strtod(rest, &end);
    return end == rest ? otherwise : number;
}

static bool has_cpu(const cpu_mask *mask, int cpu) {
    return cpu < CPU_LIMIT && (mask->words[cpu / 64] >> (cpu % 64) & 1);
}

cpu_mask machine_allowed_cpus(void) {
    cpu_mask mask = {{0}};
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)&mask))
        mask.words[0] = 1;

    return mask;
}

int cpu_mask_count(const cpu_mask *mask) {
    int count = 0;
    for (int word = 0; word < CPU_MASK_WORDS; word++)
        count += __builtin_popcountll(mask->words[word]);
    return count;
}

void cpu_mask_describe(const cpu_mask *mask, char *text, size_t capacity) {
    text[0] = '\0';
    for (int cpu = 0; cpu < CPU_LIMIT; cpu++) {
        if (!has_cpu(mask, cpu))
            continue;
        int first = cpu;
        while (has_cpu(mask, cpu + 1))
            cpu++;
        text_append(text, capacity, "%s%d", text[0] ? "," : "", first);
        if (cpu > first)
            text_append(text, capacity, "-%d", cpu);
    }
}

int machine_cpu_quota(void) {
    double quota = number_after("/sys/fs/cgroup/cpu.max", "", 0);
    double period = number_after("/sys/fs/cgroup/cpu.max", " ", 0);
    return quota > 0 && period > 0 ? (int)ceil(quota / period) : INT_MAX;
}

typedef struct group_files {
    const char *entry, *root, *limit, *in_use;
} group_files;

/* A limit may sit on any ancestor of the process's group, as Slurm's does. Only anonymous memory
 * counts as used, since the kernel gives the page cache back on demand. */
static double group_headroom(const group_files *files) {
    char group[LINE_BYTES], path[2 * LINE_BYTES];
    double headroom = INFINITY;
    if (!text_after("/proc/self/cgroup", files->entry, group))
        return headroom;
    for (;;) {
        snprintf(path, sizeof path, "%s%s/%s", files->root, group, files->limit);
        double limit = number_after(path, "", INFINITY);
        if (limit < 0x1p60) {
            snprintf(path, sizeof path, "%s%s/memory.stat", files->root, group);
            headroom = fmin(headroom, limit - number_after(path, files->in_use, 0));
        }
        char *last = strrchr(group, '/');
        if (!last)
            return headroom;
        *last = '\0';
    }
}

double machine_available_bytes(void) {
    const group_files versions[] = {
        {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
        {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "},
    };
    const double margin = 128 << 20;
    double available = 1024 * number_after("/proc/meminfo", "MemAvailable:", 0x1p50);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        available = fmin(available, group_headroom(&versions[i]));
    return fmax(available - margin, 0);
}

double machine_cache_bytes(void) {
    long largest = 0;
#ifdef _SC_LEVEL3_CACHE_SIZE
    largest = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (largest <= 0)
        largest = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    return largest > 0 ? (double)largest : 32 << 20;
}

double machine_resident_bytes(void) {
    return 1024 * number_after("/proc/self/status", "VmRSS:", 0);
}

double machine_peak_resident_bytes(void) {
    return 1024 * number_after("/proc/self/status", "VmHWM:", 0);
}

long machine_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value >= '0' && *value <= '9' ? strtol(value, NULL, 10) : -1;
}
