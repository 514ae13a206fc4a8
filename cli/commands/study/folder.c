/* A study's folder: one study at a time, and only launches that answer one question. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/commands/study/question.h"
#include "cli/session/output_files.h"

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

static void find_done_launches(study *s) {
    char path[PATH_MAX];
    for (int point = 0; point < s->points && !s->session->ctx->failure.status; point++) {
        study_point at = plan_point(&s->plan, point);
        value_free(question_ask(s, &at));
        for (int round = 0; round < s->plan.launches; round++) {
            folder_path(path, s->folder, launch_file(&at, round, false).text);
            s->records[point * s->plan.launches + round].is_done = !access(path, F_OK);
        }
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
    if (ctx->failure.status)
        return -1;
    folder_path(path, s->folder, "logs/lock");
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        context_fail(ctx, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    else if (flock(file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        context_fail(ctx, STATUS_BAD_INPUT, "another study is running in %s", s->folder);
    else
        question_open(s, has_results(s));
    find_done_launches(s);
    return file;
}
