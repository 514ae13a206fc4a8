#include "tests/library/support.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HUNG_SECONDS = 60 };

static char description[2 * TEXT_BYTES];

static void report_hang(int signal_number) {
    (void)signal_number;
    static const char hung[] = "\n  hung\n";
    bool said = write(STDERR_FILENO, description, strlen(description)) >= 0 &&
                write(STDERR_FILENO, hung, sizeof hung - 1) >= 0;
    _exit(said ? 1 : 2);
}

void describe(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
    alarm(HUNG_SECONDS);
}

void fail_test(const char *file, int line, const char *format, ...) {
    char cause[4 * TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s\n  %s:%d: rank %d of %d: %s\n", description, file, line,
            rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD), cause);
    /* MPICH's launcher may lose what was printed just before an MPI_Abort. */
    _exit(1);
}

void expect_status(const char *file, int line, int status, int expected) {
    if (status != expected)
        fail_test(file, line, "status %d, not %d; the last error is '%s'", status, expected,
                  firn_error_message());
}

void check_same_on_all_ranks(MPI_Comm comm, const char *text) {
    char first[TEXT_BYTES] = "";
    snprintf(first, sizeof first, "%s", text);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    CHECK(!strcmp(first, text), "'%s' here, but '%s' on the first rank", text, first);
}

int rank_in(MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    return ranks;
}

void *allocate(int64_t count, size_t item_bytes) {
    void *memory = calloc((size_t)count * item_bytes + 1, 1);
    CHECK(memory, "out of memory");
    return memory;
}

void append(char text[TEXT_BYTES], const char *format, ...) {
    size_t length = strlen(text);
    CHECK(length + 2 < TEXT_BYTES, "too long: %s", text);
    if (length)
        text[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, TEXT_BYTES - length, format, arguments);
    va_end(arguments);
}

bool is_one_of(const char *word, const char *words) {
    char needle[TEXT_BYTES], haystack[TEXT_BYTES + 2];
    snprintf(needle, sizeof needle, " %s ", word);
    snprintf(haystack, sizeof haystack, " %s ", words);
    return strstr(haystack, needle);
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

uint64_t random_branch(uint64_t state, int branch) {
    state = random_next(&state) + (uint64_t)branch;
    return random_next(&state);
}

int random_below(uint64_t *state, int bound) {
    return (int)((random_next(state) >> 32) * (uint64_t)bound >> 32);
}

void random_order(uint64_t *state, int *order, int count) {
    for (int i = 0; i < count; i++) {
        int place = random_below(state, i + 1);
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}
