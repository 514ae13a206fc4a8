/* The host's side of base/transfer.h. */
#pragma once

#include "base/transfer.h"

void host_move(const segment *segments, int count, size_t item_bytes);
/* A copy that bypasses the cache where the processor can, and is ordered before later stores. */
void host_stream(char *to, const char *from, size_t bytes);

void host_fill(char *buffer, const payload *p);

/* The position of the first wrong byte, or -1. */
int64_t host_check(const char *buffer, const payload *p);

/* Loads a word of every cache line, and returns a value that depends on them all. */
uint64_t host_read(const char *buffer, size_t bytes);
