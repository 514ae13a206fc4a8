"""The kernels, against the memory's limit, cuSPARSE, GAP and the Graph500 reference."""

import math
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from typing import Any

from launch import BUILD, CORES, LAUNCHES, firn, peer, run, say

SCALE = 22 if CORES >= 8 else 20
RMAT = f"rmat:scale={SCALE}"
LARGE = (RMAT, f"rgg:n={4 << SCALE}")
ROOTS = 16


def rows(arguments: str, ranks: int = 1) -> Any:
    return firn(f"kernel {arguments}", ranks, CORES // ranks)["results"]


def shares_of_limit(device: str, target: int) -> None:
    for graph in LARGE:
        for row in rows(
            f"{graph},weights=random --kernel copy,add,max --device {device} --time 0.5s"
        ):
            rate, limit = row["bytes_per_second"], row["limit_bytes_per_second"]
            say(
                f"  {graph} {row['kernel']}: {row['bytes'] / 1e9:.2f} GB at {rate / 1e9:.0f} of {limit / 1e9:.0f} GB/s: {rate / limit:.0%} (target: {target}%)"
            )


def stream() -> None:
    shares_of_limit("cpu", 90)


def device_stream() -> None:
    shares_of_limit("cuda", 85)


def spmv() -> None:
    for graph, target in zip(LARGE, (1.25, 1), strict=True):
        weighted = f"{graph},weights=random"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.bin")
            run([BUILD / "firn", "convert", weighted, path], threads=CORES)
            theirs, checksum = map(float, run([BUILD / "perf/cusparse-spmv", path]).split())
        (row,) = rows(f"{weighted} --kernel spmv --device cuda --rounds 101")
        if not math.isclose(checksum, row["checksum"]):
            raise SystemExit(f"the products differ: {checksum} and {row['checksum']}")
        say(
            f"  {graph}: {row['median_us']:.0f} us; cuSPARSE {theirs:.0f} us; {theirs / row['median_us']:.2f}x (target: {target}x)"
        )


def seconds(arguments: str, ranks: int = 1) -> float:
    """The mean over the roots. The peers time single runs too."""
    return float(mean(row["median_us"] for row in rows(f"{arguments} --rounds 1", ranks))) / 1e6


def race(name: str, ours: Callable[[], float], theirs: Callable[[], float], target: float) -> None:
    laps = [(ours(), theirs()) for _ in range(LAUNCHES)]
    own, other = (median(times) for times in zip(*laps, strict=True))
    say(f"  {own:.4f} s; {name} {other:.4f} s; {other / own:.2f}x (target: {target}x)")


def gap(binary: str, flags: str) -> Callable[[], float]:
    words = [binary, "-g", SCALE, *flags.split()]
    return lambda: float(re.findall(r"Average Time: +([\d.]+)", run(words, threads=CORES))[0])


def race_search(arguments: str, theirs: Callable[[], float]) -> None:
    """GAP allocates within each trial, and Firn once for all roots, so both views are given.

    With set-up, each root's cold search counts, since set-up leaves new pages untouched.
    """
    laps = []
    for _ in range(LAUNCHES):
        found = rows(f"{arguments} --rounds 1")
        warm, cold = (mean(row[key] for row in found) / 1e6 for key in ("median_us", "cold_us"))
        laps.append((warm, cold, found[0]["setup_us"] / 1e6, theirs()))
    warm, cold, setup, other = (median(times) for times in zip(*laps, strict=True))
    say(f"  search {warm:.4f} s, cold {cold:.4f} s, set-up {setup:.4f} s; GAP {other:.4f} s")
    for name, own in (
        ("without set-up (target: 1x)", warm),
        (f"cold, with set-up shared by {ROOTS} roots", cold + setup / ROOTS),
        ("cold, with set-up for each root", cold + setup),
    ):
        say(f"    {name}: {own:.4f} s; {other / own:.2f}x")


def bfs() -> None:
    search = f"{RMAT} --kernel bfs --roots {ROOTS}"
    if binary := peer("GAP_BFS"):
        race_search(search, gap(binary, f"-n {ROOTS}"))
    if reference := peer("GRAPH500_BFS"):
        os.environ["SKIP_VALIDATION"] = "1"

        def time_reference() -> float:
            return float(re.findall(r"mean_time: +([\d.e+-]+)", run([reference, SCALE], CORES))[0])

        race("Graph500", lambda: seconds(search, CORES), time_reference, 10)


def sssp() -> None:
    search = f"{RMAT},weights=1:255 --kernel sssp --roots {ROOTS}"
    if binary := peer("GAP_SSSP"):
        race_search(search, gap(binary, f"-n {ROOTS} -d 2"))


def pagerank() -> None:
    def time_ours() -> float:
        (row,) = rows(f"{RMAT} --kernel pagerank --sweeps 20 --precision single --rounds 3")
        say(f"  sweeps {row['median_us'] / 1e6:.3f} s, set-up {row['setup_us'] / 1e6:.3f} s")
        return float(row["median_us"] + row["setup_us"]) / 1e6

    if binary := peer("GAP_PR_SPMV"):
        race("GAP", time_ours, gap(binary, "-n 3 -i 20 -t 0"), 1.5)
