/* Names the times of rounds that stand alone. */
#include "report/kernels/repeat_rows.h"

#include "comm/context.h"

void put_repeated(value *row, const repeated *times) {
    put_integer(row, "rounds", times->rounds);
    put_microseconds(row, "cold_us", times->cold);
    put_microseconds(row, "median_us", times->whole.median);
    put_interval(row, "ci95_us", times->whole.low, times->whole.high);
}
