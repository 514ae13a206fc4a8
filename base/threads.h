/* OpenMP threads. The library has none, and so never includes this. */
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

/* Sets the size of the process's parallel regions, and returns it. With 0 `asked` that is
 * OMP_NUM_THREADS, or else `fair_share`. */
int threads_set(int asked, int fair_share);

/* How many threads a parallel region really gets. */
int threads_granted(void);
