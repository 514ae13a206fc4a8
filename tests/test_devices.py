"""Device selection, refusals, probe and ring, on a fake GPU or on none."""

import pytest
from harness import FAULTY, KARATE, QUICK, measured, refused, report, run


def test_the_device_follows_the_local_rank():
    facts = report(
        f"latency {KARATE} --memory cuda-staged --sizes 8 {QUICK}",
        3,
        FAULTY,
        {"FAKE_GPUS": 2, "FAKE_GPU_MPS": 0},
    )["run"]
    assert [(gpu["device"], gpu["shared"]) for gpu in facts["gpus"]] == [
        (0, True),
        (1, False),
        (0, True),
    ]
    assert facts["gpu_shared"] and facts["mps"] is False


def test_an_unaware_mpi_never_gets_a_device_pointer():
    job = f"latency {KARATE} --sizes 8 {QUICK}"
    result = report(f"{job} --engine isend,cuda-ipc --memory cuda,cuda-staged", 2, FAULTY)
    assert {(row["engine"], row["memory"]) for row in measured(result)} == {
        ("cuda-ipc", "cuda"),
        ("isend", "cuda-staged"),
    }
    assert "not CUDA-aware; use --memory cuda-staged" in refused(f"{job} --memory cuda", 2, FAULTY)
    assert "between nodes" in refused(
        f"{job} --engine cuda-ipc --memory cuda --ranks-per-node 1", 2, FAULTY
    )


@pytest.mark.parametrize("mode", ["latency", "halo"])
def test_a_rank_that_cannot_see_its_neighbours_gpu(mode):
    job = f"{mode} {KARATE} --engine cuda-ipc,isend --memory cuda --cuda-aware yes --sizes 8"
    result = report(f"{job} {QUICK}", 2, FAULTY, {"FAKE_GPUS": 2, "FAKE_GPU_BOUND": 1})
    assert [(row["engine"], row["verified"]) for row in measured(result)] == [("isend", True)]
    (why,) = (row["skipped"] for row in result["results"] if "skipped" in row)
    assert all(part in why for part in ("rank 1 on", "cudaIpcOpenMemHandle", "--gpu-bind=none"))


def test_an_old_driver_leaves_mps_unknown():
    job = f"latency {KARATE} --memory cuda-staged --sizes 8 {QUICK}"
    assert report(job, 2, FAULTY, {"FAKE_GPU_OLD": 1})["run"]["mps"] is None


def test_the_estimate_allows_for_whole_huge_pages():
    job = f"halo {KARATE} --direction reduce --memory cuda-staged --sizes 8 {QUICK}"
    for pages in (8, 10, 24):
        done = run(job, 2, FAULTY, {"FAKE_GPUS": 2, "FAKE_GPU_BYTES": pages * 2**21})
        assert "needs about" in done.stderr if pages < 24 else done.returncode == 0, done.stderr
    job = f"latency {KARATE} --memory cuda-staged --sizes 8 --max-memory 1M"
    assert "needs about 12" in refused(job, 2, FAULTY)


def test_running_out_of_device_memory():
    small = {"FAKE_GPU_BYTES": 2**20}
    assert "of device memory on GPU 0" in refused(
        f"latency {KARATE} --memory cuda-staged --sizes 4M", 2, FAULTY, small
    )
    # Even the shortest buffers take a huge page each.
    assert "needs about" in refused(
        f"latency {KARATE} --engine cuda-ipc --memory cuda --sizes 8", 2, FAULTY, small
    )
    error = refused(f"kernel {KARATE} --kernel add --device cuda", 2, FAULTY, small)
    assert "rank 0 on " in error and "cudaMalloc failed: out of memory" in error


@pytest.mark.parametrize("size, stages", [("1M", 2), ("3000001", 5), ("8", 1)])
def test_staging_cuts_long_messages(size, stages):
    row = report(f"latency {KARATE} --memory cuda-staged --sizes {size} {QUICK}", 2, FAULTY)[
        "results"
    ][0]
    assert row["verified"] and row["messages"] == 2 * stages


@pytest.mark.parametrize(
    "gpus, option, passed, advice",
    [(0, "", 2, "no CUDA device"), (3, "", 2, "cuda-staged"), (3, "--cuda-aware yes", 4, "")],
)
def test_probe(gpus, option, passed, advice):
    result = report(f"probe {option}", 3, FAULTY, {"FAKE_GPUS": gpus})
    assert [row.get("verified", False) for row in result["results"]] == [True] * passed + [
        False
    ] * (4 - passed)
    assert advice in result["results"][3].get("skipped", "")
    assert (
        result["peer_access"]
        == [[True, True, False], [True, True, False], [False, False, True]][:gpus]
    )
    assert result["run"]["thread_level"] == "funneled" and len(result["per_rank"]) == 3


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ring(ranks):
    rows = report(
        f"ring --memory host,cuda,cuda-staged --cuda-aware yes --peer-access off {QUICK}",
        ranks,
        FAULTY,
    )["results"]
    assert [(row["bytes"], row["verified"], row["cold_us"] > 0) for row in rows] == [
        (ranks * 4 * 2**20, True, True)
    ] * 3
