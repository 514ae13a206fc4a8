"""The tests that need a card. Those of `cuda` memory under MPI need a CUDA-aware MPI too."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cards import Card, machine
from harness import KARATE, QUICK, is_mpich, measured, refused, report, succeed, version
from walk import DEVICE_ONLY, MODES, cases_run, expected_cases, one_way_cases, walk

pytestmark = pytest.mark.gpu

MPICH_OVER_UCX = {"MPIR_CVAR_NOLOCAL": 1, "MPIR_CVAR_CH4_NETMOD": "ucx", "UCX_TLS": "self,sm,cuda"}
OVER_UCX = ["isend", "nbx", "neighbor"]
NVSHMEM_ON_ONE_CARD = {
    "NVSHMEM_REMOTE_TRANSPORT": "none",
    "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME": "lo",
    "NVSHMEM_IGNORE_CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": 1,
}


def must_run(mode):
    memories = ["host", "cuda", "cuda-staged", "cuda-managed"]
    return {
        (engine, memory)
        for engine, memory in expected_cases(mode, memories, machine()["mpi"])
        if Card(real=True).usable([engine])
        and (machine()["cuda_aware"] or memory in ("host", "cuda-staged") or engine in DEVICE_ONLY)
    }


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


def test_a_captured_time_step_gives_the_exact_solution():
    for engine in ["auto", *Card(real=True).usable(["nvshmem"])]:
        env = {"FIRN_OPTIONS": f"engine={engine}", **NVSHMEM_ON_ONE_CARD}
        words = succeed([], 2, "tests/heat", env).stdout.split()
        assert words[3] == ("cuda-ipc;" if engine == "auto" else "nvshmem;")
        assert float(words[-1]) < 1e-11


@pytest.mark.parametrize("mode", MODES)
def test_mpich_carries_device_pointers_through_ucx(tmp_path, mode):
    launcher = Path(re.search(r"launcher: (\S+)", version())[1])
    info = shutil.which("ucx_info", path=launcher.parent)
    if not is_mpich() or not info or "cuda_copy" not in subprocess.getoutput(f"'{info}' -d"):
        pytest.skip("this needs an MPICH whose UCX has CUDA, such as conda-forge's")
    options = f"--engine {','.join(OVER_UCX)} --memory cuda --cuda-aware yes --rounds 2"
    result = walk(tmp_path, mode, 3, options, sizes=(3, 20_000), env=MPICH_OVER_UCX)
    assert cases_run(result) == {(engine, "cuda") for engine in OVER_UCX}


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
