"""libfirn-record.so, preloaded into a program that knows nothing of it."""

import pytest
from harness import BUILD, SANITIZED, measured, report, run
from patterns import read_pattern, totals

pytestmark = pytest.mark.skipif(SANITIZED, reason="the recorder is built without the sanitizers")


def record(path, arguments="", ranks=4, program="tests/application"):
    preload = f"{BUILD}/libfirn-record.so {BUILD}/tests/polite.so"
    return run(arguments, ranks, program=program, env={"LD_PRELOAD": preload, "FIRN_RECORD": path})


def test_every_kind_of_send(tmp_path):
    done = record(tmp_path / "app.pattern")
    assert done.returncode == 0, done.stderr
    expected = [(0, 2, 1, 18), (0, 3, 1, 0)]
    for rank in range(4):
        expected += [(rank, (rank - 1) % 4, 1, 12), (rank, (rank + 1) % 4, 7, 160)]
    for rank in range(3):
        expected += [(rank + 1, rank, 1, 100), (rank, rank + 1, 1, 200)]
    assert sorted(read_pattern(tmp_path / "app.pattern")["flows"]) == sorted(expected)
    assert (
        f"33 point-to-point and 7 neighbourhood messages, {totals(expected)[1]} bytes"
        in done.stderr
    )
    assert "4 collective calls, 0 one-sided calls, 4 messages to the sender itself" in done.stderr
    (row,) = measured(report(f"replay {tmp_path}/app.pattern --rounds 2", 4))
    assert (row["messages"], row["bytes"]) == totals(expected)


@pytest.mark.parametrize("engine", ["isend", "persistent", "nbx", "neighbor", "ineighbor"])
def test_recording_firn_itself(tmp_path, engine):
    arguments = f"latency grid:8 --engine {engine} --sizes 777 --rounds 5 --warmup 0"
    assert record(tmp_path / "a.pattern", arguments, 2, "firn").returncode == 0
    flows = [flow for flow in read_pattern(tmp_path / "a.pattern")["flows"] if flow[3] == 777]
    assert flows == [(0, 1, 1 + 3 + 5, 777), (1, 0, 9, 777)]


def test_a_bad_path_stops_the_program_before_it_works(tmp_path):
    done = record(tmp_path / "missing/app.pattern")
    assert done.returncode == 1 and done.stderr.count("firn: error: cannot write") == 1
