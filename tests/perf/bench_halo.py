"""libfirn against PetscSF on an application's step, and the solver example."""

import os
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from launch import BUILD, CORES, LAUNCHES, run, say

GENERATED = ["rgg:n=1M", "rmat:scale=20", "grid:128x128x128"]
FILES = ["4elt.graph", "wiki-Vote.txt"]
AUTOS = ["auto/caller", "auto/library"]
TARGETS = {
    "isend/caller": "least 0.97",
    "auto/caller": "mean 1.6, least 1",
    "auto/library": "mean 2.2, least 1",
}
CHOOSING_US, CHOOSING_ROUNDS = 300_000, 300
SOLVER_SIDES = [32, 64, 128]


class Case(NamedTuple):
    graph: str
    size: int
    direction: str

    def __str__(self) -> str:
        return f"{self.graph:17}{self.size:3} B {self.direction}"


class Row(NamedTuple):
    engine: str
    step_us: float
    choosing_us: float


Launch = dict[str, Row]  # by contender; only its times were taken side by side
Results = dict[Case, list[Launch]]


def files() -> list[str]:
    folder = os.environ.get("FIRN_SHARED")
    if folder and Path(folder, "graphs").is_dir():
        return [str(Path(folder, "graphs", name).resolve()) for name in FILES]
    say(f"without {' and '.join(FILES)}: set FIRN_SHARED to the folder that holds graphs/")
    return []


def measure(inputs: list[str], launches: int, *flags: str) -> Results:
    results: Results = defaultdict(list)
    for source in inputs * launches:
        cases: dict[Case, Launch] = defaultdict(dict)
        for line in run([BUILD / "perf/halo-step", source, *flags], CORES).splitlines():
            graph, size, direction, contender, engine, step, choosing = line.split("\t")
            row = Row(engine, float(step), float(choosing))
            cases[Case(graph, int(size), direction)][contender] = row
        for case, launch in cases.items():
            results[case].append(launch)
    return results


def say_ratios(results: Results, direction: str) -> None:
    first = next(iter(results.values()))[0]
    peer = "petscsf" if "petscsf" in first else "by-hand"
    ratios: dict[str, list[float]] = {name: [] for name in first if name != peer}
    say(f"{direction}, {CORES} ranks: a step of {peer}, and how many times as fast the others are")
    say(" " * 43 + "".join(f"{name:>14}" for name in ratios) + "  auto chose")
    for case, launches in results.items():
        if case.direction != direction:
            continue
        for name, column in ratios.items():
            column.append(median(rows[peer].step_us / rows[name].step_us for rows in launches))
        step = median(rows[peer].step_us for rows in launches)
        cells = "".join(f"{column[-1]:14.2f}" for column in ratios.values())
        chosen = ["|".join(sorted({rows[name].engine for rows in launches})) for name in AUTOS]
        say(f"  {case}{step:9.1f} us{cells}  {', '.join(chosen)}")
    for name, column in ratios.items():
        target = f" (target: {TARGETS[name]})" if name in TARGETS else ""
        say(f"  {name:13} mean {geometric_mean(column):.2f}, least {min(column):.2f}{target}")


def say_choosing(results: Results) -> None:
    say(f"the longest choosing, and its share of 0.3 s or {CHOOSING_ROUNDS} steps (target: 1)")
    say(" " * 31 + "".join(f"{name:>20}" for name in AUTOS))
    for case, launches in results.items():
        cells = ""
        for name in AUTOS:
            longest = max(rows[name].choosing_us for rows in launches)
            step = median(rows[name].step_us for rows in launches)
            share = longest / max(CHOOSING_US, CHOOSING_ROUNDS * step)
            cells += f"{longest / 1000:11.0f} ms{share:6.2f}"
        say(f"  {case}{cells}")


def say_auto_over_best(results: Results) -> None:
    say("auto's time over that of the best engine on the same arrays (target: 1.05)")
    for auto in AUTOS:
        arrays = auto.removeprefix("auto")
        ratios = []
        for case, (rows,) in results.items():
            named = [row for name, row in rows.items() if name.endswith(arrays) and name != auto]
            best = min(named, key=lambda row: row.step_us)
            ratios.append(rows[auto].step_us / best.step_us)
            say(f"  {case} {auto:13}{ratios[-1]:5.2f}  {rows[auto].engine} over {best.engine}")
        say(f"  {auto:13} mean {geometric_mean(ratios):.2f}, most {max(ratios):.2f}")


def halo_step() -> None:
    """Every mean is geometric. The many named engines get a launch of their own."""
    inputs = GENERATED + files()
    results = measure(inputs, LAUNCHES)
    say_ratios(results, "update")
    say_ratios(results, "reduce")
    say_choosing(results)
    say_auto_over_best(measure(inputs, 1, "--every-engine"))


def solve(side: int, engine: str) -> dict[str, str]:
    output = run(["env", f"FIRN_OPTIONS=engine={engine}", BUILD / "tests/cg", side], CORES)
    return {name: value for name, _, value in (line.partition(" ") for line in output.splitlines())}


def solver() -> None:
    say(f"conjugate gradients, {CORES} ranks: isend, auto, speed-up")
    for side in SOLVER_SIDES:
        turns = [(solve(side, "isend"), solve(side, "auto")) for _ in range(LAUNCHES)]
        endings = {(done["iterations"], done["residual"]) for turn in turns for done in turn}
        if len(endings) > 1:
            raise SystemExit(f"side {side}: the iterations and residuals differ: {sorted(endings)}")
        isend, auto = (median(float(turn[i]["seconds"]) for turn in turns) for i in (0, 1))
        iterations, residual = endings.pop()
        chosen = "|".join(sorted({done["engine"] for _, done in turns}))
        say(
            f"  side {side:4} {isend:9.4f} s {auto:9.4f} s {isend / auto:6.2f}x"
            f"  {chosen}; {iterations} iterations, residual {residual}"
        )
