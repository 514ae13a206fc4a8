/* A result's rows, which may come from any release and may have been edited. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/saved_run.h"

#define LONGEST_US 1e15
#define SHORTEST_US 1e-6

const value *saved_rows(const saved_run *run) {
    const value *results = value_find(run->root, "results");
    return results && results->kind == VALUE_LIST ? results->first : NULL;
}

bool run_is_exact(const saved_run *run) {
    const value *facts = value_find(run->root, "run");
    return value_real(facts, "predicted", 0) > 0 || value_real(facts, "simulated", 0) > 0;
}

void saved_runs_note_missing(saved_runs *list, const value *launch) {
    const char *label = value_text(launch, "configuration"), *status = value_text(launch, "status");
    double ranks = value_real(launch, "ranks", 0);
    char point[sizeof list->first_absent];
    snprintf(point, sizeof point, "%.120s%s%.0f rank%s", label, *label ? " on " : "", ranks,
             ranks == 1 ? "" : "s");
    list->waiting += !strcmp(status, "waiting");
    if (value_find(launch, "error") && !list->failed++)
        snprintf(list->first_failure, sizeof list->first_failure, "%s%.150s (%.240s)",
                 *label ? "" : "on ", point, value_text(launch, "error"));
    /* A point is absent from its first entry until one is done. */
    if (value_real(launch, "launch", 0) == 1) {
        list->is_last_absent = true;
        if (!list->absent++)
            memcpy(list->first_absent, point, sizeof point);
    }
    if (list->is_last_absent && !strcmp(status, "done")) {
        list->is_last_absent = false;
        list->absent--;
    }
}

bool row_is_timed(const value *row) {
    double median = value_real(row, "median_us", 0);
    return median >= SHORTEST_US && median <= LONGEST_US;
}

row_times row_times_of(const value *row) {
    const value *interval = value_find(row, "ci95_us");
    double median = value_real(row, "median_us", 0);
    if (!interval || !interval->first)
        return (row_times){median, median, median};
    return (row_times){median, fmin(fmax(interval->first->real, median / 1000), median),
                       fmax(fmin(interval->last->real, median * 1000), median)};
}

void row_case_name(const value *row, bool with_extent, char *name, size_t capacity) {
    const char *words[] = {"mode",   "kernel", "device", "library", "host_memory",
                           "method", "op",     "engine", "sweep",   "memory"};
    const char *numbers[] = {"root", "m", "k", "n", "ranks"};
    name[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (*value_text(row, words[i]))
            text_append(name, capacity, "%s%.40s", name[0] ? " " : "", value_text(row, words[i]));
    for (size_t i = 0; i < COUNT_OF(numbers) - !with_extent; i++)
        if (value_find(row, numbers[i]))
            text_append(name, capacity, " %s=%.0f", numbers[i], value_real(row, numbers[i], 0));
    double size = value_real(row, "size_bytes", -1);
    /* Two sizes may round to one short form. */
    bool is_round = size >= 1024 && size < 0x1p40 && exp2(floor(log2(size))) == size;
    if (with_extent && is_round)
        text_append(name, capacity, " %s", text_bytes(size).text);
    else if (with_extent && size >= 0)
        text_append(name, capacity, " %.0f B", size);
}

name_trim saved_runs_trim(const saved_runs *runs) {
    const char *name = runs->count ? runs->runs->name : "", *last = strrchr(name, '/');
    size_t shared = 0;
    bool same_ending = last && runs->count > 1;
    for (bool same = true; same && name[shared];) {
        size_t length = shared + strcspn(name + shared, "/") + 1;
        same = name[length - 1];
        for (int i = 0; same && i < runs->count; i++)
            same = !strncmp(runs->runs[i].name, name, length);
        shared = same ? length : shared;
    }
    for (int i = 0; same_ending && i < runs->count; i++)
        same_ending = text_ends_with(runs->runs[i].name, last);
    return (name_trim){shared, same_ending ? strlen(last) : 0};
}

void saved_run_label(const saved_run *run, name_trim trim, char *label, size_t capacity) {
    const char *own = run->name + trim.before;
    size_t after = trim.after && trim.after < strlen(own) ? trim.after
                   : text_ends_with(own, ".json")         ? 5
                                                          : 0;
    snprintf(label, capacity, "%.*s", (int)(strlen(own) - after), own);
}
