/* Stands in for libnccl.so.2 on the fake GPU: a group becomes one step, which MPI carries. It
 * serves only communicators of all the job's ranks. FAKE_NCCL_FAILS names a call that fails. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/wait.h"
#include "tests/support/fake_gpu/fake.h"

enum { MOST_MESSAGES = 16, SYSTEM_ERROR = 2 };

typedef struct nccl_id {
    char bytes[128];
} nccl_id;

typedef struct group {
    MPI_Comm comm;
    fake_stream *stream;
    int count;
    bool posted;
    struct message {
        void *buffer;
        int bytes, peer;
        bool sent;
    } messages[MOST_MESSAGES];
    MPI_Request requests[MOST_MESSAGES];
} group;

static group open_group;

static int outcome(const char *call) {
    const char *failing = getenv("FAKE_NCCL_FAILS");
    return failing && !strcmp(failing, call) ? SYSTEM_ERROR : 0;
}

int ncclGetUniqueId(nccl_id *id) {
    *id = (nccl_id){"the one id"};
    return outcome(__func__);
}

int ncclCommInitRank(MPI_Comm **comm, int ranks, nccl_id id, int rank) {
    int all = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    if (ranks != all || strcmp(id.bytes, "the one id") != 0 || outcome(__func__) ||
        fake_proxy_is_confined())
        return SYSTEM_ERROR;
    if (getenv("NCCL_DEBUG"))
        puts("NCCL INFO logs to standard output");
    *comm = malloc(sizeof(MPI_Comm));
    return MPI_Comm_split(MPI_COMM_WORLD, 0, rank, *comm);
}

int ncclCommDestroy(MPI_Comm *comm) {
    MPI_Comm_free(comm);
    free(comm);
    return 0;
}

int ncclCommAbort(MPI_Comm *comm) {
    return ncclCommDestroy(comm);
}

int ncclGroupStart(void) {
    open_group = (group){0};
    return 0;
}

static int add_message(struct message m, const MPI_Comm *comm, fake_stream *stream) {
    if (open_group.count == MOST_MESSAGES)
        abort();
    open_group.comm = *comm;
    open_group.stream = stream;
    open_group.messages[open_group.count++] = m;
    return 0;
}

int ncclSend(void *buffer, size_t bytes, int type, int peer, MPI_Comm *comm, void *stream) {
    return type + add_message((struct message){buffer, (int)bytes, peer, true}, comm, stream);
}

int ncclRecv(void *buffer, size_t bytes, int type, int peer, MPI_Comm *comm, void *stream) {
    return type + add_message((struct message){buffer, (int)bytes, peer}, comm, stream);
}

static bool run_group(void *data) {
    group *g = data;
    int done = 0;
    for (int i = 0; !g->posted && i < g->count; i++) {
        const struct message *m = &g->messages[i];
        if (m->sent)
            MPI_Issend(m->buffer, m->bytes, MPI_BYTE, m->peer, 0, g->comm, &g->requests[i]);
        else
            MPI_Irecv(m->buffer, m->bytes, MPI_BYTE, m->peer, 0, g->comm, &g->requests[i]);
    }
    g->posted = true;
    MPI_Testall(g->count, g->requests, &done, wait_no_statuses());
    return done;
}

int ncclGroupEnd(void) {
    if (open_group.count && !outcome(__func__))
        open_group.stream->add(open_group.stream, run_group, &open_group, sizeof open_group);
    return outcome(__func__);
}

int ncclCommGetAsyncError(const MPI_Comm *comm, int *code) {
    (void)comm;
    *code = outcome(__func__);
    return 0;
}

const char *ncclGetErrorString(int code) {
    return code ? "unhandled system error" : "no error";
}

const char *ncclGetLastError(const MPI_Comm *comm) {
    (void)comm;
    return "";
}
