/* Compiler hints and two or three macros that every folder uses. */
#pragma once

#include <stdint.h>

#define FIRN_VERSION "0.1.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Prefetches a cache line for writing, which takes it from any other core at once. On x86 the
 * builtin emits prefetchw only if the compiler is told that the processor has it. Processors
 * without it ignore the instruction, so it is safe to emit always. */
#ifdef __x86_64__
#define PREFETCH_TO_WRITE(address) __asm__ volatile("prefetchw (%0)" : : "r"(address))
#else
#define PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#endif

/* For a loop written once and specialised by the constants that its callers pass. */
#define SPECIALISED static inline __attribute__((always_inline))

/* Compiles a hot function twice and lets the loader choose, so one binary suits any x86-64. */
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__) && __GNUC__ >= 12
#define CPU_TUNED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define CPU_TUNED
#endif

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

/* Where part `index` begins when `total` things are cut into `parts`: floor(total·index/parts). */
static inline int64_t share_start(int64_t total, int64_t index, int64_t parts) {
    return total / parts * index + total % parts * index / parts;
}
