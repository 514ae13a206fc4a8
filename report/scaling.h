/* How a case fares as the ranks grow. */
#pragma once

#include "report/pool.h"

/* The same case at any rank count: one configuration, input, mode, size and engine. */
bool scaling_is_same(const pooled_case *a, const pooled_case *b);

/* That with the fewest ranks which has something to send, or NULL. */
const pooled_case *scaling_start(const pool *p, const pooled_case *c);

/* Whether the input grows with the ranks. */
bool scaling_is_weak(const pooled_case *start, const pooled_case *c);

/* Of a rank that computes on the CPU; otherwise 1. */
double scaling_threads(const pooled_case *c);

/* 1 if the time stays (weak), or falls as the ranks grow (strong). Computing on the CPU counts
 * threads. */
double scaling_efficiency(const pooled_case *start, const pooled_case *c);

/* The least efficient kernel on the ranks and in the configuration of `like`, or else `like`. */
const pooled_case *scaling_worst_kernel(const pool *p, const pooled_case *like);
