"""Starts Firn and its peers for the benchmarks."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("FIRN_BUILD", "build"))
CORES = int(os.environ.get("BENCH_CORES", len(os.sched_getaffinity(0))))
LAUNCHES = int(os.environ.get("BENCH_LAUNCHES", "3"))


def run(command: list[Any], ranks: int = 0, threads: int = 1) -> str:
    """Runs `command`, under the launcher if `ranks` is set, and returns its output."""
    words = [str(word) for word in command]
    if ranks:
        binding = ["--bind-to", "core" if threads == 1 else "none"]
        flags = shlex.split(os.environ.get("BENCH_MPIEXEC_FLAGS", ""))
        words = [str(BUILD / "mpiexec"), "-n", str(ranks), *binding, *flags, *words]
    environment = dict(os.environ, OMP_NUM_THREADS=str(threads))
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{shlex.join(words)} failed:\n{done.stderr}")
    return done.stdout


def firn(arguments: str, ranks: int, threads: int = 1) -> Any:
    words = [BUILD / "firn", *shlex.split(arguments), "--format", "json"]
    return json.loads(run(words, ranks, threads))


def medians(result: Any, engine: str) -> dict[int, float]:
    """Median microseconds by size."""
    rows = [row for row in result["results"] if row["engine"] == engine and "skipped" not in row]
    return {row["size_bytes"]: row["median_us"] for row in rows}


def peer(variable: str) -> str | None:
    if variable not in os.environ:
        say(f"no ratio: set {variable} to the peer's binary")
    return os.environ.get(variable)


def say(text: str) -> None:
    print(text, flush=True)


def say_speedups(title: str, baseline: dict[int, float], contender: dict[int, float]) -> None:
    say(title)
    for size, time in contender.items():
        say(
            f"  {size:>9} B {baseline[size]:10.2f} us {time:10.2f} us {baseline[size] / time:7.2f}x"
        )
