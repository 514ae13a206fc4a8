/* libfirn-record.so begins when MPI does, and saves when it ends. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "record/intercept.h"
#include "record/roll_call.h"
#include "record/stopping.h"

#define USUAL_DEADLINE_SECONDS 10.0

static struct {
    bool begun, active;
    orders orders;
    MPI_Comm comm; /* the recorder's own, if all ranks record */

    /* A program that uses only MPI sessions has no MPI_COMM_WORLD. */
    atomic_int sessions;
    int world_size, world_rank;
} recording;

/* "10s:70s", of which either time may be left out. */
static bool read_window(const char *text, time_window *w) {
    char from[64] = "";
    const char *colon = text ? strchr(text, ':') : NULL;
    *w = (time_window){0, INFINITY};
    if (colon)
        snprintf(from, sizeof from, "%.*s", (int)(colon - text), text);
    if (!text || !*text ||
        (colon && (!*from || text_to_seconds(from, &w->from)) &&
         (!colon[1] || text_to_seconds(colon + 1, &w->until)) && w->from < w->until))
        return true;
    fprintf(stderr,
            "firn: error: FIRN_RECORD_WINDOW takes a start and a later end, in ms, s or min, as in "
            "10s:70s, not '%s'\n",
            text);
    return false;
}

static order_kind read_orders(orders *o) {
    const char *path = getenv("FIRN_RECORD");
    if (path && *path)
        return read_window(getenv("FIRN_RECORD_WINDOW"), &o->window) &&
                       saving_choose(&o->destination, path)
                   ? ORDER_RECORD
                   : ORDER_STOP;
    fputs("firn: warning: FIRN_RECORD names no file, so nothing is recorded\n", stderr);
    return ORDER_NOTHING;
}

/* False if the program must stop. */
static bool begin(MPI_Comm job, bool threads) {
    orders *o = &recording.orders;
    const char *deadline = getenv("FIRN_RECORD_DEADLINE");
    double deadline_seconds = USUAL_DEADLINE_SECONDS;
    int rank = 0;
    recording.begun = true;
    PMPI_Comm_rank(job, &rank);
    o->kind = rank ? ORDER_NOTHING : read_orders(o);
    if (deadline && !text_to_seconds(deadline, &deadline_seconds)) {
        deadline_seconds = USUAL_DEADLINE_SECONDS;
        if (!rank)
            fprintf(stderr, "firn: error: FIRN_RECORD_DEADLINE takes a time, as in 30s, not '%s'\n",
                    deadline);
        o->kind = ORDER_STOP;
    }
    if (o->kind == ORDER_RECORD)
        saving_set_older_aside(&o->destination);
    roll_call(job, deadline_seconds, o);
    if (o->kind == ORDER_RECORD)
        PMPI_Comm_dup(job, &recording.comm);
    if (o->kind < ORDER_RECORD_ALONE)
        return o->kind != ORDER_STOP;
    if (!(recording.active = tally_begin(job, threads, o->window))) {
        fputs("firn: error: there is no memory to record in\n", stderr);
        PMPI_Abort(job, 1);
    }
    stopping_watch(&o->destination, threads);
    return true;
}

static int begin_world(int code) {
    int level = MPI_THREAD_SINGLE;
    if (code != MPI_SUCCESS || recording.begun)
        return code;
    PMPI_Query_thread(&level);
    if (begin(MPI_COMM_WORLD, level > MPI_THREAD_FUNNELED))
        return code;
    PMPI_Finalize();
    exit(1);
}

static void end(void) {
    if (!recording.active)
        return;
    recording.active = false;
    const history *h = tally_end();
    if (recording.orders.kind == ORDER_RECORD) {
        /* The signal handlers stay until all ranks are here, so that a job that is stopped
         * meanwhile still saves every rank's history. */
        PMPI_Barrier(recording.comm);
        stopping_cancel();
        saving_gather(&recording.orders.destination, h, recording.comm);
        PMPI_Comm_free(&recording.comm);
    } else {
        stopping_save();
        stopping_cancel();
    }
}

// clang-format off
REPLACE(MPI_Init, (int *argc, char ***argv),
    site_refuse_another_mpi();
    return begin_world(real(argc, argv));)

REPLACE(MPI_Init_thread, (int *argc, char ***argv, int required, int *provided),
    site_refuse_another_mpi();
    return begin_world(real(argc, argv, required, provided));)

REPLACE(MPI_Finalize, (void),
    end();
    return real();)

REPLACE(MPI_Abort, (MPI_Comm comm, int code),
    stopping_save();
    return real(comm, code);)

/* Level 2 only asks a profiler to flush. */
REPLACE(MPI_Pcontrol, (const int level, ...),
    if (tally_is_recording() && (level == 0 || level == 1))
        tally_pause(!level);
    return real(level);)

#ifdef HAS_MPI_4_CALLS
static int note_session(int code, const MPI_Session *session) {
    MPI_Group world;
    if (code == MPI_SUCCESS && !recording.sessions++ && !PMPI_Group_from_session_pset(*session, "mpi://WORLD", &world)) {
        PMPI_Group_size(world, &recording.world_size);
        PMPI_Group_rank(world, &recording.world_rank);
        PMPI_Group_free(&world);
    }
    return code;
}

REPLACE(MPI_Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
    site_refuse_another_mpi();
    return note_session(real(info, handler, session), session);)

/* The first communicator that has all ranks stands in for MPI_COMM_WORLD. Each session has its own
 * thread level, so threads are assumed. */
REPLACE(MPI_Comm_create_from_group, (MPI_Group group, const char *tag, MPI_Info info, MPI_Errhandler handler, MPI_Comm *comm),
    int code = real(group, tag, info, handler, comm), size = 0;
    if (code == MPI_SUCCESS && !recording.begun && !PMPI_Group_size(group, &size) && size == recording.world_size && !begin(*comm, true))
        exit(1);
    return code;)

REPLACE(MPI_Session_finalize, (MPI_Session *session),
    int has_world = 0;
    PMPI_Initialized(&has_world);
    if (!--recording.sessions && !has_world) {
        end();
        if (!recording.begun && !recording.world_rank)
            fputs("firn: warning: nothing was recorded, since the program made no communicator of all its ranks\n", stderr);
    }
    return real(session);)
#endif
// clang-format on
