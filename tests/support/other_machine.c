/* A preload that shows another machine: its /sys and /proc/self/cgroup lie under OTHER_MACHINE. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Firn opens these files with "re", and the MPIs, which need the real ones, do not. */
static FILE *open_there(const char *call, const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = NULL;
    void *found = dlsym(RTLD_NEXT, call);
    memcpy(&real, &found, sizeof real);
    const char *root = getenv("OTHER_MACHINE");
    if (!root || strcmp(mode, "re") != 0 ||
        (strncmp(path, "/sys/", 5) != 0 && strcmp(path, "/proc/self/cgroup") != 0))
        return real(path, mode);
    char moved[PATH_MAX];
    snprintf(moved, sizeof moved, "%s%s", root, path);
    return real(moved, mode);
}

FILE *open_small(const char *path, const char *mode) __asm__("fopen");
FILE *open_large(const char *path, const char *mode) __asm__("fopen64");

FILE *open_small(const char *path, const char *mode) {
    return open_there("fopen", path, mode);
}

FILE *open_large(const char *path, const char *mode) {
    return open_there("fopen64", path, mode);
}
