"""The kernels against NetworkX and SciPy, and their validators against faults."""

import csv
import math
import os
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from harness import (
    FAULTY,
    KARATE,
    LESMIS,
    as_graph,
    engines,
    loaded,
    measured,
    refused,
    report,
    run,
)

FAKE_GPU = {"program": FAULTY, "env": {"FAKE_GPUS": 1}}


def run_kernels(folder, source, ranks, options="", **more):
    """Each row that ran, with its values by vertex."""
    path = folder / "values.csv"
    rows = measured(report(f"kernel {source} --rounds 1 --values {path} {options}", ranks, **more))
    values = defaultdict(dict)
    for line in csv.DictReader(path.open()):
        values[line["kernel"], line["engine"], line["root"]][int(line["vertex"])] = float(
            line["value"] or "inf"
        )
    return [
        (row, values[row["kernel"], row.get("engine", ""), str(row.get("root", ""))])
        for row in rows
    ]


def check_search(graph, row, values):
    if row["kernel"] == "bfs":
        distances = nx.single_source_shortest_path_length(graph, row["root"])
    else:
        distances = nx.single_source_dijkstra_path_length(graph, row["root"])
    assert values == {v: distances.get(v, math.inf) for v in graph}
    assert row["reached"] == len(distances)
    assert row["depth" if row["kernel"] == "bfs" else "max_distance"] == max(distances.values())
    assert row["traversed_edges"] == graph.subgraph(distances).number_of_edges()
    assert row["teps"] == pytest.approx(1e6 * row["traversed_edges"] / row["median_us"])


def check_against_oracle(graph, results, tolerance=1e-8):
    matrix = nx.to_scipy_sparse_array(graph)
    scores = None
    for row, values in results:
        assert row["verified"] and row["setup_us"] > 0
        assert row["compute_us"] + row["communication_us"] == pytest.approx(row["median_us"])
        found = np.array([values[v] for v in graph])
        if "root" in row:
            check_search(graph, row, values)
        elif row["kernel"] == "pagerank":
            scores = scores or nx.pagerank(graph, weight=None, tol=1e-14, max_iter=1000)
            assert abs(found - list(scores.values())).sum() < tolerance
            assert scores[row["top_vertex"]] == pytest.approx(max(scores.values()))
        elif row["kernel"] == "max":
            assert list(found) == [
                max((w for *_, w in graph.edges(v, "weight")), default=0) for v in graph
            ]
        else:
            x = 1 + np.arange(len(graph)) % 8 if row["kernel"] == "spmv" else np.ones(len(graph))
            np.testing.assert_allclose(found, matrix @ x, rtol=1e-11, atol=1e-11)


def write_weighted(path, vertices, edges):
    lines = [f"{vertices} {vertices} {len(edges)}"] + [
        f"{u + 1} {v + 1} {w!r}" for u, v, w in edges
    ]
    path.write_text("%%MatrixMarket matrix coordinate real general\n" + "\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize(
    "source, ranks, options",
    [
        ("rmat:scale=12,weights=random", 1, "--threads 3"),
        ("rmat:scale=11,weights=0:3", 2, "--threads 2 --partition edges"),
        ("rgg:n=3000,weights=1:255", 3, "--delta 0.5"),
        ("gnm:n=900,m=700,weights=random", 4, "--partition random"),
        (LESMIS, 5, "--engine shared"),
        ("grid:9x11", 6, "--delta 1000"),
        ("gnm:n=5,m=0", 7, ""),
        ("rmat:scale=10,weights=1:9", 8, ""),
    ],
)
def test_every_kernel(tmp_path, source, ranks, options):
    results = run_kernels(tmp_path, source, ranks, f"--roots 3 {options}")
    assert len({row["kernel"] for row, _ in results}) == 7
    check_against_oracle(as_graph(*loaded(source, tmp_path)), results)


def test_reordered_columns(tmp_path):
    source = "rmat:scale=16,edgefactor=4,weights=random"
    results = []
    for device, ranks in (("cpu", 1), ("cpu", 2), ("cuda", 2)):
        options = f"--kernel spmv,pagerank --precision single --device {device}"
        results += run_kernels(tmp_path, source, ranks, options, **FAKE_GPU)
    assert [row["device"] for row, _ in results] == ["cpu"] * 4 + ["cuda"] * 2
    check_against_oracle(as_graph(*loaded(source, tmp_path)), results, 1e-5)


def test_halo_through_every_engine(tmp_path):
    results = run_kernels(tmp_path, LESMIS, 2, "--kernel spmv,pagerank --engine all")
    assert len(results) >= 2 * (len(engines()) - 7)
    check_against_oracle(as_graph(*loaded(LESMIS, tmp_path)), results)


def test_far_flung_and_zero_weights(tmp_path):
    edges = [(v, v + 1, 0.0 if v % 7 > 2 else 10.0 ** (v % 41 * 7 - 100)) for v in range(299)]
    path = write_weighted(
        tmp_path / "g.mtx", 300, edges + [(0, v, 3.0**v) for v in range(2, 300, 5)]
    )
    results = run_kernels(
        tmp_path, path, 3, "--kernel sssp --root 0 --delta 1e-9 --partition random"
    )
    check_against_oracle(as_graph(*loaded(path, tmp_path)), results)


def test_negative_weights(tmp_path):
    path = write_weighted(tmp_path / "g.mtx", 4, [(0, 1, -2.5), (1, 2, -1.0)])
    assert "negative weight (-2.5)" in refused(f"kernel {path} --kernel bfs,sssp", 2)
    results = run_kernels(tmp_path, path, 2)
    assert len(results) == 6
    check_against_oracle(as_graph(*loaded(path, tmp_path)), results)


def test_roots_follow_the_seed_alone():
    def roots(ranks, options):
        result = report(f"kernel rmat:scale=8 --kernel bfs --roots 9 --rounds 1 {options}", ranks)
        rates = [row["teps"] for row in result["results"]]
        assert result["searches"][0]["harmonic_mean_teps"] == pytest.approx(
            9 / sum(1 / r for r in rates)
        )
        return [row["root"] for row in result["results"]]

    assert roots(1, "") == roots(3, "--partition random") != roots(1, "--seed 2")
    assert len(set(roots(2, ""))) == 9


def test_threads_and_their_cores():
    cores = len(os.sched_getaffinity(0))
    unbound, bound = (
        report(f"info {KARATE}", env=env)["run"] for env in ({}, {"OMP_PROC_BIND": "true"})
    )
    assert (bound["threads"], bound["binding"]) == (unbound["threads"], unbound["binding"])
    warning = "more threads than cores"
    assert warning in run(f"kernel {KARATE} --kernel bfs --threads {cores + 1} --rounds 1").stderr
    assert (
        warning not in run(f"info {KARATE} --threads {cores}", env={"OMP_PROC_BIND": "true"}).stderr
    )


def test_the_limit_is_measured_once_for_a_kernel():
    job = f"kernel {KARATE} --kernel add,spmv --engine isend,persistent --rounds 1"
    rows = report(job, 2)["results"]
    limits = {(row["kernel"], row["limit_bytes_per_second"]) for row in rows}
    assert (len(rows), len(limits), len({limit for _, limit in limits})) == (3, 2, 2)


def test_bytes_and_the_cache_warning():
    copy, add, spmv = report(f"kernel {KARATE} --kernel copy,add,spmv --rounds 1")["results"]
    assert [row["bytes"] for row in (copy, add, spmv)] == [
        16 * 156,
        8 * 156 + 16 * 34,
        12 * 156 + 24 * 34,
    ]
    assert add["fits_in_cache"] and add["limit_bytes_per_second"] > 0
    assert run(f"kernel {KARATE} --kernel add,max --rounds 1").stderr.count("fits in cache") == 1


@pytest.mark.parametrize(
    "options, fault, at",
    [
        ("--kernel spmv", "empty", 1),
        ("--kernel spmv", "empty-always", 2),
        ("--kernel pagerank --sweeps 60", "empty-always", 50),
        ("--kernel bfs --root 0", "empty-always", 1),
        ("--kernel sssp --root 0", "empty-always", 1),
    ],
)
def test_validators_catch_a_faulty_exchange(options, fault, at):
    env = {"FAULT": fault, "FAULT_RANK": 0, "FAULT_AT": at}
    assert "wrong result" in refused(
        f"kernel {LESMIS} --rounds 2 {options}", 2, program=FAULTY, env=env, status=3
    )


@pytest.mark.parametrize(
    "options, status, cause",
    [
        ("--root 34", 1, "not a vertex"),
        ("--kernel bfss", 2, "'bfs'"),
        ("--memory cuda", 2, "--device cpu"),
        ("--kernel spmv --engine null", 1, "delivers nothing"),
        ("--delta 0", 2, "above 0"),
    ],
)
def test_refusals(options, status, cause):
    assert cause in refused(f"kernel {KARATE} {options}", 2, status=status)


def test_searches_do_not_pretend_to_use_the_gpu():
    assert "CPU only" in refused(f"kernel {KARATE} --kernel bfs --device cuda", **FAKE_GPU)
    assert "--device cpu" in refused(
        f"kernel {KARATE} --device cuda", env={"CUDA_VISIBLE_DEVICES": ""}
    )


@pytest.mark.gpu
@pytest.mark.parametrize(
    "source, ranks, options",
    [
        ("rmat:scale=16,edgefactor=4,weights=random", 1, ""),
        ("rmat:scale=16,edgefactor=4,weights=random", 2, "--precision single"),
        ("rgg:n=5000,weights=1:9", 3, "--engine isend,cuda-ipc"),
        ("gnm:n=5000,m=0", 2, ""),
        ("grid:1025", 1, ""),
    ],
)
def test_on_the_card(tmp_path, source, ranks, options):
    results = run_kernels(tmp_path, source, ranks, f"--device cuda {options}")
    assert len({row["kernel"] for row, _ in results}) == 5
    check_against_oracle(as_graph(*loaded(source, tmp_path)), results, 1e-5)
