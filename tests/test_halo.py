"""Firn as libfirn's client: halo mode's options, the kernels' overlap, and the solver example."""

import networkx as nx
import pytest
from harness import (
    FAULTY,
    KARATE,
    QUICK,
    blocks,
    counted,
    measured,
    refused,
    report,
    run,
    succeed,
    traffic,
    write_graph,
)
from walk import cases_run, expected_cases, uneven_graph, walk

NO_WINDOWS = {"FAULT": "no-windows", "FAULT_RANK": 0, "FAULT_LAST_RANK": 9}


@pytest.mark.parametrize(
    "arrays, direction, more",
    [
        ("library", "update", "--memory all --cuda-aware yes"),
        ("library", "reduce", "--memory host,cuda --cuda-aware yes --ranks-per-node 2"),
        ("caller", "reduce", "--memory host,cuda-staged --buffers rewrite"),
    ],
)
def test_every_engine_in_each_direction_on_either_arrays(tmp_path, arrays, direction, more):
    options = f"--arrays {arrays} --direction {direction} {more}"
    result = walk(tmp_path, "halo", 4, options, sizes=(3, 4096), program=FAULTY)
    memories = {row["memory"] for row in result["results"]}
    assert cases_run(result) == expected_cases("halo", memories, result["run"]["mpi"])
    assert (result["run"]["arrays"], result["run"]["direction"]) == (arrays, direction)


def test_a_reduction_sends_what_an_update_receives(tmp_path):
    path = write_graph(tmp_path / "g.mtx", uneven_graph())
    _, vertices = traffic(uneven_graph(), blocks(60, 4))
    for end, direction in enumerate(("update", "reduce")):
        job = f"halo {path} --direction {direction} --shrink 50 --sizes 8 {QUICK}"
        succeed(f"{job} --per-rank {tmp_path}/ranks.csv", 4)
        lines = (tmp_path / "ranks.csv").read_text().splitlines()[1:]
        assert [int(line.split(",")[7]) for line in lines] == [
            sum(8 * max(1, count // 2) for pair, count in vertices.items() if pair[end] == rank)
            for rank in range(4)
        ]


@pytest.mark.parametrize("size, rounds", [(16, 3), (3, 2560)])
def test_a_wrong_sum_exits_3(size, rounds):
    """256 rounds of the same wrong byte would add up to nothing."""
    job = f"halo {KARATE} --direction reduce --sizes {size} --rounds {rounds} --warmup 0"
    fault = {"FAULT": "short-after", "FAULT_RANK": 1, "FAULT_AT": 5}
    error = refused(job, 2, FAULTY, fault, status=3)
    assert "reduced into rank 0" in error and "(timed)" in error


@pytest.mark.parametrize("direction", ["update", "reduce"])
def test_node_aware_sends_a_value_once_to_each_node(tmp_path, direction):
    graph = nx.barabasi_albert_graph(120, 5, seed=3)
    owner = blocks(120, 7)
    node = [rank // 3 for rank in owner]
    arcs = [arc for u, v in graph.edges for arc in ((u, v), (v, u)) if node[u] != node[v]]
    to_ranks, to_nodes = (len({(u, place[v]) for u, v in arcs}) for place in (owner, node))
    path = write_graph(tmp_path / "g.mtx", graph)
    job = f"halo {path} --direction {direction} --ranks-per-node 3 --sizes 24 {QUICK}"
    rows = report(f"{job} --engine isend,node-aware,null", 7)["results"]
    assert to_ranks > 1.5 * to_nodes
    assert [row["off_node_bytes"] for row in rows] == [24 * to_ranks] * 3
    assert [row["wire_bytes"] for row in rows] == [24 * to_ranks, 24 * to_nodes, 0]


def test_node_aware_does_without_shared_memory():
    job = f"halo {KARATE} --engine node-aware --arrays library --ranks-per-node 2 --sizes 8 {QUICK}"
    assert report(job, 4, FAULTY, NO_WINDOWS)["results"][0]["verified"]


def test_auto_names_its_choice_and_is_no_part_of_all():
    rows = measured(report(f"halo {KARATE} --engine auto,all --sizes 8 {QUICK}", 3))
    engines = [row["engine"] for row in rows]
    assert engines.count("auto") == 1 and rows[0]["verified"]
    assert rows[0]["chosen"] in set(engines) - {"auto", "null"}
    assert not any("chosen" in row for row in rows[1:])
    assert "auto" not in [
        row["engine"] for row in report(f"halo {KARATE} --engine all --sizes 8 {QUICK}")["results"]
    ]
    (row,) = report(f"kernel {KARATE} --kernel pagerank --engine auto --rounds 1", 3)["results"]
    assert row["verified"] and row["chosen"] in engines
    assert "halo mode only" in refused(f"latency {KARATE} --engine auto")
    assert "does not apply" in refused(f"latency {KARATE} --arrays library", status=2)


@pytest.mark.parametrize("mode", ["latency", "halo --arrays library"])
def test_an_engine_that_cannot_open_is_a_skipped_row(mode):
    job = f"{mode} {KARATE} --sizes 8,16 {QUICK} --engine"
    rows = report(f"{job} shared,isend,rma-lock,rma-fence", 2, FAULTY, NO_WINDOWS)["results"]
    assert [row["engine"] for row in rows if row.get("verified")] == ["isend"] * 2
    assert sum("MPI_Win_allocate" in row.get("skipped", "") for row in rows) == 6
    assert "MPI_Win_allocate_shared failed" in refused(f"{job} shared", 2, FAULTY, NO_WINDOWS)


def test_auto_passes_over_an_engine_that_cannot_open():
    job = f"halo {KARATE} --engine auto --arrays library --ranks-per-node 2 --sizes 8 {QUICK}"
    (row,) = report(job, 3, FAULTY, NO_WINDOWS)["results"]
    assert row["verified"] and row["chosen"] not in ("shared", "rma-lock")


def test_the_librarys_variable_cannot_change_what_a_row_means():
    job = f"halo {KARATE} --sizes 8 {QUICK}"
    fault = {"FAULT": "count", "FAULT_RANK": 0, "FIRN_OPTIONS": "engine=shared"}
    done = succeed(job, 2, FAULTY, fault)
    assert "FIRN_OPTIONS" in done.stderr and counted(done)["timed_sends"] == 3


@pytest.mark.parametrize("kernel, passes", [("spmv", 2), ("pagerank --sweeps 5", 10)])
def test_interior_rows_are_computed_while_the_halo_travels(tmp_path, kernel, passes):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 7))
    owner = blocks(len(graph), 3)
    interior = [v for v in graph if {owner[v], *(owner[u] for u in graph[v])} == {1}]
    job = f"kernel {write_graph(tmp_path / 'g.mtx', graph)} --rounds 1 --kernel {kernel}"
    done = succeed(job, 3, FAULTY, {"FAULT": "overlap", "FAULT_RANK": 1})
    assert counted(done)["overlapped_arcs"] == passes * sum(graph.degree[v] for v in interior) > 0


def test_the_solver_ends_alike_with_every_engine():
    def solve(options):
        lines = succeed([12], 3, "tests/cg", {"FIRN_OPTIONS": options}).stdout.splitlines()
        return dict(line.split() for line in lines)

    engines = ["isend", "shared", "neighbor"]
    runs = [solve(f"engine={engine}") for engine in engines] + [solve("")]
    assert [done["engine"] for done in runs[:3]] == engines
    assert len({(done["iterations"], done["residual"]) for done in runs}) == 1
    assert float(runs[0]["error"]) < 1e-6
    # The example quits without freeing its matrix.
    misspelt = {"FIRN_OPTIONS": "engine=shard", "LSAN_OPTIONS": "detect_leaks=0"}
    wrong = run([12], 2, "tests/cg", misspelt)
    assert wrong.returncode == 1 and "did you mean 'shared'?" in wrong.stderr
