/* Writes beside the target and renames over it. */
#include "io/safe_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/context.h"

static int cannot_write(context *ctx, const char *path, int cause) {
    return context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(cause));
}

static void choose_names(safe_file *file, const char *path) {
    if (!realpath(path, file->target))
        snprintf(file->target, sizeof file->target, "%s", path);
    const char *slash = strrchr(file->target, '/'), *name = slash ? slash + 1 : file->target;
    snprintf(file->temporary, sizeof file->temporary, "%.*s.%.200s.%ld.tmp",
             (int)(name - file->target), file->target, name, (long)getpid());
}

void safe_file_abandon(const char *path) {
    safe_file file;
    choose_names(&file, path);
    unlink(file.temporary);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    char ending[32];
    snprintf(ending, sizeof ending, ".%ld.tmp", (long)getpid());
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] == '.' && text_ends_with(entry->d_name, ending))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

int safe_file_open(context *ctx, safe_file *file, const char *path) {
    memset(file, 0, sizeof *file);
    file->path = path;
    struct stat old;
    bool exists = !stat(path, &old);
    if (exists ? access(path, W_OK) : errno != ENOENT)
        return cannot_write(ctx, path, errno);
    if (exists && !S_ISREG(old.st_mode)) {
        file->stream = fopen(path, "we");
        return file->stream ? STATUS_OK : cannot_write(ctx, path, errno);
    }
    choose_names(file, path);
    file->stream = fopen(file->temporary, "wxe");
    if (!file->stream)
        return cannot_write(ctx, path, errno);
    if (exists)
        fchmod(fileno(file->stream), old.st_mode & 0777);
    return STATUS_OK;
}

int safe_file_commit(context *ctx, safe_file *file) {
    bool written = !fflush(file->stream) && !ferror(file->stream);
    int cause = errno;
    if (fclose(file->stream) ||
        (written && file->temporary[0] && rename(file->temporary, file->target))) {
        written = false;
        cause = errno;
    }
    file->stream = NULL;
    if (written)
        return STATUS_OK;
    if (file->temporary[0])
        unlink(file->temporary);
    return cannot_write(ctx, file->path, cause ? cause : EIO);
}

void safe_file_discard(safe_file *file) {
    if (!file->stream)
        return;
    fclose(file->stream);
    file->stream = NULL;
    if (file->temporary[0])
        unlink(file->temporary);
}

bool safe_file_is_same(const char *path, const char *other) {
    struct stat a, b;
    return path && other && !stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

int safe_file_try(context *ctx, const char *path, const char *input) {
    if (safe_file_is_same(path, input))
        return context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: it is the input file", path);
    /* Opening and closing a FIFO as a test would give its reader an end of file. */
    struct stat target;
    if (!stat(path, &target) && S_ISFIFO(target.st_mode))
        return STATUS_OK;
    safe_file file;
    int status = safe_file_open(ctx, &file, path);
    safe_file_discard(&file);
    return status;
}
