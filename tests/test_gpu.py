"""The tests that need a card. Those of `cuda` memory under MPI need a CUDA-aware MPI too."""

import functools

import pytest
from harness import KARATE, QUICK, measured, refused, report
from walk import MODES, cases_run, expected_cases, one_way_cases, walk

pytestmark = pytest.mark.gpu


@functools.cache
def machine():
    run = report("probe", 2)["run"]
    assert "gpus" in run, "there is no GPU"
    return run


def must_run(mode):
    if machine()["cuda_aware"]:
        return expected_cases(
            mode, ["host", "cuda", "cuda-staged", "cuda-managed"], machine()["mpi"]
        )
    return expected_cases(mode, ["host", "cuda-staged"], machine()["mpi"]) | {("cuda-ipc", "cuda")}


@pytest.mark.parametrize(
    "mode, ranks", [("latency", 2), ("latency", 4), ("bandwidth", 4), ("halo", 4)]
)
def test_every_combination(tmp_path, mode, ranks):
    sizes = (0, 3, 1_100_001) if mode == "latency" else (3, 12, 20_000)
    assert cases_run(
        walk(tmp_path, mode, ranks, "--memory all --delay 1:100us", sizes=sizes)
    ) == must_run(mode)


@pytest.mark.parametrize("direction", ["update", "reduce"])
def test_the_librarys_arrays(tmp_path, direction):
    options = f"--memory all --arrays library --direction {direction} --delay 1:100us"
    assert cases_run(walk(tmp_path, "halo", 3, options, sizes=(3, 20_000))) == must_run("halo")


def test_one_way_patterns():
    assert one_way_cases("tests/one-way-gpu", 0, "auto") == {
        (mode, *case) for mode in MODES for case in must_run(mode)
    }


def test_ipc_back_to_back_and_between_nodes():
    nodes = "--ranks-per-node 2" if machine()["cuda_aware"] else ""
    job = f"halo rmat:scale=12 --engine cuda-ipc --memory cuda --sizes 8,256 --check-rounds 200 --buffers rewrite {QUICK} {nodes}"
    assert [row["checked_rounds"] for row in measured(report(job, 4))] == [200, 200]


@pytest.mark.parametrize("work", ["add", "max", "spmv"])
def test_work_on_the_device_equals_the_hosts(work):
    job = (
        f"halo rmat:scale=13,weights=1:99 --work {work} --memory host,cuda-staged --sizes 8 {QUICK}"
    )
    on_host, on_device = measured(report(job, 2))
    assert on_device["work_checksum"] == on_host["work_checksum"] > 0


def test_the_check_on_the_device_can_fail():
    fault = {"FAULT": "short", "FAULT_RANK": 1, "FAULT_AT": 2}
    job = f"latency {KARATE} --memory cuda-staged --sizes 4096 {QUICK}"
    assert "byte 4095 of message 0" in refused(job, 2, "tests/firn-faulty-gpu", fault, status=3)


def test_too_little_device_memory():
    assert "of device memory" in refused(
        "bandwidth gnm:n=4K,m=64K --engine cuda-ipc --memory cuda --sizes 64M", 2
    )


def test_probe_and_ring():
    assert [row.get("verified", False) for row in report("probe", 2)["results"]] == [True, True] + [
        machine()["cuda_aware"]
    ] * 2
    assert len(measured(report(f"ring --memory all {QUICK}", 2))) == (
        4 if machine()["cuda_aware"] else 2
    )
