/* Collects the legs of one exchange. The arrays are large, but pages that are never touched take no
 * memory. */
#include "record/flight.h"

#include <stdlib.h>

/* A stack walk takes microseconds, so only this many are made for each exchange that still lacks a
 * call site. */
enum { WALKS_FOR_A_SITE = 256 };

bool flight_open(flight *f, history *h) {
    *f = (flight){h,
                  {.sends = calloc(MOST_IN_FLIGHT, sizeof(leg)),
                   .sources = calloc(MOST_IN_FLIGHT, sizeof(leg)),
                   .count = 1},
                  .walks_left = WALKS_FOR_A_SITE,
                  .sent = calloc((size_t)h->ranks, sizeof *f->sent),
                  .received = calloc((size_t)h->ranks, sizeof *f->received)};
    return f->now.sends && f->now.sources && f->sent && f->received;
}

void flight_land(flight *f) {
    local_exchange *now = &f->now;
    if (f->counts && now->send_count + now->source_count && history_add(f->history, now))
        f->walks_left = WALKS_FOR_A_SITE;
    now->send_count = now->source_count = f->open_receives = 0;
    now->ticks = 0;
    now->address = NULL;
    f->has_unwaited = f->has_received = f->has_ended = false;
    f->number++;
}

void flight_note_site(flight *f, const void *caller) {
    if (f->now.address || f->now.send_count)
        return;
    f->now.address = site_of(caller, f->walks_left > 0);
    f->walks_left -= f->walks_left > 0;
}

void flight_send(flight *f, int target, int64_t bytes) {
    if (f->now.send_count == MOST_IN_FLIGHT)
        flight_land(f);
    int64_t number = f->sent[target]++;
    f->now.sends[f->now.send_count++] = (leg){target, bytes, bytes, number, number};
    amount *alike = &f->history->sizes[pattern_size_class(bytes)];
    alike->count += f->counts;
    alike->bytes += f->counts ? bytes : 0;
}

void flight_receive(flight *f, int source) {
    if (f->now.source_count == MOST_IN_FLIGHT)
        flight_land(f);
    int64_t number = f->received[source]++;
    f->now.sources[f->now.source_count++] = (leg){source, .first = number, .last = number};
    f->has_received = true;
}
