"""How often a study and a ranking are right, and what a report of many files costs."""

import json
import os
import shlex
import tempfile
from math import log
from pathlib import Path
from statistics import geometric_mean, median, stdev
from time import monotonic
from timeit import timeit

from launch import BUILD, CORES, firn, run, say

JOB = "halo rgg:n=256K --sizes 16"
DENSE_JOB = "halo rmat:scale=14 --sizes 64"
LARGE_JOB = f"halo grid:{8 * CORES}x64x64 --sizes 256"
STUDIES = int(os.environ.get("BENCH_STUDIES", "20"))
SLOWDOWN, PILOTS, RECENT = 1.10, 3, 5


def spread() -> None:
    """What limits a study. Five launches a side find 10% in 19 of 20 if this is about 3%."""
    for job in (JOB, DENSE_JOB, LARGE_JOB):
        efforts = ("--time 200ms", "--time 200ms --rest")
        launches = [
            [firn(f"{job} {effort}", CORES)["results"][0]["median_us"] for effort in efforts]
            for _ in range(20)
        ]
        for effort, times in zip(efforts, zip(*launches, strict=True), strict=True):
            say(f"  {job} {effort}: {median(times):.1f} us, spread {stdev(map(log, times)):.1%}")


def one_study(job: str, share: float, seed: int) -> tuple[float, int]:
    """Ranks a halo that keeps this share of its vertices against the whole one.

    Gives the whole one's time over the other's, and a verdict: 1 for slower, -1 for faster, or 0.
    """
    with tempfile.TemporaryDirectory() as folder:
        flags = os.environ.get("BENCH_MPIEXEC_FLAGS", "")
        launcher = f"{BUILD / 'mpiexec'} -n {{ranks}} --bind-to core {flags}"
        options = ["--ranks", CORES, "--seed", seed, "--launcher", launcher, "-o", folder]
        command = [*shlex.split(job), "--shrink", "{KEEP}"]
        varied = f"KEEP={100 * share:.2f},100"
        run([BUILD / "firn", "study", *options, "--vary", varied, "--", *command])
        result = json.loads(Path(folder, "study.json").read_text())
    if result["study"]["failed_launches"]:
        raise SystemExit(result["conclusion"])
    whole, part = sorted(result["ranking"], key=lambda entry: entry["baseline"])
    return whole["relative_time"], whole["place"] - part["place"]


def studies_of(job: str) -> None:
    """The slowdown is real work: the faster side exchanges fewer vertices.

    Time is not proportional to the load, so the last few studies say how many fewer make a ratio
    of 1.10. No study's own launches choose its load.
    """
    say(f"{job} on {CORES} ranks; {STUDIES} studies of each kind, with 5 launches a side")
    shares, share, false_alarms, found = [], 1 / SLOWDOWN, 0, 0
    ratios, null_ratios = [], []
    for seed in range(PILOTS + STUDIES):
        ratio, verdict = one_study(job, share, seed)
        say(f"  against {share:.1%} of the load: {ratio:.3f}, verdict {verdict}")
        shares.append(share)
        ratios.append(ratio)
        exponent = -sum(map(log, ratios[-RECENT:])) / sum(map(log, shares[-RECENT:]))
        share = SLOWDOWN ** (-1 / max(exponent, 0.3))
        if seed >= PILOTS:
            found += verdict > 0
            ratio, verdict = one_study(job, 1, seed)
            say(f"  identical: {ratio:.3f}, verdict {verdict}")
            null_ratios.append(ratio)
            false_alarms += verdict != 0
    for name, count, target, measured in (
        ("identical", false_alarms, "at most 1", null_ratios),
        ("10% slower", found, "at least 19", ratios[PILOTS:]),
    ):
        say(
            f"  {name}: told apart in {count} of {STUDIES} (target: {target} of 20); "
            f"measured ratio {geometric_mean(measured):.3f}"
        )


def study() -> None:
    studies_of(JOB)


def rested_study() -> None:
    studies_of(f"{JOB} --time 300ms --rest")


def ranking() -> None:
    """Pairs are judged by their ratio in the median of all runs."""
    job = f"{DENSE_JOB} --engine all"
    for name, effort in (("default", ""), ("without further rounds", "--time 100ms")):
        runs, start = [], monotonic()
        for number in range(1, 11):
            runs.append(firn(f"{job} {effort}", CORES))
            say(f"  {name}: run {number} of 10 at {monotonic() - start:.0f} s")
        seconds = monotonic() - start
        rows = [{row["engine"]: row for row in result["ranking"]} for result in runs]
        apart = [
            sum(run[a]["place"] > run[b]["place"] for run in rows)
            for a in rows[0]
            for b in rows[0]
            if 1.08 <= median(run[a]["median_us"] / run[b]["median_us"] for run in rows) <= 1.15
        ]
        say(
            f"  {name}: {seconds / 10:.2f} s a run; {len(apart)} pairs are 8 to 15% apart, and are "
            f"told apart in {sum(apart) / max(len(apart), 1):.1f} of 10 runs (target: 9)"
        )


def report() -> None:
    result = firn("latency rgg:n=64K --engine all --sizes 8,1K,64K --rounds 10", CORES)
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            for i in range(count):
                result["run"]["seed"] = i
                Path(folder, f"run{i}.json").write_text(json.dumps(result))
            words = [BUILD / "firn", "report", folder, "-o", Path(folder, "report.html")]
            seconds = timeit(lambda: run(words), number=1)  # noqa: B023
            say(f"  {count} files of {len(result['results'])} rows: {seconds:.2f} s (target: 5 s)")
