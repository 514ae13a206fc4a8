"""Each of these gives one error that names the cause, a non-zero exit, and no hang."""

import gzip
import os
import shutil
import struct
import subprocess

import pytest
from harness import (
    BUILD,
    FAULTY,
    KARATE,
    QUICK,
    ROOT,
    counted,
    environment,
    finish,
    is_mpich,
    refused,
    run,
    start,
)
from test_formats import SPELLINGS, random_graph, vite_bytes, zstd

PATTERN = "%%MatrixMarket matrix coordinate pattern general\n"
GOOD = "1 2\n" * 100_000
FILES = [
    ("empty.txt", "", "is empty"),
    ("comments.txt", "# nothing\n\n", "no edges"),
    ("page.txt", "<html>\n<b>404</b>\n", "line 2: '<b>404</b>' is not an edge"),
    ("names.csv", "a,b\nc,d\ne,f\n1,2\n", "line 3: 'e' is not a vertex id"),
    ("first.txt", "x 2\n1 2\n", "line 1: 'x' is not a vertex id"),
    ("negative.txt", "-1 2\n", "line 1: vertex id '-1' is negative"),
    ("fraction.txt", "1 2\n3 4.5\n", "line 2: vertex id '4.5' is not a whole number"),
    ("grouped.csv", "1;2\n3;4.000\n", "line 2: the mark in vertex id '4.000'"),
    ("rounded.csv", "1,2\n1.23457E+11,2\n", "line 2: vertex id '1.23457E+11' has been rounded"),
    ("formula.csv", "1,2\n#N/A,2\n", "line 2: '#N/A' is not a vertex id"),
    ("huge.txt", f"1 2\n{2**63} 2\n", "line 2: vertex id '9223372036854775808' is above the limit"),
    ("half.txt", "1 2\n3", "line 2: the vertex id is missing"),
    ("ragged.txt", "1 2\n3 4 5 6\n", "line 2: the line has 4 fields where 2"),
    ("nan.txt", "1 2 1\n2 3 nan\n", "line 2: weight 'nan' is not a finite number"),
    ("comma.txt", "1 2 1,234\n", "--decimal comma"),
    ("late.txt", GOOD + "1 x\n" + GOOD + "y 1\n", "line 100001: 'x'"),
    ("late.txt.gz", gzip.compress((GOOD * 12 + "1 x\n").encode()), "line 1200001: 'x'"),
    (
        "long.txt",
        "1 2\n" + "3" * 2**21 + "\n",
        "line 2: the line is longer than the limit of 1 MiB",
    ),
    ("endless.txt", "3" * 2**23, "line 1: the line is longer than the limit"),
    ("range.mtx", PATTERN + "3 3 2\n1 2\n1 4\n", "line 4: vertex 4 is outside 1..3"),
    ("extra.mtx", PATTERN + "3 3 1\n1 2\n1 3\n", "goes on too long"),
    ("vast.mtx", PATTERN + f"{2**40} {2**40} 1\n1 2\n", "1,099,511,627,776 vertices are too many"),
    ("claims.mtx", PATTERN + f"3 3 {2**50}\n1 2\n", "ends early"),
    ("field.mtx", PATTERN.replace("pattern", "quaternion") + "1 1 0\n", "'quaternion'"),
    ("blank.graph", "2 1\n2\n\n1\n", "line 4: there are more lines than the header's 2"),
    ("fmt.graph", "2 1 7\n2\n1\n", "fmt"),
    ("letter.gr", "p sp 2 1\nx 1 2 1\n", "line 2: expected a line that begins with 'a'"),
    ("vast.bin", struct.pack("<3q", 2**40, 4, 0), "ends early"),
    ("target.bin", vite_bytes(3, [(0, 1, 1.0), (2, 3, 1.0)]), "record 1: vertex 3 is outside 0..2"),
    ("offsets.bin", struct.pack("<6qd", 2, 1, 0, 5, 1, 1, 1.0), "offsets must rise"),
    ("noise.bin", bytes(range(256)), "Vite"),
    ("sheet.xlsx", b"PK\x03\x04" + bytes(40), "save it as CSV"),
    ("sum.gz", gzip.compress(b"1 2\n")[:-8] + bytes(8), "damaged gzip data"),
]


@pytest.mark.parametrize("name, content, cause", FILES, ids=[name for name, _, _ in FILES])
def test_bad_file(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    error = refused(f"info {tmp_path / name} --threads {1 + len(name) % 2}", 2 + len(name) % 2)
    assert name in error and cause in error


@pytest.mark.parametrize(
    "name",
    [
        "snap.txt",
        "out.konect",
        "real.mtx",
        "roads.gr",
        "plain.graph",
        "vite",
        "vite.gz",
        "gzip",
        "zstd",
    ],
)
def test_a_file_that_ends_early_is_no_smaller_graph(tmp_path, name):
    graph = random_graph(5, 50, 200)
    text = SPELLINGS.get(name, SPELLINGS["plain.txt"])[0](*graph).encode()
    binary = vite_bytes(graph[0], [(u, v, w) for (u, v), w in graph[1].items()])
    cut = {
        "vite": lambda: binary[:-16],
        "vite.gz": lambda: gzip.compress(binary[:-16]),
        "gzip": lambda: gzip.compress(text)[:-1],
        "zstd": lambda: zstd(text)[:-1],
    }.get(name, lambda: b"".join(text.splitlines(True)[:-2]))
    (tmp_path / name).write_bytes(cut())
    assert "ends early" in refused(f"info {tmp_path / name}", 2)


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("info nowhere.mtx", 1, "cannot open nowhere.mtx: No such file"),
        ("info /", 1, "is a directory"),
        ("info rmat:scale=40", 1, "too many"),
        ("info rmat:scale=24 --max-memory 1G", 1, "needs about"),
        ("info gnm:n=1M,m=400G", 1, "of memory"),
        ("info gnm:n=4,m=7", 2, "only 6 pairs"),
        ("info rgg:n=9,extar=1", 2, "did you mean 'extra'?"),
        ("info rmt:scale=4", 2, "did you mean 'rmat'?"),
        ("info grid:4x0", 2, "sides"),
        ("", 2, "no command"),
        ("latncy G", 2, "did you mean 'latency'?"),
        ("latency", 2, "needs INPUT"),
        ("latency G --engin isend", 2, "did you mean '--engine'?"),
        ("latency G --engine neighbour", 2, "did you mean 'neighbor'?"),
        ("latency G --memory gpu", 2, "choose from host, cuda"),
        ("latency G --partition metsi", 2, "did you mean 'metis'?"),
        ("latency G --sizes 1K:8", 2, "as in 8:1K"),
        ("latency G --sizes 8,,9", 2, "--sizes takes"),
        ("latency G --sizes 4G", 2, "limit of 1G"),
        ("latency G --rounds 0", 2, "--rounds takes"),
        ("latency G --rounds", 2, "needs a value"),
        ("latency G --rounds 5 --time 1s", 2, "not both"),
        ("latency G --neighborhood 2", 2, "0 to 1"),
        ("info G --engine nbx", 2, "does not apply"),
        ("latency G --time 1000s -o /nowhere/run.json", 1, "cannot write /nowhere/run.json"),
        ("convert G out.xyz", 2, "end it in one of .mtx"),
        ("convert rgg:n=99,weights=random /tmp/never-written.graph", 1, "positive whole weights"),
        ("latency G --memory cuda", 1, "use --memory host"),
        ("halo G --engine allgather", 1, "latency mode only"),
        ("bandwidth gnm:n=9K,m=900K --sizes 1G", 1, "of memory"),
        ("halo gnm:n=9K,m=900K --sizes 1M", 1, "MPI's counts end at 2 GiB"),
    ],
)
def test_bad_request(arguments, status, cause):
    words = [KARATE if word == "G" else word for word in arguments.split()]
    assert cause in refused(words, 2, status=status, env={"CUDA_VISIBLE_DEVICES": ""})


def test_the_input_is_never_overwritten(tmp_path):
    path = shutil.copy(KARATE, tmp_path)
    assert "it is the input" in refused(f"info {path} -o {path}")
    assert (tmp_path / KARATE.name).read_text() == KARATE.read_text()


def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        assert "cannot write" in refused(f"info {KARATE}", stdout=full)


def test_another_mpis_launcher():
    other = shutil.which("mpiexec.openmpi" if is_mpich() else "mpiexec.mpich")
    if not other:
        pytest.skip("only one MPI is installed")
    done = subprocess.run(
        [other, "-n", "2", BUILD / "firn", "info", KARATE],
        env=environment({}),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1 and not done.stdout
    assert done.stderr.count("firn: error:") == 1 and "own launcher" in done.stderr


@pytest.mark.parametrize("rank", [0, 1])
def test_running_out_of_memory_anywhere(rank):
    job = f"halo {KARATE} --engine all --memory host,cuda,cuda-staged --partition random --work spmv --sizes 8 --rounds 1 --warmup 0"
    fault = {"FAULT": "alloc", "FAULT_RANK": rank}
    total = counted(run(job, 2, FAULTY, fault))["allocations"]
    for step in range(1 + rank, 21, 2):
        assert "out of memory" in refused(
            job, 2, FAULTY, {**fault, "FAULT_AT": 1 + int((total - 1) * (step / 20.1) ** 3)}
        ), step


def test_an_mpi_failure_names_the_call_the_rank_and_the_host():
    done = run(
        f"latency {KARATE} {QUICK}",
        2,
        FAULTY,
        {"FAULT": "bad-rank", "FAULT_RANK": 1, "FAULT_AT": 2},
    )
    assert (
        done.returncode != 0
        and "firn: error: rank 1 on " in done.stderr
        and "MPI_Isend failed" in done.stderr
    )


@pytest.mark.parametrize(
    "job",
    [
        "kernel {graph} --rounds 1 --partition random --values {out}/v.csv",
        "allreduce --rounds 1",
        "matmul --device cpu --plain-loop --size 4 --rounds 1",
        "pattern {graph} --ranks 5 --partition random --threads 2 -o {out}/a.pattern",
        "map {graph} --ranks 9 --ranks-per-node 4 --write {out} --hosts a,b,c",
        "export {graph} --ranks 4 --to simgrid -o {out}",
        "halo {samples}/matrix-1.pattern --sizes 8 --rounds 1 -o {out}/a.html",
        "neve-mpi -f {graph} -b -i 1 -o 11 -w -s 0 -x 1",
    ],
)
def test_other_commands_run_out_of_memory_cleanly(tmp_path, job):
    job = job.format(graph=KARATE, out=tmp_path, samples=ROOT / "tests/formats")
    steps = int(os.environ.get("FIRN_ALLOCATION_STEPS", "2"))
    for rank in (0, 1):
        fault = {"FAULT": "alloc", "FAULT_RANK": rank}
        total = counted(run(job, 2, FAULTY, fault, cwd=tmp_path))["allocations"]
        for at in {total * step // (steps + 1) + 1 for step in range(1, steps + 1)}:
            done = finish(start(job, 2, FAULTY, {**fault, "FAULT_AT": at}, cwd=tmp_path), 30)
            assert (done.returncode, done.stderr.count("firn: error: out of memory")) == (1, 1), (
                rank,
                at,
                done.stderr[-600:],
            )
