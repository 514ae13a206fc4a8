/* What every test of libfirn needs: checks, random numbers, and the command line. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "include/firn.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PICK(state, array) ((array)[random_below(state, LENGTH(array))])

enum { MAX_RANKS = 8, MAX_ENGINES = 32, TEXT_BYTES = 512 };

typedef struct request {
    int first_seed, cases;
    int engine_count;
    const char *engines[MAX_ENGINES];
    char options[TEXT_BYTES]; /* for every halo of a trial */
} request;

/* The jobs. All are collective over MPI_COMM_WORLD, and end the program if a check fails. */
void test_exchanges(const request *r);
void test_types(const request *r);
void test_in_flight(const request *r);
void test_barrier(const request *r);
void test_bad_arguments(const request *r);
void test_out_of_turn(const request *r);
void test_deadline(const request *r);
void test_manners(const request *r);
void test_figures(const request *r);
void test_leaks(const request *r);
void test_last_communicators(const request *r);
void test_uneven_free(const request *r);
void test_locale(const request *r);
void test_stream(const request *r);
void test_stream_deadline(const request *r);
void test_stream_uneven_free(const request *r);

/* Names the case for any failure that follows, and gives it a minute before calling it hung. */
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void expect_status(const char *file, int line, int status, int expected);

#define CHECK(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))
#define EXPECT(call, expected) expect_status(__FILE__, __LINE__, call, expected)
#define SUCCEED(call) EXPECT(call, FIRN_SUCCESS)

/* Collective. */
void check_same_on_all_ranks(MPI_Comm comm, const char *text);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);

/* Zeroed, and never NULL. */
void *allocate(int64_t count, size_t item_bytes);

/* Adds a blank and more words to `text`. */
void append(char text[TEXT_BYTES], const char *format, ...) __attribute__((format(printf, 2, 3)));
bool is_one_of(const char *word, const char *words);

/* The state of a stream of random numbers of its own for each `branch`. */
uint64_t random_branch(uint64_t state, int branch);
uint64_t random_next(uint64_t *state);
int random_below(uint64_t *state, int bound);
/* Fills `order` with 0 to count - 1. */
void random_order(uint64_t *state, int *order, int count);
