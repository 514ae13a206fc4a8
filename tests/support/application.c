/* A program that knows nothing of Firn, for the recorder. tests/test_record.py lists what it sends.
 */
#include <mpi.h>
#include <stdlib.h>

enum { ROOM = 4096 };

static char out[ROOM], in[ROOM];

static void ring_in_reversed_communicator(int rank, int ranks) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    int own = ranks - 1 - rank;
    MPI_Sendrecv(out, 3, MPI_INT, (own + 1) % ranks, 0, in, 3, MPI_INT, MPI_ANY_SOURCE, 0, reversed,
                 MPI_STATUS_IGNORE);
    MPI_Comm_free(&reversed);
}

/* The type is freed before the first start, and the handle is then reused for a receive. */
static void persistent_columns(int rank, int ranks) {
    MPI_Datatype column;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Type_vector(5, 2, 16, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    for (int turn = 0; turn < 2; turn++) {
        if (turn)
            MPI_Recv_init(in, 1, MPI_CHAR, MPI_PROC_NULL, 1, MPI_COMM_WORLD, &requests[0]);
        else
            MPI_Send_init(out, 2, column, (rank + 1) % ranks, 1, MPI_COMM_WORLD, &requests[0]);
        MPI_Recv_init(in, 20, MPI_DOUBLE, turn ? MPI_PROC_NULL : MPI_ANY_SOURCE, 1, MPI_COMM_WORLD,
                      &requests[1]);
        if (!turn)
            MPI_Type_free(&column);
        for (int start = 0; start < 7; start++) {
            MPI_Startall(2, requests);
            MPI_Waitall(2, requests, statuses);
        }
        MPI_Request_free(&requests[1]);
        MPI_Request_free(&requests[0]);
    }
}

static void neighborhoods(int rank, int ranks) {
    MPI_Comm line, star;
    MPI_Request request;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoallv(out, (int[]){100, 200}, (int[]){0, 100}, MPI_CHAR, in, (int[]){200, 100},
                           (int[]){0, 200}, MPI_CHAR, line);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank == 2, (int[]){0}, (int[]){1}, rank == 0,
                                   (int[]){2}, (int[]){1}, MPI_INFO_NULL, 0, &star);
    MPI_Ineighbor_allgather(out, 9, MPI_SHORT, in, 9, MPI_SHORT, star, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&line);
    MPI_Comm_free(&star);
}

static void across_halves(int rank) {
    MPI_Comm half, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank < 2 ? 2 : 0, 5, &bridge);
    if (rank == 0)
        MPI_Ssend(out, 0, MPI_CHAR, 1, 0, bridge);
    if (rank == 3)
        MPI_Recv(in, 0, MPI_CHAR, 0, 0, bridge, MPI_STATUS_IGNORE);
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&half);
}

int main(int argc, char **argv) {
    int rank = 0, ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ring_in_reversed_communicator(rank, ranks);
    persistent_columns(rank, ranks);
    neighborhoods(rank, ranks);
    across_halves(rank);
    MPI_Sendrecv(out, 1, MPI_CHAR, 0, 0, in, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Send(out, 1, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
