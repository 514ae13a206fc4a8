/* OpenMP threads. libfirn uses no threads, so none of its files includes this. */
#pragma once

#include "base/machine.h"

/* Runs the following loop's iterations on a thread each. An iteration is called a lane, and owns
 * its state, so results never depend on how many threads OpenMP really grants. */
#ifdef _OPENMP
#define PARALLEL_LANES _Pragma("omp parallel for schedule(static, 1)")
#define PRAGMA(words) _Pragma(#words)
#define PARALLEL_LANES_IF(worthwhile) PRAGMA(omp parallel for schedule(static, 1) if (worthwhile))
#define ONE_AT_A_TIME _Pragma("omp critical")
#else
#define PARALLEL_LANES_IF(worthwhile) (void)(worthwhile);
#define PARALLEL_LANES
#define ONE_AT_A_TIME
#endif

/* The cores of all this process's threads. */
cpu_mask threads_allowed_cpus(void);

/* Sets how many threads the process's parallel regions have, and returns that. If `asked` is 0, it
 * is OMP_NUM_THREADS where that is set, and otherwise `fair_share`. */
int threads_set(int asked, int fair_share);

/* How many threads a parallel region really gets. */
int threads_granted(void);
