"""Walks the registry: every engine, mode and memory that combine. Shared by the tests with a
fake GPU and those with a real one."""

import networkx as nx
from harness import (
    blocks,
    bytes_per_size,
    cut_figures,
    engines,
    measured,
    strict_json,
    succeed,
    write_graph,
)

MODES = ["latency", "bandwidth", "halo"]
DEVICE_ONLY = ["cuda-ipc", "nccl", "nvshmem"]
NEEDS_MPI_4 = {"partitioned"}


def uneven_graph():
    """On 4 or more ranks: a hub on rank 0, few edges elsewhere, and a last rank with none."""
    graph = nx.empty_graph(60)
    graph.add_edges_from((0, v) for v in range(1, 44))
    graph.add_edges_from(nx.gnm_random_graph(44, 25, seed=2).edges)
    return graph


def expected_cases(mode, memories, mpi):
    """The combinations that must run, given that the MPI takes device pointers."""
    return {
        (engine, memory)
        for engine in engines()
        for memory in memories
        if not (engine == "allgather" and mode != "latency")
        and not (engine in DEVICE_ONLY and memory != "cuda")
        and not (engine == "shared" and memory in ("cuda", "cuda-managed"))
        and not (engine in NEEDS_MPI_4 and mpi.startswith("Open MPI"))
    }


def walk(folder, mode, ranks, options, graph=None, sizes=(0, 3, 8, 9000), **launch):
    """Checks every row that ran against NetworkX's count of the bytes; returns the result."""
    graph = uneven_graph() if graph is None else graph
    path = write_graph(folder / "walk.mtx", graph)
    listed = ",".join(map(str, sizes))
    job = f"{mode} {path} --sizes {listed} --warmup 0 --window 8 {options}"
    job += "" if "--engine" in options else " --engine all --rounds 2"
    succeed(f"{job} -o {folder}/walk.json", ranks, **launch)
    result = strict_json((folder / "walk.json").read_text())
    per_size = bytes_per_size(cut_figures(graph, blocks(len(graph), ranks)), mode)
    for row in measured(result):
        assert row["bytes"] == per_size * row["size_bytes"], row
        assert row["verified"] == (row["engine"] != "null"), row
    return result


def cases_run(result):
    return {(row["engine"], row["memory"]) for row in measured(result)}


def one_way_cases(program, ranks_per_node, aware, **launch):
    """The (mode, engine, memory) cases that delivered every byte on a one-way pattern."""
    lines = succeed([ranks_per_node, aware], 4, program, **launch).stdout.splitlines()
    return {tuple(line.split()[:3]) for line in lines}
