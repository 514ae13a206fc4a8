/* What the readers of traffic tables share. None of it is collective. */
#pragma once

#include "io/table.h"
#include "traffic/matrix.h"

#define BYTES_FAULT "%s is not a whole number of bytes from 0 to 2^53"
#define DOUBTFUL_UNITS                                                                            \
    "kb mb gb tb kbyte kbytes mbyte mbytes gbyte gbytes kilobytes megabytes gigabytes thousands " \
    "millions bits kbit "                                                                         \
    "mbit gbit"

typedef struct entry_sink {
    context *ctx;
    text_block *block;
    traffic_matrix *p;
    decimal_mark decimal;
} entry_sink;

bool is_byte_count(double bytes);

/* Finds a heading's unit in bytes, such as 1024 for "size (KiB)". An ambiguous unit is a fault. */
bool entry_read_unit(text_block *block, field heading, double *unit);

/* An empty field is 0, and so is R's NA. The number is multiplied by `unit`. */
bool entry_read_bytes(const entry_sink *to, field f, double unit, int64_t *bytes);
bool entry_read_rank(const entry_sink *to, field f, const char *what, int64_t *rank);

/* Adds `messages` messages with `bytes` in all, split as evenly as possible. What a rank sends to
 * itself crosses no network, and is dropped. */
void entry_add(const entry_sink *to, int64_t source, int64_t target, int64_t messages,
               int64_t bytes);

/* Reads a square table of the bytes that each row's rank sends to each column's. */
bool square_read(const entry_sink *to, const table *t);

/* Reads the output of Open MPI's pml_monitoring, with all ranks' files concatenated. */
bool monitoring_read(const entry_sink *to, const char *path);
