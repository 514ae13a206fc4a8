"""Stalls in every phase, signals, and the rows that outlive a run."""

import os
import re
import resource
import signal
import socket
import time

import pytest
from harness import (
    FAULTY,
    KARATE,
    QUICK,
    finish,
    refused,
    run,
    start,
    strict_json,
    succeed,
    version,
)

HOST = socket.gethostname()
TWO_ROWS = f"latency {KARATE} --sizes 8,16 {QUICK}"


def sizes_in(path, complete=False):
    result = strict_json(path.read_text())
    assert result["complete"] == complete
    return [row["size_bytes"] for row in result["results"]]


def read_until(stream, words):
    while words not in (line := stream.readline()):
        assert line, f"'{words}' never came"
    return line


def fault(name, rank=0, **more):
    return {"FAULT": name, "FAULT_RANK": rank, **more}


def test_a_stall_at_either_end():
    """The two run side by side, since each mostly sleeps."""
    starting = start(f"info {KARATE} --deadline 1s", 1, FAULTY, fault("hang-at-start"))
    wrong = start(f"info {KARATE} --deadline 1s -o run.odd", 1, FAULTY, fault("hang-at-end"))
    right = start(f"info {KARATE} --deadline 1s --format json", 1, FAULTY, fault("hang-at-end"))
    starting, wrong, right = (finish(process, 60) for process in (starting, wrong, right))
    assert starting.returncode == 1 and f"in start-up: a rank on {HOST} " in starting.stderr
    assert (wrong.returncode, right.returncode) == (2, 0)
    assert f"warning: MPI_Finalize has not returned on {HOST} " in right.stderr
    assert "error" not in right.stderr and strict_json(right.stdout)["complete"]


def test_a_rank_that_stops_while_loading_is_named():
    process = start(f"info {KARATE} --deadline 1s", 3, FAULTY, fault("stop-loading", 2))
    done = finish(process, 60)
    assert done.returncode != 0
    assert re.search(
        rf"1 s in loading: rank 0 on {HOST} waits .* no sign of life from rank 2 on {HOST} ",
        done.stderr,
    ), done.stderr


def test_a_stalled_round_names_the_missing_ranks_host():
    job = "halo grid:9x2 --sizes 8 --deadline 300ms --delay 2:100s --wait poll"
    done = run(job, 3, FAULTY, {"FAULT_HOSTS": 2})
    assert "rank 1 on h2 waits for rank 2 on h1 " in done.stderr


def test_a_slow_pipe_is_no_stall(tmp_path):
    """Hosts that differ only in name cannot hear each other, as if behind a firewall."""
    pipes = [tmp_path / "heard.txt", tmp_path / "unheard.txt"]
    for pipe in pipes:
        os.mkfifo(pipe)
    heard = start(f"info {pipes[0]} --deadline 1s", 3)
    unheard = start(f"info {pipes[1]} --deadline 1s", 2, FAULTY, {"FAULT_HOSTS": 2})
    with pipes[0].open("w") as first, pipes[1].open("w") as second:
        assert "no UDP arrives from rank 0 on h1" in read_until(unheard.stderr, "goes on waiting")
        time.sleep(1.5)
        for pipe in first, second:
            pipe.write(KARATE.read_text())
    heard, unheard = finish(heard), finish(unheard)
    assert (heard.returncode, unheard.returncode) == (0, 0), heard.stderr + unheard.stderr
    assert "waiting" not in heard.stderr and "78 edges" in heard.stdout


def test_rows_outlive_a_killed_rank(tmp_path):
    path, partial = tmp_path / "run.json", tmp_path / "run.json.partial"
    path.write_text("earlier")
    job = f"latency {KARATE} --sizes 8:1K {QUICK} -o {path}"
    assert run(job, 2, FAULTY, fault("killed", FAULT_AT=30)).returncode != 0
    sizes = sizes_in(partial)
    assert 2 <= len(sizes) < 8 and sizes == [8 << i for i in range(len(sizes))]
    assert path.read_text() == "earlier"
    succeed(f"report {partial} -o {tmp_path}/page.html")
    succeed(f"{TWO_ROWS} -o {path}")
    assert sizes_in(path, complete=True) == [8, 16] and not partial.exists()


def test_a_file_may_be_standard_output():
    done = run(f"{TWO_ROWS} --format csv --samples /dev/stdout")
    assert sum("engine" in line for line in done.stdout.splitlines()) == 2, done.stderr


def test_rows_outlive_a_closed_pipe(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    error = refused(f"{TWO_ROWS} -o {tmp_path}/run.json", stdout=writer)
    os.close(writer)
    assert "standard output: Broken pipe" in error
    assert sizes_in(tmp_path / "run.json", complete=True) == [8, 16]


def test_rows_outlive_a_full_disk_under_samples(tmp_path):
    (tmp_path / "run.json").write_text("earlier")
    done = run(f"{TWO_ROWS} --samples /dev/full -o {tmp_path}/run.json")
    assert done.returncode == 1 and "No space" in done.stderr and "run.json.partial" in done.stderr
    assert (tmp_path / "run.json").read_text() == "earlier"
    assert sizes_in(tmp_path / "run.json.partial") == [8]


def test_a_partial_result_that_fills_its_quota_stays_whole(tmp_path):
    """The quota comes while the run waits for its input, since MPI needs larger files to start."""
    os.mkfifo(pipe := tmp_path / "graph.txt")
    process = start(f"latency {pipe} --sizes 8:1M {QUICK} -o {tmp_path}/run.json")
    with pipe.open("w") as graph:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (4000, 4000))
        graph.write(KARATE.read_text())
    assert finish(process).returncode == 1
    assert 1 <= len(sizes_in(tmp_path / "run.json.partial")) < 18


def measuring(tmp_path, **options):
    process = start(f"latency {KARATE} --time 100ms -o {tmp_path}/run.json", **options)
    read_until(process.stdout, "isend  ")
    return process


@pytest.mark.parametrize("name", ["SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU"])
def test_a_schedulers_signal_saves_and_stops(tmp_path, name):
    process = measuring(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    process.send_signal(signal.Signals[name])
    done = finish(process)
    assert done.returncode == 128 + signal.Signals[name] and f"by {name}" in done.stderr
    assert sizes_in(tmp_path / "run.json") and os.listdir(tmp_path) == ["run.json"]


def test_nohup_is_respected(tmp_path):
    process = measuring(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGTERM)
    assert finish(process).returncode == 128 + signal.SIGTERM


def test_a_signal_stops_an_export(tmp_path):
    """Its first file is a pipe, which holds it up until the signal has been taken."""
    os.mkfifo(pipe := tmp_path / "platform.xml")
    process = start(f"export {KARATE} --ranks 4 --to simgrid -o {tmp_path}")
    read_until(process.stdout, "traffic.pattern")
    process.send_signal(signal.SIGINT)
    time.sleep(0.2)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert finish(process).returncode == 128 + signal.SIGINT
    os.close(reader)
    assert set(os.listdir(tmp_path)) - {pipe.name, "machine.network"} == {"traffic.pattern"}


def test_sigterm_during_metis_is_an_interruption():
    if "metis" not in version().lower():
        pytest.skip("this build has no METIS")
    process = start("info gnm:n=200K,m=1200K --ranks 64 --partition metis")
    read_until(process.stderr, "partitioning with METIS")
    time.sleep(0.1)
    process.send_signal(signal.SIGTERM)
    done = finish(process)
    assert done.returncode == 128 + signal.SIGTERM and "interrupted by SIGTERM" in done.stderr
