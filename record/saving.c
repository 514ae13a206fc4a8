/* A finished run's file appears all at once, by renaming. If a run is stopped, each rank appends
 * its own section, and the header says "unfinished". */
#include "record/saving.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "record/section.h"

enum { HEADER_BYTES = 256, TEMPORARY_BYTES = PATH_MAX + 32 };

static bool cannot_write(const char *path) {
    fprintf(stderr, "firn: error: cannot write %s: %s\n", path, strerror(errno));
    return false;
}

static FILE *open_temporary(const destination *d, char name[TEMPORARY_BYTES]) {
    snprintf(name, TEMPORARY_BYTES, "%s.%ld.tmp", d->path, (long)getpid());
    return fopen(name, "wxe");
}

bool saving_choose(destination *d, const char *path) {
    char folder[PATH_MAX / 2] = "", temporary[TEMPORARY_BYTES];
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    d->run = random_at((uint64_t)now.tv_sec, (uint64_t)now.tv_nsec);
    if (!realpath(path, d->path)) {
        if (path[0] != '/' && !getcwd(folder, sizeof folder))
            return cannot_write(path);
        snprintf(d->path, sizeof d->path, "%s%s%s", folder, folder[0] ? "/" : "", path);
    }
    struct stat earlier;
    if (!stat(d->path, &earlier) && !S_ISREG(earlier.st_mode)) {
        errno = S_ISDIR(earlier.st_mode) ? EISDIR : EINVAL;
        return cannot_write(path);
    }
    FILE *trial = open_temporary(d, temporary);
    return (trial && !fclose(trial) && !unlink(temporary)) || cannot_write(path);
}

static void name_older(const destination *d, char name[TEMPORARY_BYTES]) {
    snprintf(name, TEMPORARY_BYTES, "%s.older", d->path);
}

void saving_set_older_aside(const destination *d) {
    char older[TEMPORARY_BYTES];
    name_older(d, older);
    rename(d->path, older);
}

static void drop_older(const destination *d) {
    char older[TEMPORARY_BYTES];
    name_older(d, older);
    unlink(older);
}

static size_t spell_header(char text[HEADER_BYTES], const destination *d, const history *h,
                           bool whole) {
    int bytes = snprintf(text, HEADER_BYTES, "%s %d\nkind application\nranks %d\n", PATTERN_MAGIC,
                         RECORDING_VERSION, h->ranks);
    if (!whole)
        bytes += snprintf(text + bytes, (size_t)(HEADER_BYTES - bytes), "unfinished %016llx\n",
                          (unsigned long long)d->run);
    return (size_t)bytes;
}

enum { BYTES = SEEN_KINDS, COLLECTIVES, ONE_SIDED, LEFT_OUT_BYTES, TOTALS };

static void give_account(const destination *d, const history *h, const int64_t totals[TOTALS]) {
    fprintf(stderr, "firn: recorded %d rank%s in %s\n", h->ranks, plural(h->ranks), d->path);
    fprintf(stderr, "firn: %lld point-to-point and %lld neighbourhood messages, %lld bytes in all",
            (long long)totals[SEEN_POINT_TO_POINT], (long long)totals[SEEN_NEIGHBORHOOD],
            (long long)totals[BYTES]);
    if (totals[SEEN_ALL_TO_ALL])
        fprintf(stderr, ", with %lld messages of all-to-all calls",
                (long long)totals[SEEN_ALL_TO_ALL]);
    fprintf(stderr,
            "\nfirn: left out: %lld collective calls, %lld one-sided calls, %lld messages to the "
            "sender "
            "itself, %lld to other jobs; those calls had %lld bytes\n",
            (long long)totals[COLLECTIVES], (long long)totals[ONE_SIDED],
            (long long)totals[SEEN_TO_SELF], (long long)totals[SEEN_OUTSIDE],
            (long long)totals[LEFT_OUT_BYTES]);
    if (totals[SEEN_LOST])
        fprintf(stderr,
                "firn: warning: at least %lld messages are missing, because memory ran out\n",
                (long long)totals[SEEN_LOST]);
    if (!totals[SEEN_POINT_TO_POINT] && !totals[SEEN_NEIGHBORHOOD] && !totals[SEEN_ALL_TO_ALL])
        fprintf(
            stderr,
            "firn: warning: no message between ranks was seen in the %s that FIRN_RECORD_WINDOW "
            "and MPI_Pcontrol left to record, so there is nothing to replay\n",
            text_seconds((double)h->run_ticks * h->tick_seconds).text);
}

static void count_all(const history *h, MPI_Comm comm, int64_t totals[TOTALS]) {
    memcpy(totals, h->seen, sizeof h->seen);
    for (int size = 0; size < SIZE_CLASSES; size++)
        totals[BYTES] += h->sizes[size].bytes;
    for (int kind = 0; kind < LEFT_OUT_KINDS; kind++) {
        totals[kind < LEFT_OUT_PUT ? COLLECTIVES : ONE_SIDED] += h->left_out[kind].count;
        totals[LEFT_OUT_BYTES] += h->left_out[kind].bytes;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    PMPI_Allreduce(MPI_IN_PLACE, totals, TOTALS, MPI_INT64_T, MPI_SUM, comm);
}

static void to_stream(void *stream, const char *text, size_t bytes) {
    if (stream)
        fwrite(text, 1, bytes, stream);
}

static void to_first_rank(void *comm, const char *text, size_t bytes) {
    PMPI_Ssend(text, (int)bytes, MPI_CHAR, 0, 0, *(MPI_Comm *)comm);
}

/* Receives each rank's section; an empty piece ends one. They are received even if `out` is NULL,
 * since the senders are waiting. */
static void take_sections(const history *h, MPI_Comm comm, FILE *out) {
    section_write(h, to_stream, out);
    for (int source = 1, bytes = 0; source < h->ranks; source += !bytes) {
        char piece[SECTION_PIECE_BYTES];
        MPI_Status status;
        PMPI_Recv(piece, sizeof piece, MPI_CHAR, source, 0, comm, &status);
        PMPI_Get_count(&status, MPI_CHAR, &bytes);
        to_stream(out, piece, (size_t)bytes);
    }
}

void saving_gather(const destination *d, const history *h, MPI_Comm comm) {
    int64_t totals[TOTALS] = {0};
    count_all(h, comm, totals);
    if (h->rank) {
        section_write(h, to_first_rank, &comm);
        to_first_rank(&comm, "", 0);
        return;
    }
    char temporary[TEMPORARY_BYTES], header[HEADER_BYTES];
    FILE *out = open_temporary(d, temporary);
    if (!out)
        cannot_write(d->path);
    to_stream(out, header, spell_header(header, d, h, true));
    take_sections(h, comm, out);
    if (!out)
        return;
    bool written = fputs("end\n", out) >= 0 && !ferror(out);
    if (fclose(out) || !written || rename(temporary, d->path)) {
        cannot_write(d->path);
        unlink(temporary);
        return;
    }
    drop_older(d);
    give_account(d, h, totals);
}

/* A failed write closes the file, so that no later piece is written after a gap. */
static void to_file(void *data, const char *text, size_t bytes) {
    int *file = data;
    if (*file >= 0 && write(*file, text, bytes) != (ssize_t)bytes) {
        close(*file);
        *file = -1;
    }
}

void saving_append(const destination *d, const history *h) {
    char header[HEADER_BYTES], found[HEADER_BYTES], line[PATH_MAX + 128];
    size_t bytes = spell_header(header, d, h, false);
    int file = open(d->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666), errors = STDERR_FILENO;
    fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    bool is_first =
        pread(file, found, bytes, 0) != (ssize_t)bytes || memcmp(found, header, bytes) != 0;
    if (is_first && !ftruncate(file, 0))
        to_file(&file, header, bytes);
    section_write(h, to_file, &file);
    int length = snprintf(
        line, sizeof line,
        file < 0 ? "firn: error: cannot write %s\n"
                 : "firn: the recording is unfinished, and each rank adds what it has to %s\n",
        d->path);
    if (is_first || file < 0)
        to_file(&errors, line, (size_t)length);
    if (file >= 0)
        close(file);
}
