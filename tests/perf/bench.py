"""Measures the figures of docs/performance.md. Usage: make bench [BENCH="name ..."].

Each figure is a ratio to a peer or a limit, taken side by side. docs/performance.md lists the
variables that name the peers; a benchmark whose peer is not named says so and goes on.
"""

import sys

import bench_accuracy
import bench_agreement
import bench_design
import bench_exchange
import bench_gpu
import bench_halo
import bench_hosts
import bench_kernels
import bench_load
import bench_placement
import bench_predict
import bench_recording
import bench_study

BENCHMARKS = {
    "overhead": bench_exchange.overhead,
    "shared": bench_exchange.shared,
    "halo-step": bench_halo.halo_step,
    "solver": bench_halo.solver,
    "node-aware": bench_hosts.node_aware,
    "diagnosis": bench_hosts.diagnosis,
    "soak": bench_exchange.soak,
    "rgg": bench_load.rgg,
    "rmat": bench_load.rmat,
    "text": bench_load.text,
    "archive": bench_load.archive,
    "study": bench_study.study,
    "rested-study": bench_study.rested_study,
    "spread": bench_study.spread,
    "ranking": bench_study.ranking,
    "report": bench_study.report,
    "scaling": bench_load.scaling,
    "ipc": bench_gpu.ipc,
    "device-halo": bench_gpu.device_halo,
    "queued-ring": bench_gpu.queued_ring,
    "queued-halo": bench_gpu.queued_halo,
    "queued-kernels": bench_gpu.queued_kernels,
    "queued-soak": bench_gpu.queued_soak,
    "staging": bench_gpu.staging,
    "stream": bench_kernels.stream,
    "device-stream": bench_kernels.device_stream,
    "spmv": bench_kernels.spmv,
    "bfs": bench_kernels.bfs,
    "sssp": bench_kernels.sssp,
    "pagerank": bench_kernels.pagerank,
    "pattern": bench_design.pattern,
    "accuracy-node": bench_accuracy.on_one_node,
    "accuracy-hosts": bench_accuracy.on_test_hosts,
    "grids": bench_design.grids,
    "scotch": bench_placement.scotch,
    "torus": bench_placement.torus,
    "orders": bench_design.orders,
    "simulators": bench_design.simulators,
    "million": bench_predict.million,
    "loggopsim": bench_predict.loggopsim,
    "agreement": bench_agreement.agreement,
    "fidelity": bench_recording.fidelity,
    "recorder": bench_recording.cost,
    "lammps": bench_recording.lammps,
    "counts": bench_recording.counts,
}


def main(names: list[str]) -> None:
    for name in names:
        if name not in BENCHMARKS:
            sys.exit(f"no benchmark '{name}'; choose from {', '.join(BENCHMARKS)}")
    for name in names or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
