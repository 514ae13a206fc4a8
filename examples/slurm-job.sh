#!/bin/bash
# Compares the engines on a graph, and then again with the ranks placed by `firn map`.
#     sbatch slurm-job.sh GRAPH
#SBATCH --job-name=firn
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --exclusive
#SBATCH --time=00:20:00
set -eu

# Load the MPI that Firn was built with here, as in: module load mpich
graph=${1:-rmat:scale=22}
out=firn-$SLURM_JOB_ID
mkdir -p "$out"

measure() {
    srun --cpu-bind=cores --distribution=block firn halo "$graph" --engine all --sizes 8:512 "$@"
}

measure -o "$out/default.json"
srun firn map "$graph" --ranks-per-node "$SLURM_NTASKS_PER_NODE" --write "$out"
measure -o "$out/placed.json" --placement "$out/MPICH_RANK_ORDER"
firn compare "$out/default.json" "$out/placed.json"
firn report "$out/default.json" "$out/placed.json" -o "$out/report.html"
