"""Device buffers. These need a CUDA-aware MPI, and MPS if the ranks share a card."""

import os
import tempfile
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from launch import BUILD, CORES, LAUNCHES, firn, medians, run, say, say_speedups

RANK_COUNTS = [ranks for ranks in (2, 8) if ranks <= CORES]
BOTH = "--engine isend,cuda-ipc --memory cuda"


def is_ready() -> bool:
    conditions = firn("probe", 2)["run"]
    if not conditions.get("cuda_aware"):
        say("not run: this needs a GPU and a CUDA-aware MPI")
    return bool(conditions.get("cuda_aware"))


def ipc() -> None:
    if not is_ready():
        return
    floors = run([BUILD / "perf/gpu-floors"])
    say(floors)
    copy_rate = float(floors.split()[1]) * 1e9
    for ranks in RANK_COUNTS:
        sizes = "0,8,64,1K,8K,64K,256K,1M:256M"
        result = firn(f"latency grid:{ranks * 8}x8,wrap {BOTH} --sizes {sizes} --time 40ms", ranks)
        title = f"a ring of {ranks} ranks: isend, cuda-ipc, speed-up"
        say_speedups(title, medians(result, "isend"), medians(result, "cuda-ipc"))
        for row in result["results"]:
            if row["engine"] == "cuda-ipc" and row.get("bytes", 0) >= 2**27:
                share = row["bytes_per_second"] / copy_rate
                say(
                    f"  {row['bytes'] >> 20} MiB a round: {share:.0%} of the copy rate (target: 85%)"
                )


def device_halo() -> None:
    for ranks, arrays in product(RANK_COUNTS if is_ready() else [], ("caller", "library")):
        arguments = f"halo rmat:scale=22 {BOTH} --arrays {arrays} --sizes 8 --time 300ms"
        result = firn(arguments, ranks, CORES // ranks)
        title = f"rmat:scale=22, {ranks} ranks, the {arrays}'s arrays: isend, cuda-ipc, speed-up"
        say_speedups(title, medians(result, "isend"), medians(result, "cuda-ipc"))
        for row in result["results"]:
            phases = ", ".join(f"{p} {row[p + '_us']:.1f}" for p in ("pack", "exchange", "unpack"))
            say(f"  {row['engine']}: {phases} us")


def staging() -> None:
    for ranks in RANK_COUNTS if is_ready() else []:
        arguments = f"latency grid:{ranks * 8}x8,wrap --memory cuda-staged --sizes 16M --time 300ms"
        plain, pipelined = [], []
        for _ in range(LAUNCHES):
            plain.append(medians(firn(f"{arguments} --stages 1", ranks), "isend")[2**24])
            pipelined.append(medians(firn(arguments, ranks), "isend")[2**24])
        title = f"a ring of {ranks} ranks: one stage, pipelined (target: 1.3x)"
        say_speedups(title, {2**24: median(plain)}, {2**24: median(pipelined)})


def by_engine(result: Any) -> dict[str, float]:
    return {row["engine"]: row["median_us"] for row in result["results"] if "skipped" not in row}


def race(job: str, ranks: int, threads: int = 1) -> dict[str, float]:
    """Each engine's median time, as the median of the launches."""
    launches = [by_engine(firn(job, ranks, threads)) for _ in range(LAUNCHES)]
    return {name: median(times[name] for times in launches) for name in launches[0]}


def say_against(title: str, times: dict[str, float]) -> None:
    time = times.pop("cuda-ipc")
    ratios = (f"{name} {other:.1f} us, {other / time:.2f}x" for name, other in times.items())
    say(f"{title}: cuda-ipc {time:.2f} us; {'; '.join(ratios)}")


def queued_ring() -> None:
    """NVSHMEM is queued too. Targets: 5x isend, 4x nvshmem, and 1.5x the host-waited cuda-ipc."""
    for ranks in RANK_COUNTS if is_ready() else []:
        job = f"latency grid:{ranks * 8}x8,wrap --memory cuda --sizes 8 --time 100ms"
        times = race(f"{job} --engine isend,cuda-ipc,nvshmem --queue 100", ranks)
        for name, time in race(f"{job} --engine cuda-ipc", ranks).items():
            times[f"host-waited {name}"] = time
        say_against(f"a ring of {ranks} ranks, queued", times)


def queued_halo() -> None:
    """Targets: 2x isend on 2 ranks, and 3x on 8."""
    for ranks, arrays in product(RANK_COUNTS if is_ready() else [], ("caller", "library")):
        job = "halo rmat:scale=22 --memory cuda --engine isend,cuda-ipc,nvshmem --sizes 8"
        times = race(f"{job} --queue 20 --arrays {arrays} --time 100ms", ranks, CORES // ranks)
        say_against(f"rmat:scale=22, {ranks} ranks, the {arrays}'s arrays, queued", times)


def queued_kernels() -> None:
    """Target: PageRank 1.3x as fast as with isend."""
    for kernel in ("pagerank", "spmv") if is_ready() else []:
        job = f"kernel rgg:n=1M --kernel {kernel} --device cuda --engine isend,cuda-ipc,nvshmem"
        say_against(f"{kernel} on rgg:n=1M, 4 ranks", race(f"{job} --time 200ms", 4))


def queued_soak() -> None:
    """Every round has its own payload, and is checked on the device."""
    if not is_ready():
        return
    with tempfile.TemporaryDirectory() as folder:
        chain = Path(folder, "chain.txt")
        chain.write_text("0 1\n1 2\n2 3\n")
        for job in (
            "latency grid:32x8,wrap --sizes 8",
            f"latency {chain} --directed --sizes 4K --delay 0:5us",
            f"halo {chain} --directed --sizes 4K --arrays library --delay 3:5us",
            f"halo {chain} --directed --sizes 8 --direction reduce --delay 3:5us",
        ):
            effort = (
                "--engine cuda-ipc --memory cuda --queue 1000 --check-rounds 1000000 --rounds 1000"
            )
            for row in firn(f"{job} {effort}", 4)["results"]:
                say(f"{job}: {row['checked_rounds']} rounds checked, verified: {row['verified']}")
    # Each replay has 3 updates and 3 reductions, and every one bears on the final values.
    os.environ["STREAM_REPLAYS"] = "170000"
    run([BUILD / "tests/library-gpu", "stream", 1, 1, "cuda-ipc", "memory=cuda"], 3)
    say("1,020,000 exchanges, replayed from a graph, gave the right values")
