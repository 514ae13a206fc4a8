/* Macros that define a wrapper for an MPI call. It calls the real one, and counts it only if it
 * succeeded.
 *
 * Each wrapper is exported under its PMPI_ name too, since that is what most Fortran bindings call.
 * So one wrapper serves every language. A call that is made within another is not counted again. */
#pragma once

#include <dlfcn.h>

#include "record/site.h"
#include "record/tally.h"

#define EXPORTED __attribute__((visibility("default")))

/* Open MPI 5 has the calls of MPI 4, except those for large counts, but still declares MPI 3. */
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define HAS_MPI_4_CALLS
#endif

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, lists and statements
#define LIST(...) __VA_ARGS__
#define AND_REQUEST(parameters) (LIST parameters, MPI_Request *request)
#define WITH_REQUEST(arguments) (LIST arguments, request)
#define AND_INFO(parameters) (LIST parameters, MPI_Info info, MPI_Request *request)
#define WITH_INFO(arguments) (LIST arguments, info, request)

/* Defines `name` with the given statements as its body. In them, `real` is the MPI library's own
 * function. */
#define REPLACE(name, parameters, ...) \
    EXPORTED int name parameters; \
    EXPORTED int name parameters { \
        static _Atomic(void *) looked_up; \
        void *address = atomic_load_explicit(&looked_up, memory_order_relaxed); \
        if (!address) \
            looked_up = address = dlsym(RTLD_NEXT, "P" #name); \
        __typeof__(name) *real = __extension__(__typeof__(name) *) address; \
        __VA_ARGS__ \
    } \
    EXPORTED extern __typeof__(name) P##name __attribute__((alias(#name)));

#define INTERCEPT_AROUND(name, parameters, arguments, before, counting, after) \
    REPLACE(name, parameters, \
        const void *caller = __builtin_return_address(0); \
        if (!tally_is_recording() || site_is_mpi_itself(caller)) \
            return real arguments; \
        before; \
        int64_t began = tally_call_begins(); \
        int code = real arguments; \
        tally_call_returned(began, caller); \
        if (code == MPI_SUCCESS) { \
            counting; \
        } \
        tally_call_ends(); \
        after; \
        return code;)

#define INTERCEPT(name, parameters, arguments, counting) INTERCEPT_AROUND(name, parameters, arguments, , counting, )

/* The status tells the source of an MPI_ANY_SOURCE receive, so we supply one if the program does
 * not. */
#define NEED_STATUS MPI_Status own; if (status == MPI_STATUS_IGNORE) status = &own
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
