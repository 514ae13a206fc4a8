/* Reads Linux's /proc and /sys. A limit that cannot be read there is taken not to exist. */
#include "base/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void machine_allow_cpus(const cpu_mask *mask) {
    sched_setaffinity(0, sizeof *mask, (const cpu_set_t *)mask);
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

/* A limit may sit on any ancestor of the process's group, as Slurm's does. `entry` marks the
 * hierarchy in /proc/self/cgroup, and `root` is where it is mounted. */
static double least_of_groups(const char *entry, const char *root,
                              double (*limit_of)(const char *folder)) {
    char group[LINE_BYTES], folder[2 * LINE_BYTES];
    double least = INFINITY;
    if (!text_after("/proc/self/cgroup", entry, group))
        return least;
    for (;;) {
        snprintf(folder, sizeof folder, "%s%s", root, group);
        least = fmin(least, limit_of(folder));
        char *last = strrchr(group, '/');
        if (!last)
            return least;
        *last = '\0';
    }
}

static double number_in(const char *folder, const char *name, const char *label, double otherwise) {
    char path[3 * LINE_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return number_after(path, label, otherwise);
}

static double cores_of(double quota, double period) {
    return quota > 0 && period > 0 ? ceil(quota / period) : INFINITY;
}

static double cores_v1(const char *folder) {
    return cores_of(number_in(folder, "cpu.cfs_quota_us", "", 0),
                    number_in(folder, "cpu.cfs_period_us", "", 0));
}

static double cores_v2(const char *folder) {
    return cores_of(number_in(folder, "cpu.max", "", 0), number_in(folder, "cpu.max", " ", 0));
}

int machine_cpu_quota(void) {
    const char *const v1_entries[] = {":cpu:", ":cpu,cpuacct:", ":cpuacct,cpu:"};
    double cores = least_of_groups("0::", "/sys/fs/cgroup", cores_v2);
    for (size_t i = 0; i < COUNT_OF(v1_entries); i++)
        cores = fmin(cores, least_of_groups(v1_entries[i], "/sys/fs/cgroup/cpu", cores_v1));
    return (int)fmin(cores, INT_MAX);
}

/* Only anonymous memory counts as used, since the kernel gives the page cache back on demand. */
static double headroom(const char *folder, const char *limit_file, const char *in_use) {
    double limit = number_in(folder, limit_file, "", INFINITY);
    return limit < 0x1p60 ? limit - number_in(folder, "memory.stat", in_use, 0) : INFINITY;
}

static double headroom_v1(const char *folder) {
    return headroom(folder, "memory.limit_in_bytes", "total_rss ");
}

static double headroom_v2(const char *folder) {
    return headroom(folder, "memory.max", "anon ");
}

double machine_available_bytes(void) {
    const double margin = 128 << 20;
    double available = 1024 * number_after("/proc/meminfo", "MemAvailable:", 0x1p50);
    available = fmin(available, least_of_groups("0::", "/sys/fs/cgroup", headroom_v2));
    available = fmin(available, least_of_groups(":memory:", "/sys/fs/cgroup/memory", headroom_v1));
    return fmax(available - margin, 0);
}

/* The size of this core's largest cache. The first of the cores that share it identifies the
 * cache. */
static double largest_cache(int cpu, int *first_sharer) {
    enum { MOST_CACHES = 8 };
    double largest = 0;
    for (int index = 0; index < MOST_CACHES; index++) {
        char folder[LINE_BYTES];
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/cache/index%d", cpu, index);
        double bytes = 1024 * number_in(folder, "size", "", 0);
        if (bytes > largest) {
            largest = bytes;
            *first_sharer = (int)number_in(folder, "shared_cpu_list", "", cpu);
        }
    }
    return largest;
}

/* Not sysconf, which gives a whole socket's caches on AMD, and nothing on Arm. */
double machine_cache_bytes(const cpu_mask *cpus, int threads) {
    bool counted[CPU_LIMIT] = {false};
    double total = 0;
    for (int cpu = 0; cpu < CPU_LIMIT && threads > 0; cpu++) {
        int first = cpu;
        double bytes = has_cpu(cpus, cpu) ? largest_cache(cpu, &first) : 0;
        if (bytes > 0 && first >= 0 && first < CPU_LIMIT && !counted[first]) {
            counted[first] = true;
            total += bytes;
            threads--;
        }
    }
    return total > 0 ? total : 32 << 20;
}

double machine_resident_bytes(void) {
    return 1024 * number_after("/proc/self/status", "VmRSS:", 0);
}

double machine_peak_resident_bytes(void) {
    return 1024 * number_after("/proc/self/status", "VmHWM:", 0);
}

static long setting_of(const char *value) {
    return value && *value >= '0' && *value <= '9' ? strtol(value, NULL, 10) : -1;
}

long machine_setting(const char *name) {
    return setting_of(getenv(name));
}

bool machine_visit_launch_settings(void (*visit)(void *data, const char *name, const char *value),
                                   void *data) {
    FILE *file = fopen("/proc/self/environ", "re");
    if (!file)
        return false;
    char *entry = NULL;
    for (size_t capacity = 0; getdelim(&entry, &capacity, '\0', file) > 0;) {
        char *equals = strchr(entry, '=');
        if (equals) {
            *equals = '\0';
            visit(data, entry, equals + 1);
        }
    }
    free(entry);
    fclose(file);
    return true;
}

typedef struct wanted_setting {
    const char *name;
    long number;
} wanted_setting;

static void take_if_wanted(void *data, const char *name, const char *value) {
    wanted_setting *wanted = data;
    if (!strcmp(name, wanted->name))
        wanted->number = setting_of(value);
}

long machine_launch_setting(const char *name) {
    wanted_setting wanted = {name, -1};
    return machine_visit_launch_settings(take_if_wanted, &wanted) ? wanted.number
                                                                  : machine_setting(name);
}
