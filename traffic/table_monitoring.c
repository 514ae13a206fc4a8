/* Each rank's file has lines "E source target N bytes M msgs sent" for the program's messages, and
 * I lines for the MPI library's own if those are kept apart. Only those two are read: S and R lines
 * are one-sided, and C lines repeat what is in I or E. Each rank also writes a D line that lists
 * the ranks of MPI_COMM_WORLD, which shows whether a file is missing. */
#include "base/text.h"
#include "traffic/table_entries.h"

enum { LINE_WORDS = 7 };

static bool read_flow(const entry_sink *to, const field *words, int count) {
    int64_t source = 0, target = 0, bytes = 0, messages = 0;
    if (count < LINE_WORDS || !field_is(words[4], "bytes") || !field_is(words[6], "msgs"))
        return block_fault(to->block, "expected 'E SOURCE TARGET N bytes M msgs sent'");
    if (!entry_read_rank(to, words[1], "source", &source) ||
        !entry_read_rank(to, words[2], "target", &target) ||
        !entry_read_bytes(to, words[3], 1, &bytes) ||
        !field_to_count(to->block, words[5], "message count", &messages))
        return false;
    entry_add(to, source, target, GREATER(messages, bytes > 0), bytes);
    return true;
}

bool monitoring_read(const entry_sink *to, const char *path) {
    int writers = 0, world = 0;
    for (row line; !to->ctx->failure.status && next_data_row(to->block, SEPARATOR_BLANK, &line);) {
        field words[LINE_WORDS];
        int count = row_split_words(line, words, LINE_WORDS);
        if (text_is_listed(words[0].text, words[0].length, "E I") && !read_flow(to, words, count))
            return false;
        if (field_is(words[0], "D") && field_is(words[1], "MPI_COMM_WORLD")) {
            world = LESSER(count - 3, MAX_PATTERN_RANKS);
            writers++;
        }
    }
    to->p->ranks = GREATER(to->p->ranks, world);
    if (writers && writers != world)
        context_fail(
            to->ctx, STATUS_BAD_INPUT,
            "%s has the monitoring of %d of the job's %d ranks; join all their files, as in "
            "'cat NAME.*.prof > all.prof'",
            path, writers, world);
    return to->p->ranks || block_fault(to->block, "the file has no traffic");
}
