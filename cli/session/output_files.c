/* Makes folders, and lists each file in the output once it is whole. */
#include "cli/session/output_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/context.h"

void output_files_begin(session *s) {
    static const column columns[] = {
        {"file", "file", UNIT_TEXT, 32}, {"use", "use", UNIT_TEXT, 0}, {NULL}};
    output_list(&s->output, "files", columns, 0);
}

void output_files_note(session *s, const char *path, const char *use) {
    if (s->ctx->failure.status)
        return;
    value *row = output_row_begin(&s->output);
    put_text(row, "file", path);
    put_text(row, "use", use);
    output_row_end(&s->output);
}

int output_files_make_folder(context *ctx, const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) && errno != EEXIST && access(path, F_OK))
            return context_fail(ctx, STATUS_BAD_INPUT, "cannot make the folder %s: %s", path,
                                strerror(errno));
    }
    if (access(path, W_OK))
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write into %s: %s", folder, strerror(errno));
    return ctx->failure.status;
}

void folder_path(char path[PATH_MAX], const char *folder, const char *name) {
    snprintf(path, PATH_MAX, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

FILE *folder_file_open(context *ctx, folder_file *f, const char *folder, const char *name) {
    folder_path(f->path, folder, name);
    return ctx->failure.status || safe_file_open(ctx, &f->file, f->path) ? NULL : f->file.stream;
}

void folder_file_finish(session *s, folder_file *f, const char *use) {
    if (s->ctx->failure.status)
        safe_file_discard(&f->file);
    else
        safe_file_commit(s->ctx, &f->file);
    output_files_note(s, f->path, use);
}
