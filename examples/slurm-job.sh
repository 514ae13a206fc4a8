#!/bin/bash
# Compares the engines on a graph, and then again with the ranks placed by `firn map`.
#     sbatch slurm-job.sh GRAPH [OPTIONS OF firn halo]
#SBATCH --job-name=firn
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --exclusive
#SBATCH --time=00:20:00
set -eu

# Load the MPI that Firn was built with here, as in: module load mpich
graph=${1:-rmat:scale=22}
options=("${@:2}")
out=firn-$SLURM_JOB_ID
mkdir -p "$out"

# srun makes one job of its tasks only through the plugin that the MPI speaks. To choose another
# from `srun --mpi=list`, set SLURM_MPI_TYPE. Cray's MPI takes the site's default.
case $(firn --version) in
*CRAY* | *Cray*) mpi= ;;
*"Open MPI"*) mpi=pmix ;;
*MPICH*) mpi=pmi2 ;;
*) mpi= ;;
esac
mpi=${SLURM_MPI_TYPE:-$mpi}
# In Debian 12's Slurm the default PMIx fence lets ranks through early, which can crash MPI_Init.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}

launch() {
    srun ${mpi:+"--mpi=$mpi"} --cpu-bind=cores --distribution=block firn "$@"
}

measure() {
    launch halo "$graph" --engine all --sizes 8:512 "$@" ${options[@]+"${options[@]}"}
}

measure -o "$out/default.json"
launch map "$graph" --ranks-per-node "$SLURM_NTASKS_PER_NODE" --write "$out"
measure -o "$out/placed.json" --placement "$out/MPICH_RANK_ORDER"
firn compare "$out/default.json" "$out/placed.json"
firn report "$out/default.json" "$out/placed.json" -o "$out/report.html"
