"""Starts Firn, and works out independently what it should say."""

import functools
import json
import os
import re
import shlex
import signal
import subprocess
from collections import Counter
from pathlib import Path

import networkx as nx
import scipy.io

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FIRN_BUILD", ROOT / "build"))
SANITIZED = bool(os.environ.get("FIRN_SANITIZED"))
FAULTY = "tests/firn-faulty"
ON_FAKE_GPU = (FAULTY, "tests/library", "tests/one-way")
KARATE = ROOT / "inputs/karate.txt"
LESMIS = ROOT / "inputs/lesmis.mtx"
QUICK = "--rounds 3 --warmup 0"
# compute-sanitizer takes half a minute to instrument NCCL, and as long at each start of NVSHMEM.
LAUNCH_SECONDS = 3600 if "FIRN_WRAPPER" in os.environ else 240
# At a line of progress, it also moves an unfinished line of standard output to standard error.
AS_JSON = "--format json --quiet" if "FIRN_WRAPPER" in os.environ else "--format json"


@functools.cache
def version():
    return subprocess.run(
        [BUILD / "firn", "--version"],
        env=environment({}),
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def is_mpich():
    return "MPICH" in version()


def engines():
    listed = run("latency --help").stdout.split("Engines:")[1]
    return re.findall(r"[\w-]+", listed)


def environment(extra):
    return {
        # Open MPI would spend most of a launch looking for fabrics, or starting a daemon.
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_ess_singleton_isolated": "1",
        **os.environ,
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMP_WAIT_POLICY": "passive",
        "HWLOC_PLUGINS_PATH": "/nonexistent",
        # In a virtual machine, reading the PCI devices takes a third of a launch.
        "HWLOC_COMPONENTS": "-opencl,-gl,-pci,-linuxio",
        "ASAN_OPTIONS": "verify_asan_link_order=0:allocator_may_return_null=1:exitcode=99",
        "UBSAN_OPTIONS": "exitcode=99",
        "UCX_LOG_FILE": "stderr",
        "LD_PRELOAD": str(BUILD / "tests/polite.so"),
        **{name: str(value) for name, value in extra.items()},
    }


def start(arguments, ranks=1, program="firn", env=None, flags=(), **options):
    """`arguments` is a list, or a string that is split at blanks."""
    words = arguments.split() if isinstance(arguments, str) else [str(a) for a in arguments]
    wrapper = shlex.split(os.environ.get("FIRN_WRAPPER", ""))
    launcher = [BUILD / "mpiexec", "-n", str(ranks), *flags] if ranks > 1 or flags else []
    if program in ON_FAKE_GPU:
        folders = filter(None, [str(BUILD / "tests/peers"), os.environ.get("LD_LIBRARY_PATH")])
        env = {"LD_LIBRARY_PATH": ":".join(folders), "FAKE_GPU_MPS": 1, **(env or {})}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
    return subprocess.Popen(
        [*launcher, *wrapper, BUILD / program, *words],
        env=environment(env or {}),
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
        **options,
    )


def finish(process, timeout=LAUNCH_SECONDS):
    try:
        out, err = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def succeed(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def report(arguments, *more, **options):
    return strict_json(succeed(f"{arguments} {AS_JSON}", *more, **options).stdout)


def measured(result):
    return [row for row in result["results"] if "skipped" not in row]


def refused(arguments, *more, status=1, **options):
    """Returns the one error that the run must give."""
    done = run(arguments, *more, **options)
    errors = [line for line in done.stderr.splitlines() if line.startswith("firn: error:")]
    assert (done.returncode, len(errors)) == (status, 1), done.stderr
    return errors[0]


def counted(done):
    """The counters that firn-faulty printed."""
    return {
        name: int(value)
        for name, value in re.findall(r"(\w+)=(\d+)", done.stderr.split("counted")[1])
    }


def read_matrix(path):
    """A Matrix Market file as SciPy reads it: (vertices, {(low, high): weight})."""
    matrix = scipy.io.mmread(path)
    entries = zip(matrix.row, matrix.col, matrix.data, strict=True)
    return matrix.shape[0], {(int(u), int(v)): float(w) for u, v, w in entries if u < v}


def loaded(source, folder, ranks=1, options="", **more):
    """What Firn made of `source`, by way of the Matrix Market file that it writes."""
    succeed(["convert", source, folder / "loaded.mtx", *options.split()], ranks, **more)
    return read_matrix(folder / "loaded.mtx")


def as_graph(vertices, edges):
    graph = nx.empty_graph(vertices)
    graph.add_weighted_edges_from((u, v, weight) for (u, v), weight in edges.items())
    return graph


def write_graph(path, graph):
    lines = [f"{len(graph)} {len(graph)} {graph.number_of_edges()}"] + [
        f"{u + 1} {v + 1}" for u, v in graph.edges
    ]
    path.write_text("%%MatrixMarket matrix coordinate pattern general\n" + "\n".join(lines) + "\n")
    return path


def blocks(vertices, ranks):
    return [
        r for r in range(ranks) for _ in range(vertices * r // ranks, vertices * (r + 1) // ranks)
    ]


def traffic(graph, owner):
    """For each ordered pair of ranks: its cut edges, and the distinct vertices that it carries."""
    arcs = [(u, v) for a, b in graph.edges for u, v in ((a, b), (b, a)) if owner[u] != owner[v]]
    edges = Counter((owner[u], owner[v]) for u, v in arcs)
    vertices = Counter((owner[u], rank) for u, rank in {(u, owner[v]) for u, v in arcs})
    return edges, vertices


def cut_figures(graph, owner):
    edges, vertices = traffic(graph, owner)
    return {
        "cut_edges": edges.total() // 2,
        "ghost_vertices": vertices.total(),
        "rank_pairs": len(edges),
    }


def bytes_per_size(figures, mode):
    return {
        "latency": figures["rank_pairs"],
        "bandwidth": 2 * figures["cut_edges"],
        "halo": figures["ghost_vertices"],
    }[mode]
