"""The timing loop's overhead, the shared engine, and long runs."""

import tempfile
from statistics import median

from launch import BUILD, CORES, LAUNCHES, firn, medians, peer, run, say, say_speedups

GRAPHS = ["rgg:n=1M", "rmat:scale=20"]


def against_osu(osu: str, graph: str, process_graph: str) -> None:
    ours, theirs = [], []
    for _ in range(LAUNCHES):
        output = run([osu, "-N", f"graph:{process_graph}", "-m", "8:8", "-i", 5000, "-f"], CORES)
        theirs.append(float(output.splitlines()[-1].split()[3]))
        ours.append(
            medians(firn(f"latency {graph} --engine neighbor --sizes 8", CORES), "neighbor")[8]
        )
    say(f"  neighbor at 8 B: {median(ours):.2f} us; OSU's slowest rank: {median(theirs):.2f} us")


def overhead() -> None:
    osu = peer("OSU_NEIGHBOR_ALLTOALLV")
    for graph in GRAPHS:
        with tempfile.NamedTemporaryFile(suffix=".adj") as process_graph:
            say(
                f"{graph}, {CORES} ranks: Firn, a bare loop, their ratio (target for MPI engines: 1.03)"
            )
            output = run([BUILD / "perf/bare-loop", graph, process_graph.name], CORES)
            for engine, size, ours, bare, ratio in map(str.split, output.splitlines()):
                say(f"  {engine:11} {size:>8} B {ours:>10} us {bare:>10} us {ratio}")
            if osu:
                against_osu(osu, graph, process_graph.name)


def shared() -> None:
    cases = [(CORES, f"latency {graph} --sizes 0:4M --time 30ms") for graph in GRAPHS]
    cases += [(CORES, f"latency {graph} --sizes 8,1K,32K,1M --read-received") for graph in GRAPHS]
    cases += [(CORES, f"halo {graph} --sizes 8 --time 300ms") for graph in GRAPHS]
    cases += [(2, f"latency {GRAPHS[0]} --sizes 8")]
    for ranks, arguments in cases:
        result = firn(f"{arguments} --engine isend,shared", ranks)
        title = f"{arguments}, {ranks} ranks: isend, shared, speed-up"
        say_speedups(title, medians(result, "isend"), medians(result, "shared"))


def soak() -> None:
    """A million rounds on each engine, each with a new payload that is checked in full."""
    ranks = min(CORES, 4)
    arguments = "latency grid:64x64 --sizes 24 --engine all --rounds 1 --check-rounds"
    say(
        f"{ranks} ranks: peak memory after 10,000 and after 1,000,000 checked rounds on each engine"
    )
    for rounds in (10_000, 1_000_000):
        result = firn(f"{arguments} {rounds}", ranks)
        passed = [row["engine"] for row in result["results"] if row.get("verified")]
        say(f"  {result['peak_memory_bytes'] / 2**20:.1f} MiB; no wrong byte: {' '.join(passed)}")
