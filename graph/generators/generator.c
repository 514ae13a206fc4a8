/* The table of generators, and the reading of their descriptions. */
#include "graph/generators/generator.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/collective.h"

static const generator *const generators[] = {&rgg_generator, &rmat_generator, &gnm_generator,
                                              &grid_generator};

bool generator_is_named(context *ctx, const char *input) {
    size_t letters = 0;
    while (isalnum((unsigned char)input[letters]))
        letters++;
    bool named = letters > 1 && input[letters] == ':' && input[letters + 1] != '/';
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        named |= !strcmp(input, generators[i]->name);
    return named && !collective_any(ctx, ctx->rank == 0 && !access(input, F_OK));
}

void generation_refuse(generation *job, const char *format, ...) {
    char cause[MESSAGE_BYTES];
    FORMAT_ARGUMENTS(cause, format);
    context_fail(job->ctx, STATUS_USAGE, "%.200s: %s", job->description, cause);
}

const setting *generation_find(const generation *job, const char *key) {
    for (int i = 0; i < job->setting_count; i++)
        if (!strcmp(job->settings[i].key, key))
            return &job->settings[i];
    return NULL;
}

int64_t generation_count(generation *job, const char *key, int64_t least, int64_t most,
                         int64_t otherwise) {
    const setting *given = generation_find(job, key);
    int64_t count = otherwise;
    if (!given && otherwise < 0)
        generation_refuse(job, "%s= is missing", key);
    else if (given && (!text_to_count(given->value, given->value_length, &count) || count < least ||
                       count > most))
        generation_refuse(job, "%s must be a whole number from %s to %s", key,
                          text_count(least).text, text_count(most).text);
    return job->ctx->failure.status ? least : count;
}

int64_t generation_scaled(const generation *job, int64_t count) {
    return __builtin_mul_overflow(count, job->copies, &count) ? INT64_MAX : count;
}

double generation_real(generation *job, const char *key, double most, double otherwise) {
    const setting *given = generation_find(job, key);
    double value = otherwise;
    if (given && (!text_to_real(given->value, given->value_length, &value) || value > most))
        generation_refuse(job, "%s must be a number from 0 to %g", key, most);
    return job->ctx->failure.status ? otherwise : value;
}

static void check_key(generation *job, const generator *model, const char *key) {
    name_hint hint = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(model->keys) && model->keys[i]; i++)
        name_hint_offer(&hint, model->keys[i]);
    name_hint_offer(&hint, "weights");
    name_hint_offer(&hint, "seed");
    name_hint_offer(&hint, "per-rank");
    if (strcmp(hint.nearest, key) != 0)
        generation_refuse(job, "%s has no key '%s'; %s", model->name, key, name_hint_text(&hint));
    else if (generation_find(job, key))
        generation_refuse(job, "%s is given twice", key);
}

/* An item without "=" is a switch that is on, such as "wrap". The exception is a leading number,
 * which is the value of the generator's first key. */
static void split_settings(generation *job, const generator *model, const char *text) {
    while (*text && !job->ctx->failure.status) {
        size_t length = strcspn(text, ","), key_length = strcspn(text, ",=");
        setting item = {.value = "1", .value_length = 1};
        snprintf(item.key, sizeof item.key, "%.*s", (int)LESSER(key_length, sizeof item.key), text);
        if (key_length < length) {
            item.value = text + key_length + 1;
            item.value_length = length - key_length - 1;
        } else if (!job->setting_count && isdigit((unsigned char)*text)) {
            snprintf(item.key, sizeof item.key, "%s", model->keys[0]);
            item.value = text;
            item.value_length = length;
        }
        check_key(job, model, item.key);
        /* check_key stops the loop at an unknown or repeated key, so this cannot overflow. */
        job->settings[job->setting_count++] = item;
        text += length + (text[length] == ',');
    }
}

static void read_weights(generation *job) {
    const setting *given = generation_find(job, "weights");
    if (!given || text_equals(given->value, given->value_length, "0"))
        return;
    job->weighted = true;
    if (text_equals(given->value, given->value_length, "random") ||
        text_equals(given->value, given->value_length, "1"))
        return;
    const char *colon = memchr(given->value, ':', given->value_length);
    size_t before = colon ? (size_t)(colon - given->value) : 0;
    int64_t most = 0;
    if (colon && text_to_count(given->value, before, &job->least_weight) &&
        text_to_count(colon + 1, given->value_length - before - 1, &most) &&
        job->least_weight <= most && most <= INT32_MAX)
        job->weight_choices = most - job->least_weight + 1;
    else
        generation_refuse(job,
                          "weights must be 'random', or a range of whole numbers such as 1:255");
}

int generator_run(context *ctx, const char *description, uint64_t seed, int ranks,
                  bool ignore_weights, edge_set *edges) {
    generation job = {.ctx = ctx, .description = description, .edges = edges};
    char name[32];
    size_t length = strcspn(description, ":");
    snprintf(name, sizeof name, "%.*s", (int)LESSER(length, sizeof name), description);
    name_hint hint = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(generators); i++) {
        const generator *model = generators[i];
        name_hint_offer(&hint, model->name);
        if (strcmp(name, model->name) != 0)
            continue;
        split_settings(&job, model, description + length + (description[length] == ':'));
        if (!job.setting_count)
            generation_refuse(&job, "give a size, as in %s", model->example);
        job.copies = generation_count(&job, "per-rank", 0, 1, 0) ? ranks : 1;
        read_weights(&job);
        job.weighted &= !ignore_weights;
        job.key = random_mix((uint64_t)generation_count(&job, "seed", 0, INT64_MAX, (int64_t)seed));
        job.weight_key = random_mix(~job.key);
        model->run(&job);
        return collective_agree(ctx);
    }
    generation_refuse(&job, "there is no such file, and no generator '%s'; %s", name,
                      name_hint_text(&hint));
    return ctx->failure.status;
}

bool generation_begin(generation *job, int64_t vertices, double edges) {
    if (job->ctx->failure.status ||
        edges_require_room(job->ctx, vertices, edges, job->weighted, job->description))
        return false;
    job->edges->vertices = vertices;
    if (edges > 2e7 * job->ctx->ranks * job->edges->lanes)
        context_inform(job->ctx, "generating %s", job->description);
    return true;
}

index_range generation_share(const generation *job, int64_t total, int lane) {
    int64_t first = share_start(total, job->ctx->rank, job->ctx->ranks);
    int64_t count = share_start(total, job->ctx->rank + 1, job->ctx->ranks) - first;
    return (index_range){first + share_start(count, lane, job->edges->lanes),
                         first + share_start(count, lane + 1, job->edges->lanes)};
}
