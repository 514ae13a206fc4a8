"""Device buffers. These need a CUDA-aware MPI, and MPS if the ranks share a card."""

from itertools import product
from statistics import median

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
