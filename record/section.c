/* Numbers that grow with the run are padded to a fixed width, so that a longer run does not make a
 * larger file. */
#include "record/section.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/compiler.h"

enum { LONGEST_LINE_BYTES = 2 * SITE_BYTES };

typedef struct writer {
    text_sink sink;
    void *data;
    double tick_ns;
    size_t bytes;
    char text[SECTION_PIECE_BYTES];
} writer;

static void PRINTF_LIKE(2) say(writer *w, const char *format, ...) {
    if (w->bytes + LONGEST_LINE_BYTES > sizeof w->text) {
        w->sink(w->data, w->text, w->bytes);
        w->bytes = 0;
    }
    va_list arguments;
    va_start(arguments, format);
    w->bytes += (size_t)vsnprintf(w->text + w->bytes, LONGEST_LINE_BYTES, format, arguments);
    va_end(arguments);
}

static long long ns(const writer *w, int64_t ticks) {
    return (long long)((double)GREATER(ticks, 0) * w->tick_ns);
}

/* A run of sends with one target and the same bytes is one row. */
static void write_sends(writer *w, const local_exchange *e) {
    for (const leg *run = e->sends, *end = run + e->send_count, *next = run; run < end;
         run = next) {
        int64_t first = run->first, last = run->last;
        for (; next < end && next->peer == run->peer && next->bytes == run->bytes; next++) {
            first = LESSER(first, next->first);
            last = GREATER(last, next->last);
        }
        say(w, "to %d %td %15lld %10lld %10lld\n", run->peer, next - run,
            (long long)run->bytes * (next - run), (long long)first, (long long)last);
    }
}

void section_write(const history *h, text_sink sink, void *data) {
    static const char *const names[] = LEFT_OUT_NAMES;
    writer w = {sink, data, 1e9 * h->tick_seconds};
    say(&w, "rank %d %15lld\n", h->rank, ns(&w, h->run_ticks));
    for (const local_exchange *e = h->first; e; e = e->next) {
        say(&w, "exchange %10lld %15lld\n", (long long)e->count, ns(&w, e->ticks));
        if (e->site[0])
            say(&w, "site %s\n", e->site);
        write_sends(&w, e);
        for (const leg *from = e->sources; from < e->sources + e->source_count; from++)
            say(&w, "from %d %10lld %10lld\n", from->peer, (long long)from->first,
                (long long)from->last);
    }
    for (int target = 0; target < h->ranks; target++)
        if (h->mixed[target].count)
            say(&w, "mixed %d %10lld %15lld\n", target, (long long)h->mixed[target].count,
                (long long)h->mixed[target].bytes);
    if (h->mixed_ticks)
        say(&w, "mixed-time %15lld\n", ns(&w, h->mixed_ticks));
    for (int size = 0; size < SIZE_CLASSES; size++)
        if (h->sizes[size].count)
            say(&w, "size %lld %10lld %15lld\n", (long long)pattern_class_limit(size),
                (long long)h->sizes[size].count, (long long)h->sizes[size].bytes);
    for (const amount *kind = h->left_out; kind < h->left_out + LEFT_OUT_KINDS; kind++)
        if (kind->count)
            say(&w, "left-out %s %10lld %15lld %15lld\n", names[kind - h->left_out],
                (long long)kind->count, (long long)kind->bytes, ns(&w, kind->ticks));
    say(&w, "done\n");
    sink(data, w.text, w.bytes);
}
