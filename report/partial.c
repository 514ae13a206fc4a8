/* One write puts new rows and a new ending over the old ending, so the file is always whole. */
#include "report/partial.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/context.h"
#include "report/writers.h"

static const char ending[] = "\n  ],\n  \"complete\": false\n}\n";
enum { ENDING_BYTES = sizeof ending - 1 };

static void give_up(partial_result *p, context *ctx) {
    context_warn(ctx, "cannot write %s: %s; a killed run would lose its further rows", p->path,
                 strerror(errno));
    p->given_up = true;
}

static void create(partial_result *p, context *ctx, const char *target) {
    struct stat earlier;
    bool exists = !stat(target, &earlier);
    /* A pipe or a device has no place beside it. */
    p->given_up = exists && !S_ISREG(earlier.st_mode);
    if (p->given_up)
        return;
    snprintf(p->path, sizeof p->path, "%s.partial", target);
    unlink(p->path);
    p->descriptor = open(p->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         exists ? earlier.st_mode & 0666 : 0666);
    p->open = p->descriptor >= 0;
    if (!p->open)
        give_up(p, ctx);
}

static bool write_after_rows(const partial_result *p, const char *text, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t more = pwrite(p->descriptor, text + done, bytes - done, p->rows_end + (off_t)done);
        if (more <= 0)
            return false;
        done += (size_t)more;
    }
    return true;
}

static bool append(partial_result *p, const value *root, const value *rows) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return false;
    if (!p->last_row)
        json_write_opening(out, root, rows);
    for (const value *row = p->last_row ? p->last_row->next : rows->first; row; row = row->next)
        json_write_member(out, row, 2, row == rows->first);
    bool spelled = fputs(ending, out) >= 0 && !ferror(out);
    bool written = !fclose(out) && spelled && write_after_rows(p, text, bytes);
    free(text);
    if (written) {
        p->rows_end += (off_t)(bytes - ENDING_BYTES);
        p->last_row = rows->last;
    }
    return written;
}

void partial_update(partial_result *p, context *ctx, const char *target, const value *root,
                    const value *rows) {
    if (!p->open && !p->given_up)
        create(p, ctx, target);
    if (p->given_up || append(p, root, rows))
        return;
    give_up(p, ctx);
    /* The old ending still fits on a full disk. */
    if (!p->last_row || ftruncate(p->descriptor, p->rows_end + ENDING_BYTES))
        return;
    write_after_rows(p, ending, ENDING_BYTES);
}

void partial_close(partial_result *p, context *ctx, bool saved) {
    if (!p->open)
        return;
    close(p->descriptor);
    p->open = false;
    if (saved || !p->last_row)
        unlink(p->path);
    else
        context_warn(ctx, "the finished rows are in %s", p->path);
}
