/* A study labels its launches. Other files go by their names, less the rank count; three or more
 * that differ only in a last number, and ran under the same conditions, are launches. */
#include "report/configurations.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "report/comparison.h"

enum { LEAST_LAUNCHES = 3 };

typedef struct named_run {
    run_identity *identity;
    uint64_t conditions;
    char stem[LABEL_BYTES];
} named_run;

static void drop_rank_count(char *label, int ranks) {
    for (char *at = label, *end = NULL; *(at += strcspn(at, "0123456789")); at = end) {
        if (strtol(at, &end, 10) == ranks) {
            memmove(at + 1, end, strlen(end) + 1);
            *at = 'N';
            return;
        }
    }
}

static void drop_last_number(char *label) {
    size_t length = strlen(label);
    while (length && isdigit((unsigned char)label[length - 1]))
        length--;
    while (length && label[length] && strchr("-_. ", label[length - 1]))
        length--;
    label[length] = '\0';
}

static int by_stem(const void *first, const void *second) {
    const named_run *a = first, *b = second;
    int order = strcmp(a->stem, b->stem);
    return order ? order : a->identity->ranks - b->identity->ranks;
}

static void join_rank_counts(named_run *named, int count) {
    qsort(named, (size_t)count, sizeof *named, by_stem);
    for (int i = 0; i < count; i++)
        if ((i && !strcmp(named[i].stem, named[i - 1].stem)) ||
            (i + 1 < count && !strcmp(named[i].stem, named[i + 1].stem)))
            memcpy(named[i].identity->label, named[i].stem, LABEL_BYTES);
}

static void join_launches(named_run *named, int count) {
    qsort(named, (size_t)count, sizeof *named, by_stem);
    for (int first = 0, end = 0; first < count; first = end) {
        bool alike = true;
        for (; end < count && !by_stem(&named[first], &named[end]); end++)
            alike &= named[end].conditions == named[first].conditions;
        for (int i = first; alike && end - first >= LEAST_LAUNCHES && i < end; i++)
            memcpy(named[i].identity->label, named[i].stem, LABEL_BYTES);
    }
}

static run_identity identify(const saved_run *run) {
    const value *facts = value_find(run->root, "run"), *graph = value_find(run->root, "graph");
    double ranks =
        value_real(value_find(run->root, "partition"), "ranks", value_real(facts, "ranks", 0));
    return (run_identity){
        .ranks = ranks >= 0 && ranks < INT32_MAX ? (int)ranks : 0,
        .job = value_hash(
            value_find(graph, "vertices"),
            value_hash(value_find(graph, "edges"),
                       value_hash(value_find(value_find(run->root, "pattern"), "bytes"), 0))),
        .predicted = value_real(facts, "predicted", 0) > 0};
}

run_identity *identify_runs(context *ctx, const saved_runs *runs) {
    run_identity *all = NEW(ctx, run_identity, runs->count);
    named_run *named = NEW(ctx, named_run, runs->count);
    int count = 0;
    bool ranks_differ = false, labels_differ = false;
    for (int i = 0; all && i < runs->count; i++) {
        all[i] = identify(&runs->runs[i]);
        ranks_differ |= all[i].ranks != all[0].ranks;
    }
    name_trim shared = saved_runs_trim(runs);
    for (int i = 0; all && named && i < runs->count; i++) {
        const saved_run *run = &runs->runs[i];
        if (run->configuration) {
            const char *own = run->name + shared.before, *end = strstr(own, "/launches/");
            snprintf(all[i].label, LABEL_BYTES, "%.*s%s%s", end ? (int)(end - own) : 0, own,
                     end && *run->configuration ? " " : "", run->configuration);
            continue;
        }
        saved_run_label(run, shared, all[i].label, LABEL_BYTES / 2);
        named[count] = (named_run){&all[i]};
        memcpy(named[count].stem, all[i].label, LABEL_BYTES);
        drop_rank_count(named[count++].stem, all[i].ranks);
    }
    if (count && ranks_differ)
        join_rank_counts(named, count);
    for (int i = 0; i < count; i++) {
        named[i].conditions = conditions_hash(&runs->runs[named[i].identity - all]);
        memcpy(named[i].stem, named[i].identity->label, LABEL_BYTES);
        drop_last_number(named[i].stem);
    }
    if (count)
        join_launches(named, count);
    for (int i = 0; all && i < runs->count; i++)
        labels_differ |= strcmp(all[i].label, all[0].label) != 0;
    for (int i = 0; all && !labels_differ && i < runs->count; i++)
        if (!runs->runs[i].configuration)
            all[i].label[0] = '\0';
    for (int i = 0; all && i < runs->count; i++)
        while (strcmp(all[all[i].first_run].label, all[i].label) != 0)
            all[i].first_run++;
    alloc_free(named);
    return all;
}
