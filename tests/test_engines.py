"""Every engine delivers every byte, and a wrong byte is caught."""

import re

import networkx as nx
import pytest
from harness import (
    FAULTY,
    KARATE,
    QUICK,
    SANITIZED,
    blocks,
    counted,
    is_mpich,
    measured,
    refused,
    report,
    run,
    strict_json,
    succeed,
    traffic,
    write_graph,
)
from walk import MODES, cases_run, expected_cases, one_way_cases, uneven_graph, walk

MEMORIES = ["host", "cuda", "cuda-staged", "cuda-managed"]
# The fake GPU's memory is the host's, so any MPI can be told that it is aware.
FAKE = "--memory all --cuda-aware yes"


@pytest.mark.parametrize("mode", MODES)
def test_every_combination_with_one_rank_delayed(tmp_path, mode):
    result = walk(
        tmp_path, mode, 4, f"{FAKE} --delay 1:200us --stages 2", sizes=(0, 3, 9000), program=FAULTY
    )
    assert cases_run(result) == expected_cases(mode, MEMORIES, result["run"]["mpi"])
    assert all(row.get("skipped") or row["rounds"] == 2 for row in result["results"])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("nodes", ["runs of ranks", "cliques"])
def test_several_nodes(tmp_path, mode, nodes):
    if nodes == "cliques" and not is_mpich():
        pytest.skip("only MPICH can pretend to have several nodes")
    option, env = (
        ("", {"MPIR_CVAR_NUM_CLIQUES": 3}) if nodes == "cliques" else ("--ranks-per-node 3", {})
    )
    result = walk(
        tmp_path, mode, 7, f"{option} --order csr --buffers rewrite", sizes=(8, 20000), env=env
    )
    assert result["run"]["nodes"] == 3
    assert cases_run(result) == expected_cases(mode, ["host"], result["run"]["mpi"])


@pytest.mark.parametrize("ranks_per_node", [pytest.param(0, marks=pytest.mark.slow), 2])
def test_one_way_patterns(ranks_per_node):
    mpi = "MPICH" if is_mpich() else "Open MPI"
    assert one_way_cases("tests/one-way", ranks_per_node, "yes") == {
        (m, *case) for m in MODES for case in expected_cases(m, MEMORIES, mpi)
    }


@pytest.mark.parametrize(
    "ranks, graph",
    [(1, nx.path_graph(5)), (2, nx.empty_graph(5)), (8, nx.path_graph(3))],
    ids=["one rank", "no edges", "empty ranks"],
)
def test_degenerate_patterns(tmp_path, ranks, graph):
    for mode in MODES:
        result = walk(tmp_path, mode, ranks, "", graph, sizes=(8,))
        assert cases_run(result) == expected_cases(mode, ["host"], result["run"]["mpi"])


def test_large_messages(tmp_path):
    result = walk(tmp_path, "latency", 2, "", sizes=(2**21 + 5,))
    assert cases_run(result) == expected_cases("latency", ["host"], result["run"]["mpi"])


def test_message_counts_follow_the_cut(tmp_path):
    edges, _ = traffic(uneven_graph(), blocks(60, 4))
    rows = {
        row["engine"]: row
        for row in measured(walk(tmp_path, "bandwidth", 4, "--ranks-per-node 1", sizes=(8,)))
    }
    for engine in ("isend", "nbx", "persistent", "rma-lock", "shared"):
        assert (rows[engine]["messages"], rows[engine]["merged"]) == (edges.total(), False)
    for engine in ("neighbor", "node-aware"):
        assert (rows[engine]["messages"], rows[engine]["merged"]) == (len(edges), True)


@pytest.mark.parametrize("engine", ["isend", "shared"])
def test_message_counts_are_the_calls_that_are_made(engine):
    job = f"bandwidth {KARATE} --engine {engine} --ranks-per-node 1 --sizes 8 --rounds 1 --format json"
    runs = [succeed(job, 2, FAULTY, {"FAULT": "count", "FAULT_RANK": rank}) for rank in (0, 1)]
    calls = sum(counted(done)["timed_sends"] for done in runs)
    assert strict_json(runs[0].stdout)["results"][0]["messages"] == calls > 0


def test_nbx_rounds_do_not_mix_when_a_rank_lingers():
    job = "latency grid:8x8,wrap --engine nbx --sizes 8 --rounds 1 --warmup 0 --check-rounds 300"
    assert (
        report(job, 4, FAULTY, {"FAULT": "slow-probe", "FAULT_RANK": 2})["results"][0][
            "checked_rounds"
        ]
        == 300
    )


@pytest.mark.parametrize(
    "mode, fault, at, where",
    [
        ("latency", "flip", 1, "byte 8 of message 0, in round 1 (the cold one)"),
        ("bandwidth", "flip", 45, "byte 8 of message 4, in round 3 (untimed)"),
        ("halo", "short", 2, "byte 15 of ghost vertex 33, in round 2 (untimed)"),
        ("latency", "short-when-timed", 0, "byte 15 of message 0, in round 5 (timed)"),
    ],
)
def test_a_wrong_byte_exits_3(tmp_path, mode, fault, at, where):
    (tmp_path / "run.json").write_text("earlier")
    error = refused(
        f"{mode} {KARATE} --sizes 16 {QUICK} -o {tmp_path}/run.json",
        2,
        FAULTY,
        {"FAULT": fault, "FAULT_RANK": 1, "FAULT_AT": at},
        status=3,
    )
    assert "from rank 1 to rank 0" in error and where in error
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("run.json", "earlier")
    ]


def test_sends_in_flight_and_tags_are_bounded():
    done = succeed(
        "bandwidth gnm:n=2K,m=70K --engine isend,persistent --window 100 --sizes 1 --rounds 1 --warmup 0 --format json",
        2,
        FAULTY,
        {"FAULT": "count", "FAULT_RANK": 0},
    )
    counts = counted(done)
    assert counts["most_in_flight"] == 100 and 0 < counts["highest_tag"] <= 32767
    # Exactly the timed round lies between the MPI_Pcontrol marks.
    assert counts["timed_sends"] == int(re.search(r'"cut_edges": (\d+)', done.stdout)[1]) > 32767


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold memory of their own")
def test_half_a_million_cut_edges_fit_the_default_sweep():
    result = report(
        "bandwidth gnm:n=64K,m=1100K --engine neighbor,persistent --rounds 1 --check-rounds 1 --warmup 0",
        2,
    )
    assert result["partition"]["cut_edges"] > 500_000
    assert "requests" in result["results"][0]["skipped"]
    assert measured(result)[-1]["size_bytes"] == 128 and "stops before 256 B" in result["stopped"]
    assert result["peak_memory_bytes"] / 2 < 256 * 2**20


def test_engines_take_turns_in_a_seeded_order():
    def order(seed):
        job = f"latency {KARATE} --engine isend,null --sizes 8 --rounds 10 --seed {seed}"
        done = succeed(job, 2, FAULTY, {"FAULT": "trace", "FAULT_RANK": 0})
        return [rank == "1" for rank in re.findall(r"to=(\S+)", done.stderr)]

    turns = order(1)
    assert [a != b for a, b in zip(turns[::2], turns[1::2], strict=True)] == [True] * 10
    assert len(set(turns[::2])) == 2 and turns == order(1) != order(2)


@pytest.mark.parametrize("order", ["neighbor", "csr"])
def test_posting_order(tmp_path, order):
    graph, owner = uneven_graph(), blocks(60, 4)
    walked = [owner[v] for u in range(15) for v in sorted(graph[u]) if owner[v]]
    done = succeed(
        f"bandwidth {write_graph(tmp_path / 'g.mtx', graph)} --order {order} --sizes 8 --rounds 1",
        4,
        FAULTY,
        {"FAULT": "trace", "FAULT_RANK": 0},
    )
    assert walked != sorted(walked)
    assert [int(rank) for rank in re.findall(r"to=(\d)", done.stderr)] == (
        walked if order == "csr" else sorted(walked)
    )


@pytest.mark.parametrize(
    "options", ["--delay 0:0us --wait poll", "--engine shared", "--engine neighbor"]
)
def test_a_stall_says_who_waits_for_whom(options):
    fault = {"FAULT": "stall", "FAULT_RANK": 2, "FAULT_AT": 2}
    delay = "" if "delay" in options else "--delay 2:100s"
    done = run(f"latency grid:9x2 --sizes 8 --deadline 1s {options} {delay}", 3, FAULTY, fault)
    assert done.returncode != 0
    exact = "rank 2 on " if "neighbor" not in options else ".*ranks 0, 2"
    assert re.search(
        rf"no progress for 1 s in latency .*: rank 1 on \S+ waits for {exact}", done.stderr
    ), done.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold memory of their own")
@pytest.mark.slow
def test_more_than_2_to_the_24_rounds_on_one_communicator():
    job = f"latency {KARATE} --engine nbx --sizes 8 --rounds"
    short, long = (report(f"{job} {rounds}", env={"LD_PRELOAD": ""}) for rounds in ("1K", "17M"))
    assert long["results"][0]["rounds"] > 2**24
    # Keeping every round's time would take 68 MiB.
    assert long["peak_memory_bytes"] - short["peak_memory_bytes"] < 24 * 2**20


def test_byte_totals_beyond_32_bits():
    """A refusal shows the total without allocating it."""
    error = refused("bandwidth grid:2x1M --sizes 1G", 2)
    assert "needs about 4 PiB" in error
