/* libfirn-record.so: opens the file when MPI starts, and writes the pattern when it ends. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/tally.h"
#include "traffic/pattern_format.h"

/* The path is absolute, since the application may change its folder. */
static struct {
    bool active;
    int rank, ranks;
    char path[PATH_MAX], temporary[PATH_MAX + 32];
} recording;

/* Handles differ between the two families, so the first call would crash. */
static void refuse_another_mpi(void) {
    char version[8192] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
    bool suits = !strstr(version, "MPICH");
#else
    bool suits = !strstr(version, "Open MPI");
#endif
    if (suits)
        return;
    fprintf(stderr,
            "firn: error: the program uses %.*s, and libfirn-record.so was built with another MPI; "
            "build it with make MPICC=<that MPI's mpicc>\n",
            (int)strcspn(version, ",\n"), version);
    exit(1);
}

static bool cannot_write(const char *path) {
    fprintf(stderr, "firn: error: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

/* Tried before the application has done anything that a failure would waste. */
static bool try_file(const char *path) {
    char folder[PATH_MAX / 2] = "";
    if (!realpath(path, recording.path)) {
        if (path[0] != '/' && !getcwd(folder, sizeof folder))
            return cannot_write(path);
        snprintf(recording.path, sizeof recording.path, "%s%s%s", folder, folder[0] ? "/" : "",
                 path);
    }
    struct stat earlier;
    if (!stat(recording.path, &earlier) && !S_ISREG(earlier.st_mode)) {
        errno = S_ISDIR(earlier.st_mode) ? EISDIR : EINVAL;
        return cannot_write(path);
    }
    snprintf(recording.temporary, sizeof recording.temporary, "%s.%ld.tmp", recording.path,
             (long)getpid());
    FILE *trial = fopen(recording.temporary, "wxe");
    return (trial && !fclose(trial) && !unlink(recording.temporary)) || cannot_write(path);
}

static int begin(int code) {
    enum { IDLE, ACTIVE, FAILED };
    if (code != MPI_SUCCESS)
        return code;
    PMPI_Comm_rank(MPI_COMM_WORLD, &recording.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &recording.ranks);
    const char *path = getenv("FIRN_RECORD");
    int state = recording.rank || !path || !*path ? IDLE : try_file(path) ? ACTIVE : FAILED;
    if (recording.rank == 0 && state == IDLE)
        fputs("firn: warning: FIRN_RECORD names no file, so nothing is recorded\n", stderr);
    PMPI_Bcast(&state, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (state == FAILED) {
        PMPI_Finalize();
        exit(1);
    }
    if ((recording.active = state == ACTIVE))
        tally_begin();
    return code;
}

EXPORTED int MPI_Init(int *argc, char ***argv) {
    refuse_another_mpi();
    return begin(PMPI_Init(argc, argv));
}

EXPORTED int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    refuse_another_mpi();
    return begin(PMPI_Init_thread(argc, argv, required, provided));
}

enum {
    FLOWS = SEEN_KINDS,
    BYTES,
    TOTALS,
    PIECE = 256,
    WORDS = sizeof(sent_count) / sizeof(int64_t)
};

static void write_account(FILE *out, const char *prefix, const int64_t totals[TOTALS]) {
    fprintf(out, "%s%lld point-to-point and %lld neighbourhood messages, %lld bytes in all\n",
            prefix, (long long)totals[SEEN_POINT_TO_POINT], (long long)totals[SEEN_NEIGHBORHOOD],
            (long long)totals[BYTES]);
    fprintf(out,
            "%sleft out: %lld collective calls, %lld one-sided calls, %lld messages to the sender "
            "itself, %lld to other jobs\n",
            prefix, (long long)totals[SEEN_COLLECTIVE], (long long)totals[SEEN_ONE_SIDED],
            (long long)totals[SEEN_TO_SELF], (long long)totals[SEEN_OUTSIDE]);
    if (totals[SEEN_LOST])
        fprintf(out, "%sat least %lld messages are missing, because memory ran out\n", prefix,
                (long long)totals[SEEN_LOST]);
}

static void write_flows(FILE *out, int source, const sent_count *counts, int count) {
    for (const sent_count *c = counts; out && c < counts + count; c++)
        fprintf(out, "%d %lld %lld %lld\n", source, (long long)c->target, (long long)c->messages,
                (long long)c->bytes);
}

/* A short piece ends a rank's turn. */
static void collect(MPI_Comm comm, const sent_count *own, int count, const int64_t totals[TOTALS]) {
    FILE *out = fopen(recording.temporary, "wxe");
    if (out) {
        fprintf(out, "%s %d\n", PATTERN_MAGIC, PATTERN_VERSION);
        write_account(out, "# ", totals);
        fprintf(out, "kind application\nranks %d\nflows %lld\n" PATTERN_SIZED_COLUMNS,
                recording.ranks, (long long)totals[FLOWS]);
    } else {
        cannot_write(recording.path);
    }
    write_flows(out, 0, own, count);
    for (int source = 1, words = 0; source < recording.ranks; source += words < PIECE * WORDS) {
        sent_count piece[PIECE];
        MPI_Status status;
        PMPI_Recv(piece, PIECE * WORDS, MPI_INT64_T, source, 0, comm, &status);
        PMPI_Get_count(&status, MPI_INT64_T, &words);
        write_flows(out, source, piece, words / WORDS);
    }
    if (!out)
        return;
    bool written = fputs("end\n", out) >= 0 && !ferror(out);
    if (fclose(out) || !written || rename(recording.temporary, recording.path)) {
        cannot_write(recording.path);
        unlink(recording.temporary);
        return;
    }
    fprintf(stderr, "firn: recorded %d ranks in %s\n", recording.ranks, recording.path);
    write_account(stderr, "firn: ", totals);
}

EXPORTED int MPI_Finalize(void) {
    if (!recording.active)
        return PMPI_Finalize();
    int count = 0;
    int64_t totals[TOTALS] = {0};
    sent_count *counts = tally_end(&count, totals);
    totals[FLOWS] = count;
    for (int i = 0; i < count; i++)
        totals[BYTES] += counts[i].messages * counts[i].bytes;
    MPI_Comm comm;
    PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
    PMPI_Allreduce(MPI_IN_PLACE, totals, TOTALS, MPI_INT64_T, MPI_SUM, comm);
    if (recording.rank == 0)
        collect(comm, counts, count, totals);
    for (int done = 0; recording.rank && done <= count; done += PIECE)
        PMPI_Ssend(counts + done, WORDS * (count - done < PIECE ? count - done : PIECE),
                   MPI_INT64_T, 0, 0, comm);
    PMPI_Comm_free(&comm);
    free(counts);
    return PMPI_Finalize();
}
