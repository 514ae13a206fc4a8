"""The front end for NEVE's users, against what NEVE itself printed."""

import os
import re
from pathlib import Path

import pytest
from harness import FAULTY, KARATE, LESMIS, as_graph, blocks, loaded, refused, succeed, traffic

GOLDEN = Path(os.environ.get("FIRN_SHARED", "/nonexistent"), "neve/golden")
needs_golden = pytest.mark.skipif(
    not GOLDEN.is_dir(), reason="FIRN_SHARED does not name the reference files"
)


def neve(arguments, ranks, folder, **more):
    return succeed(arguments, ranks, cwd=folder, **{"program": "neve_mpi", **more})


@needs_golden
@pytest.mark.parametrize("ranks", [2, 3, 4, 8])
@pytest.mark.parametrize("partition, flag", [("block", ""), ("balanced", "-b")])
def test_files_match_byte_for_byte(tmp_path, ranks, partition, flag):
    expected = GOLDEN / f"karate/p{ranks}-{partition}"
    for name, flags in (("karate", "-i 1 -o 1"), ("karate32", "-i2 -o11"), ("karate", "-i 3 -r 2")):
        done = neve(f"-f {GOLDEN}/{name}.bin {flag} {flags}", ranks, tmp_path)
        assert "\n\n" + (expected / "stats.txt").read_text() in done.stdout
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {
        re.sub(r"^o\d+\.", "", path.name): path.read_bytes() for path in expected.glob("*NEVE*")
    }


def without_clock(text):
    return sorted(re.sub(r"(\(in s\).*:|Wtime:) \S+", r"\1", text).splitlines())


@needs_golden
@pytest.mark.parametrize(
    "name", ["p2-w-s0-g5", "p2-w-z50", "p4-t0-s1", "p4-t0", "p4-t1", "p4-t2", "p4-w-h", "p4-w"]
)
def test_tables_match_under_the_same_clock(name):
    ranks, *flags = name.split("-")
    arguments = f"neve-mpi -f karate.bin -m 8192 -x 16384 -{' -'.join(flags)}"
    env = {"FAULT": "rank-clock", "FAULT_RANK": 0, "FAULT_LAST_RANK": 9}
    done = neve(arguments, int(ranks[1:]), GOLDEN, program=FAULTY, env=env)
    assert without_clock(done.stdout) == without_clock((GOLDEN / f"tables/{name}.txt").read_text())


def intended_order(graph, ranks, kind):
    owner = blocks(len(graph), ranks)
    cut, _ = traffic(graph, owner)
    met = [
        list(
            dict.fromkeys(
                owner[v] for u in graph if owner[u] == r for v in sorted(graph[u]) if owner[v] != r
            )
        )
        for r in range(ranks)
    ]
    sequence = list(range(ranks))
    if kind > 2:
        sequence.sort(key=lambda r: -len(met[r]) if kind in (4, 6, 9) else len(met[r]))
    if kind in (7, 10):
        sequence[ranks // 2 :] = sorted(sequence[ranks // 2 :], key=lambda r: -len(met[r]))
    listed = []
    for r in sequence:
        if kind >= 8:
            listed += sorted(met[r], key=lambda q, r=r: len(set(met[q]) & set(met[r])))
        else:
            listed += [
                r,
                *(met[r] if kind in (3, 4) else sorted(met[r], key=lambda q, r=r: cut[r, q])),
            ]
    return list(dict.fromkeys(listed + list(range(ranks))))


@pytest.mark.parametrize("kind", range(2, 11))
def test_other_orders_follow_their_intent(tmp_path, kind):
    neve(f"-f {LESMIS} -o {kind}", 7, tmp_path)
    prefix = "COMMON_" if kind >= 8 else "" if kind in (3, 4) else "WEIGHTED_"
    order = (tmp_path / f"NEVE_{prefix}MPI_RANK_ORDER.7").read_text()
    assert order == ",".join(map(str, intended_order(as_graph(*loaded(LESMIS, tmp_path)), 7, kind)))


def table_rows(text):
    return [
        [float(cell) for cell in line.split()]
        for line in text.splitlines()
        if re.match(r" +\d+ ", line)
    ]


@pytest.mark.parametrize(
    "ranks, flags, sizes",
    [
        (4, f"-f {KARATE} -w -s 0 -x 2", [1, 2]),
        (3, f"-f {LESMIS} -wb -z 10 -m 3 -x 12", [3, 6, 12]),
        (3, "-n 1000 -l -p 5 -wh -x 1", [1]),
        (1, f"-f {KARATE} -t 0 -w -x 1", [1, 0, 1]),
        (8, f"-f {KARATE} -b -w -x 1", [1]),
    ],
)
def test_runs_that_neve_cannot_finish(tmp_path, ranks, flags, sizes):
    done = neve(flags, ranks, tmp_path)
    assert [row[0] for row in table_rows(done.stdout)] == sizes
    assert not re.search(r"nan|inf", done.stdout) and "Resolution of MPI_Wtime" in done.stdout


@pytest.mark.parametrize(
    "flags, banner",
    [
        ("-u -d 1", "-----Latency test (w usleep)----"),
        ("-d 1", "-----Latency test (w worksum)----"),
        ("-d 0", "-----Latency test (w workmax)----"),
    ],
)
def test_work(tmp_path, flags, banner):
    done = neve(f"-f {KARATE} -t 0 -m 16K -x 16K {flags}", 2, tmp_path)
    assert f"\n{'-' * len(banner)}\n{banner}\n" in done.stdout
    assert table_rows(done.stdout)[0][1] >= (17 if "-u" in flags else 0)


def test_searches(tmp_path):
    errors = neve(f"-f {LESMIS} -a -j", 2, tmp_path).stderr
    for name in ("BFS", "SSSP"):
        assert len(set(re.findall(rf"TEPS for {name} \d+, (\d+): ", errors))) == 64
    for seconds, rate in re.findall(r"across 64 roots: (\S+), (\S+)", errors):
        assert float(rate) == pytest.approx(254 / float(seconds), rel=0.2)


def test_threads():
    text = succeed(f"-f {KARATE}", program="neve_threads", env={"OMP_NUM_THREADS": 2}).stdout
    assert "Median number of edges: 3\nExpected value of X^2: 35.6471\nVariance: 14.5952\n" in text
    assert (
        "Threads counted = 2" in text
        and "\nFunction            Best Rate MB/s  Avg time     Min time     Max time\n" in text
    )
    assert re.findall(
        r"^Neighbor (.{4}): [ \d]{13}\.\d [ \d]{6}\.\d{6}(?: [ \d]{5}\.\d{6}){2}$", text, re.M
    ) == ["Copy", "Add ", "Max "]
    assert "Number of vertices: 524288" in succeed("neve-threads").stdout
    assert "-n N" in succeed("neve-threads -h").stdout


@pytest.mark.parametrize(
    "flags, cause",
    [
        ("", "-f FILE"),
        ("-n 64 -k", "unknown flag"),
        ("-f g -l", "(-n)"),
        ("-n 64 -g 2", "-s RANK"),
        ("-n 64 -s 2", "not a rank"),
        ("-n 64 -x", "needs a value"),
        ("-n 64 -z 101", "0 to 100"),
    ],
)
def test_usage_errors(flags, cause):
    assert cause in refused(f"neve-mpi {flags}", 2, status=2)
