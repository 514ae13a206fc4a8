"""Patterns, placement and the simulators."""

import itertools
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from launch import BUILD, CORES, LAUNCHES, firn, peer, run, say

SCALE = 22 if CORES >= 8 else 20


def pattern() -> None:
    for ranks, threads in ((CORES, 1), (1, CORES)):
        ratios = []
        for _ in range(LAUNCHES):
            with tempfile.TemporaryDirectory() as folder:
                result = firn(
                    f"pattern rmat:scale={SCALE} --ranks 4096 -o {folder}/a.pattern", ranks, threads
                )
            load, derive, write = (
                result["graph"]["load_seconds"],
                result["graph"]["partition_seconds"],
                result["write_seconds"],
            )
            ratios.append((load + derive + write) / load)
            say(
                f"  {ranks} ranks x {threads} threads: load {load:.2f} s, derive {derive:.2f} s, write {write:.2f} s"
            )
        say(f"  all three over the load: {median(ratios):.2f} (target: 2)")


def write_shuffled_grid(path: Path, sides: tuple[int, ...]) -> int:
    points = list(itertools.product(*map(range, sides)))
    random.Random(1).shuffle(points)
    number = {point: i for i, point in enumerate(points)}
    steps = (
        (i, number.get((*p[:axis], p[axis] + 1, *p[axis + 1 :])))
        for p, i in number.items()
        for axis in range(len(sides))
    )
    path.write_text("".join(f"{i} {j}\n" for i, j in steps if j is not None))
    return len(points)


def grids() -> None:
    cases = [
        ((16, 16, 16), 4),
        ((8, 8, 8), 2),
        ((12, 12, 12), 4),
        ((32, 32, 32), 4),
        ((32, 32), 4),
        ((64, 64), 8),
        ((60, 60), 6),
        ((256, 256), 8),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for sides, block in cases:
            ranks, start = write_shuffled_grid(Path(folder, "g.el"), sides), time.monotonic()
            found = firn(
                f"map {folder}/g.el --ranks {ranks} --ranks-per-node {block ** len(sides)}", 1
            )["placement"]
            best = 16 * sum((side // block - 1) * ranks // side for side in sides)
            say(
                f"  {sides}, {block ** len(sides)} a node: {found['off_node_bytes_after'] / best:.3f} of the blocks' bytes, in {time.monotonic() - start:.1f} s (target: 1.15)"
            )


def orders() -> None:
    """Cut edges, which are what NEVE orders by, on 32 ranks at 8 a node."""
    neve, graphs = peer("NEVE_MPI"), peer("BENCH_GRAPHS")
    for graph in graphs.split() if neve and graphs else []:
        with tempfile.TemporaryDirectory() as folder:
            run([BUILD / "firn", "convert", graph, f"{folder}/g.bin"])
            command = f"map {folder}/g.bin --ranks 32 --ranks-per-node 8 --mode bandwidth --sizes 1"
            found, theirs = firn(command, 1)["placement"], {}
            for order in range(1, 12):
                words = [
                    str(BUILD.resolve() / "mpiexec"),
                    "-n",
                    "32",
                    str(neve),
                    "-f",
                    "g.bin",
                    "-o",
                    str(order),
                ]
                subprocess.run(words, cwd=folder, capture_output=True, check=False, timeout=120)
                for path in Path(folder).glob("NEVE_*"):
                    theirs[order] = firn(f"{command} --placement {path}", 1)["placement"][
                        "off_node_bytes_after"
                    ]
                    path.unlink()
        say(
            f"  {Path(graph).name}: default {found['off_node_bytes_before']}, best of NEVE's {len(theirs)} orders {min(theirs.values())}, map {found['off_node_bytes_after']}"
        )


def simulators() -> None:
    cases = [("sst", 1024, "1M", topology, "1K") for topology in ("fat-tree", "dragonfly", "torus")]
    cases += [
        ("simgrid", 4096, vertices, "fat-tree", size)
        for vertices, size in (("16M", "1K"), ("4M", "1K"), ("1M", "8"))
    ]
    say("targets on a fat tree: SST/macro 60 s and 1 GiB; SimGrid 120 s")
    for simulator, ranks, vertices, topology, size in cases:
        if not peer(f"FIRN_{simulator.upper()}"):
            continue
        with tempfile.TemporaryDirectory() as folder:
            exported = firn(
                f"export rgg:n={vertices} --ranks {ranks} --to {simulator} --topology {topology} -o {folder}",
                1,
            )
            words = [f"{folder}/run.sh", "latency", "--sizes", size, "--rounds", "1"]
            child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
        say(
            f"  {simulator}, {ranks} ranks, {topology}, rgg:n={vertices} ({exported['partition']['rank_pairs']} pairs) at {size}: status {status}, {usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 1024:.0f} MiB"
        )
