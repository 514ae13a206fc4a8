/* The files that a command makes. */
#pragma once

#include "cli/session/session.h"
#include "io/safe_file.h"

/* For the process that has the output. Failures are noted in the context. */
void output_files_begin(session *s);
void output_files_note(session *s, const char *path, const char *use);
int output_files_make_folder(context *ctx, const char *folder);

void folder_path(char path[PATH_MAX], const char *folder, const char *name);

typedef struct folder_file {
    char path[PATH_MAX];
    safe_file file;
} folder_file;

/* NULL on failure. */
FILE *folder_file_open(context *ctx, folder_file *f, const char *folder, const char *name);
void folder_file_finish(session *s, folder_file *f, const char *use);
