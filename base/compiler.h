/* Compiler hints and two or three macros that every folder uses. */
#pragma once

#define FIRN_VERSION "0.1.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* For a loop written once and specialised by the constants that its callers pass. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Compiles a hot function twice and lets the loader choose, so one binary suits any x86-64. */
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && __GNUC__ >= 12
#define CPU_TUNED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define CPU_TUNED
#endif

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

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif
