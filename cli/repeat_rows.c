/* Reads --rounds and --time, and names the times of rounds that stand alone. */
#include "cli/repeat_rows.h"

#include "base/error.h"

effort effort_from_options(context *ctx, const options *o, double default_seconds) {
    if (o->rounds > 0 && o->time >= 0)
        fail(ctx, STATUS_USAGE, "give --rounds or --time, not both");
    if (o->time == 0)
        fail(ctx, STATUS_USAGE, "--time must be above 0");
    return (effort){GREATER(o->rounds, 0), o->time > 0 ? o->time : default_seconds};
}

void put_repeated(value *row, const repeated *times) {
    put_integer(row, "rounds", times->rounds);
    put_microseconds(row, "cold_us", times->cold);
    put_microseconds(row, "median_us", times->whole.median);
    put_interval(row, "ci95_us", times->whole.low, times->whole.high);
}
