/* A study's folder: one study at a time, and only launches that answer one question. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/study/study.h"
#include "cli/session/output_files.h"
#include "report/writers.h"

/* What a later call must share with this one. It may add rank counts and launches. */
static char *spell_question(const study_plan *p, size_t *bytes) {
    char *text = NULL;
    FILE *out = open_memstream(&text, bytes);
    const value *parts[] = {p->command, p->builds, p->settings};
    for (size_t i = 0; out && i < COUNT_OF(parts); i++) {
        json_write(out, parts[i], 2);
        fputc('\n', out);
    }
    if (out)
        fclose(out);
    return text;
}

static bool has_results(const study *s) {
    char path[PATH_MAX];
    folder_path(path, s->folder, "launches");
    DIR *folder = opendir(path);
    bool found = false;
    for (const struct dirent *entry = NULL; folder && !found && (entry = readdir(folder));)
        found = entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return found;
}

static double modified_at(const struct stat *file) {
    return (double)file->st_mtim.tv_sec + 1e-9 * (double)file->st_mtim.tv_nsec;
}

/* A build or an input that is newer than a launch's result is no longer what that measured. */
static void refuse_newer_files(study *s, const study_point *at, const struct stat *result) {
    context *ctx = s->session->ctx;
    study_plan bare = s->plan;
    bare.launcher = NULL;
    value *words = value_new(ctx, VALUE_LIST);
    plan_spell_launch(&bare, at, NULL, words, NULL);
    struct stat file;
    for (const value *word = words ? words->first : NULL; word && !ctx->failure.status;
         word = word->next)
        if (!stat(word->text, &file) && S_ISREG(file.st_mode) &&
            modified_at(&file) > modified_at(result))
            context_fail(ctx, STATUS_BAD_INPUT,
                         "%s has changed since the launches in %s were made; give this study a "
                         "folder of its own",
                         word->text, s->folder);
    value_free(words);
}

static void find_done_launches(study *s) {
    char path[PATH_MAX];
    struct stat result;
    for (int i = 0; i < s->points * s->plan.launches && !s->session->ctx->failure.status; i++) {
        study_point at = plan_point(&s->plan, i / s->plan.launches);
        folder_path(path, s->folder, launch_file(&at, i % s->plan.launches, false).text);
        if ((s->records[i].is_done = !stat(path, &result)))
            refuse_newer_files(s, &at, &result);
    }
}

int study_claim_folder(study *s) {
    context *ctx = s->session->ctx;
    char path[PATH_MAX];
    const char *const inner[] = {"launches", "logs"};
    for (size_t i = 0; i < COUNT_OF(inner) && !ctx->failure.status; i++) {
        folder_path(path, s->folder, inner[i]);
        output_files_make_folder(ctx, path);
    }
    size_t bytes = 0;
    char *question = spell_question(&s->plan, &bytes), *earlier = NEW(ctx, char, bytes + 1);
    folder_path(path, s->folder, "logs/question");
    int file =
        ctx->failure.status || !question ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    ssize_t got = 0;
    bool is_locked = file >= 0 && flock(file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    /* A question that has no answer yet, perhaps for a typing error, may be replaced. */
    if (file >= 0 && !is_locked && !has_results(s) && ftruncate(file, 0))
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    if (is_locked)
        context_fail(ctx, STATUS_BAD_INPUT, "another study is running in %s", s->folder);
    else if (file < 0 || (got = read(file, earlier, bytes + 1)) < 0 ||
             (!got && write(file, question, bytes) != (ssize_t)bytes))
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    else if (got && ((size_t)got != bytes || memcmp(earlier, question, bytes) != 0))
        context_fail(ctx, STATUS_BAD_INPUT,
                     "%s holds a study of another command, builds or settings; give this one a "
                     "folder of its own",
                     s->folder);
    free(question);
    alloc_free(earlier);
    find_done_launches(s);
    return file;
}
