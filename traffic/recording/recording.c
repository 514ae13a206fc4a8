/* Frees a recording, and adds up its totals. */
#include "traffic/recording/recording.h"

#include "base/alloc.h"

void recording_free(recording *r) {
    for (int i = 0; r && i < r->count; i++)
        alloc_free(r->exchanges[i].flows);
    alloc_free(r ? r->text : NULL);
    alloc_free(r);
}

static void add(call_totals *sum, call_totals more) {
    *sum = (call_totals){sum->count + more.count, sum->bytes + more.bytes,
                         sum->seconds + more.seconds};
}

call_totals recording_exchanged(const recording *r) {
    call_totals sum = {0};
    for (const recorded_exchange *e = r->exchanges; e < r->exchanges + r->count; e++)
        add(&sum, (call_totals){e->count, e->count * e->bytes, e->seconds});
    return sum;
}

call_totals recording_left_out(const recording *r) {
    call_totals sum = {0};
    for (int kind = 0; kind < LEFT_OUT_KINDS; kind++)
        add(&sum, r->left_out[kind]);
    return sum;
}
