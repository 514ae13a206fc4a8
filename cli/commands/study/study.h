/* A study while it runs, for the parts of the command. */
#pragma once

#include "cli/commands/study/plan.h"
#include "cli/session/session.h"

typedef struct launch_record {
    bool is_done;
    double seconds;  /* 0 unless it ran this time */
    char error[240]; /* why it failed, or "" */
} launch_record;

typedef struct study {
    session *session;
    const char *folder;
    study_plan plan;
    int points;
    launch_record *records; /* point by point, and launch by launch within each */
    value *asked;           /* the study's question, with the files of its finished launches */
    value *checksums;       /* of the files that have been read */
} study;

/* A launch's file within the study's folder, as in launches/c1-4ranks-2.json. */
static inline short_text launch_file(const study_point *at, int launch, bool is_log) {
    short_text name;
    snprintf(name.text, sizeof name.text, "%s/c%d-%dranks-%d.%s", is_log ? "logs" : "launches",
             at->configuration + 1, at->ranks, launch + 1, is_log ? "txt" : "json");
    return name;
}

/* Marks the launches that are done already. Returns a descriptor that holds the folder's lock, or
 * -1. */
int study_claim_folder(study *s);

/* Shows what has been measured, and writes study.json and report.html. `status` is that of the
 * launching. */
void study_sum_up(study *s, int status);
