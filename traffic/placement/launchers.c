/* A placement, in the forms that launchers and SST/macro take. */
#include "traffic/placement/placement.h"

static void write_cray(FILE *out, const placement *p, const host_list *hosts) {
    (void)hosts;
    for (int place = 0; place < p->ranks; place++)
        fprintf(out, "%d%c", p->order[place],
                (place + 1) % p->per_node && place + 1 < p->ranks ? ',' : '\n');
}

static void write_host(FILE *out, const host_list *hosts, int node, const char *prefix) {
    if (hosts->count)
        fputs(hosts->names[node], out);
    else
        fprintf(out, "%s%d", prefix, node);
}

static void write_slurm(FILE *out, const placement *p, const host_list *hosts) {
    for (int rank = 0; rank < p->ranks; rank++) {
        write_host(out, hosts, placement_node(p, rank), "node");
        fputc('\n', out);
    }
}

/* +n0 is the first host of whatever allocation the job gets. Open MPI 4 refuses a line without a
 * slot, so each has S*, which is every socket and binds nothing. */
static void write_open_mpi(FILE *out, const placement *p, const host_list *hosts) {
    for (int rank = 0; rank < p->ranks; rank++) {
        fprintf(out, "rank %d=", rank);
        write_host(out, hosts, placement_node(p, rank), "+n");
        fputs(" slot=S*\n", out);
    }
}

static void write_sst(FILE *out, const placement *p, const host_list *hosts) {
    (void)hosts;
    fprintf(out, "%d\n", p->ranks);
    for (int rank = 0; rank < p->ranks; rank++)
        fprintf(out, "%d\n", placement_node(p, rank));
}

const placement_file cray_order_file = {
    "MPICH_RANK_ORDER", "Firn's --placement; Cray MPICH with MPICH_RANK_REORDER_METHOD=3",
    write_cray};
const placement_file slurm_host_file = {
    "slurm.hosts", "SLURM_HOSTFILE, with srun --distribution=arbitrary", write_slurm};
const placement_file open_mpi_rank_file = {
    "openmpi.rankfile",
    "Open MPI's mpiexec --map-by rankfile:file=FILE (before 5.0, --rankfile FILE)", write_open_mpi};
const placement_file sst_mapping_file = {
    "sst.nodes", "SST/macro's node_id_file, with indexing = node_id", write_sst};
