"""Exchanges in stream order. Each test runs on the fake GPU, which follows the same rules and has
stand-ins for NCCL and NVSHMEM, and again on a real card."""

import os

import networkx as nx
import pytest
from cards import Card
from harness import (
    FAULTY,
    KARATE,
    QUICK,
    measured,
    refused,
    report,
    run,
    strict_json,
    succeed,
    write_graph,
)
from test_library import launch
from walk import walk

ON_STREAM = ["cuda-ipc", "nccl", "nvshmem"]


@pytest.fixture(params=["fake", pytest.param("real", marks=pytest.mark.gpu)])
def card(request):
    return Card(request.param == "real")


def queued_rows(result, card, queue):
    """Checks that each engine ran and was queued if it can be."""
    rows = measured(result)
    assert {row["engine"] for row in rows} == set(card.usable(ON_STREAM))
    for row in rows:
        assert (row["queue"], row["verified"]) == (queue, True), row
        assert ("loopback" in row.get("caveat", "")) == (row["engine"] == "nccl" and card.shared)
        assert ("shared card" in row.get("caveat", "")) == card.shared
    return rows


@pytest.mark.parametrize(
    "mode, options, sizes",
    [
        ("latency", "--delay 1:50us", (0, 3, 513, 4104, 100_001)),
        ("bandwidth", "--buffers rewrite --work sleep --work-time 5us", (12, 9000)),
        ("halo", "--work spmv", (3, 9000)),
        ("halo", "--arrays library --delay 0:50us", (8, 20_000)),
        ("halo", "--direction reduce", (3, 4000)),
    ],
)
def test_queued_rounds_deliver(tmp_path, card, mode, options, sizes):
    options += (
        f" --engine {','.join(ON_STREAM)} --memory cuda --queue 3 --check-rounds 7 --rounds 8"
    )
    result = walk(tmp_path, mode, 4, options, sizes=sizes, **card.launch("firn"))
    assert {(r["rounds"], r["checked_rounds"]) for r in queued_rows(result, card, 3)} == {(8, 7)}


@pytest.mark.parametrize("mode, slow", [("latency", 0), ("halo", 2)])
def test_a_sender_cannot_lap_its_receiver(tmp_path, card, mode, slow):
    path = write_graph(tmp_path / "chain.mtx", nx.DiGraph([(0, 1), (1, 2)]))
    job = f"{mode} {path} --directed --engine {','.join(ON_STREAM)} --memory cuda --sizes 8,4K"
    job += f" --queue 40 --check-rounds 40 --rounds 40 --warmup 0 --delay {slow}:100us"
    assert all(
        r["messages"] == 2 for r in queued_rows(report(job, 3, **card.launch("firn")), card, 40)
    )


@pytest.mark.parametrize("ranks, seed, cases", [(2, 0, 3), (3, 3, 3)])
def test_calls_return_at_once_and_can_be_captured(card, ranks, seed, cases):
    engines = ["auto", *card.usable(ON_STREAM)]
    done = launch("stream", ranks, engines, "memory=cuda", seed, cases, **card.launch("library"))
    assert done.stdout.splitlines() == [f"{engine} device" for engine in engines] * cases


@pytest.mark.parametrize(
    "engine, options", [("isend", "memory=cuda-staged"), ("cuda-ipc", "memory=cuda waiter=host")]
)
def test_the_host_waits_where_the_device_cannot(card, engine, options):
    done = launch("stream", 3, [engine], options, cases=2, **card.launch("library"))
    assert done.stdout.splitlines() == [f"{engine} host"] * 2


def test_a_wait_on_the_device_names_whom_it_lacks(card):
    launch("stream-deadline", 3, ["cuda-ipc"], "memory=cuda", cases=2, **card.launch("library"))


def test_freeing_ends_a_wait_for_an_exchange_that_never_comes(card):
    more = card.launch("library")
    more["env"]["LSAN_OPTIONS"] = "detect_leaks=0"  # the halo's memory is kept on purpose
    launch("stream-uneven-free", 3, ["cuda-ipc"], "memory=cuda", **more)


def test_the_deadline_of_a_queue(card):
    job = f"latency {KARATE} --engine cuda-ipc --memory cuda --sizes 8 --queue 5"
    done = run(f"{job} --delay 1:1.5s --deadline 0.3", 2, **card.launch("firn"))
    assert done.returncode != 0 and "waits on its GPU for rank 1" in done.stderr, done.stderr


@pytest.mark.parametrize(
    "source, options",
    [("rgg:n=3000,radius=0.025", ""), ("rmat:scale=11", "--sweeps 7 --precision single")],
)
def test_kernels_on_the_stream_equal_the_hosts(card, source, options):
    job = f"kernel {source} --kernel spmv,pagerank --rounds 2 {options}"
    expected = {row["kernel"]: row for row in measured(report(job, 1))}
    job += f" --device cuda --engine {','.join(ON_STREAM)}"
    rows = measured(report(job, 3, **card.launch("firn")))
    assert len(rows) == 2 * len(card.usable(ON_STREAM))
    for row in rows:
        assert row["verified"] and row["on_stream"] == (card.mps or not card.shared)
        for key in ("checksum", "top_score", "top_vertex", "sweeps"):
            assert row.get(key, 0) == pytest.approx(expected[row["kernel"]].get(key, 0), rel=1e-6)


@pytest.mark.parametrize(
    "mode, where",
    [
        ("latency", "of message 0, in round 6 (untimed)"),
        ("halo", ", in round 6 (untimed)"),
        ("halo --direction reduce", ", in round 10 (untimed, or earlier"),
    ],
)
def test_the_check_of_a_queue_can_fail(mode, where):
    """The lost round leaves an earlier one's bytes in the slot."""
    job = f"{mode} {KARATE} --engine cuda-ipc --memory cuda --sizes 1K --queue 9 --check-rounds 9"
    assert where in refused(f"{job} --rounds 9", 3, FAULTY, {"FAKE_GPU_LOSES": 6}, status=3)


def test_engines_that_cannot_queue_say_so():
    job = f"halo {KARATE} --engine isend,cuda-ipc --memory cuda --cuda-aware yes --sizes 8 {QUICK}"
    for nodes, queues in (("", [None, 3]), ("--ranks-per-node 1", [None, None])):
        rows = measured(report(f"{job} --queue 3 {nodes}", 2, FAULTY))
        assert [row.get("queue") for row in rows] == queues
    assert "add --memory cuda" in refused(f"latency {KARATE} --queue 4", status=2)


def test_without_a_gpu_the_advice_is_not_host_memory():
    error = refused(f"halo {KARATE} --engine nccl --memory cuda", 1, FAULTY, {"FAKE_GPUS": 0})
    assert error.endswith("nccl needs a GPU: no CUDA device")


def test_a_missing_library_is_a_skipped_row(tmp_path):
    for name in ("libnccl.so.2", "libnvshmem_host.so.3"):
        (tmp_path / name).touch()
    job = f"halo {KARATE} --engine {','.join(ON_STREAM)} --memory cuda --sizes 8 {QUICK}"
    rows = report(job, 2, FAULTY, {"LD_LIBRARY_PATH": tmp_path})["results"]
    reasons = {row["engine"]: row.get("skipped") for row in rows}
    assert not reasons["cuda-ipc"]
    assert "NCCL cannot be loaded" in reasons["nccl"] and "libnccl.so.2" in reasons["nccl"]
    assert "libnvshmem_host.so.3" in reasons["nvshmem"]


@pytest.mark.parametrize(
    "engine, env, cause",
    [
        ("nvshmem", {"FAKE_GPU_MPS": 0}, "unless MPS is on"),
        ("nvshmem", {"FAKE_NVSHMEM_FAILS": 1}, "NVSHMEM did not start"),
        ("nccl", {"FAKE_NCCL_FAILS": "ncclCommInitRank"}, "ncclCommInitRank failed: unhandled"),
        ("nccl", {"FAKE_NCCL_FAILS": "ncclGroupEnd"}, "ncclGroupEnd failed"),
    ],
)
def test_a_library_that_cannot_start_says_why(engine, env, cause):
    job = f"latency {KARATE} --engine {engine} --memory cuda --sizes 8 {QUICK}"
    assert cause in refused(job, 2, FAULTY, env)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="this needs two cores")
@pytest.mark.parametrize("mode, engine", [("halo", "nccl"), ("latency", "nvshmem")])
def test_a_proxy_thread_is_not_bound_to_its_ranks_core(mode, engine):
    env = {"FAKE_PEERS_NEED_CORES": 1, "NVSHMEM_DISABLE_LOCAL_ONLY_PROXY": 0}
    job = f"{mode} {KARATE} --engine {engine} --memory cuda --sizes 8,16 {QUICK} --format json"
    done = succeed(job, 2, FAULTY, env, flags=["--bind-to", "hwthread"])
    assert len(measured(strict_json(done.stdout))) == 2
    assert done.stderr.count("proxy thread") == (len(os.sched_getaffinity(0)) < 4)


def test_a_librarys_log_stays_out_of_the_json():
    job = f"latency {KARATE} --engine nccl --memory cuda --sizes 8 {QUICK} --format json"
    done = succeed(job, 2, FAULTY, {"NCCL_DEBUG": "INFO"})
    assert measured(strict_json(done.stdout)) and done.stderr.count("NCCL INFO") == 2


def test_rows_on_cards_of_their_own_have_no_caveat():
    job = f"latency {KARATE} --engine nccl,nvshmem --memory cuda --sizes 8 {QUICK}"
    own, shared = (report(job, 2, FAULTY, {"FAKE_GPUS": cards}) for cards in (2, 1))
    assert [row.get("caveat") for row in measured(own)] == [None, None]
    assert "between GPUs" not in own["conclusion"]
    assert "between GPUs" in shared["conclusion"] or shared["run"]["oversubscribed"]
