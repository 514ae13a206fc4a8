"""Runs across three hosts over TCP. `make test` has those without the mark `cluster`."""

import contextlib
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

import networkx as nx
import pytest
from cluster import ONE_SIDED, PAIRS, PRELOAD, Hosts, hosts_of_ranks, need_hosts
from harness import (
    BUILD,
    KARATE,
    LESMIS,
    QUICK,
    as_graph,
    blocks,
    is_mpich,
    loaded,
    measured,
    read_matrix,
    report,
    start,
    strict_json,
    succeed,
    traffic,
    write_graph,
)
from patterns import read_recording, write_pattern
from test_kernels import check_against_oracle, run_kernels
from test_library import ENGINES, available, engines_run
from walk import cases_run, expected_cases, uneven_graph, walk

LONG = pytest.mark.cluster
UNEQUAL = ("h1:1,h2:3,h3:2", False)
ROUND_ROBIN = ("h1:2,h2:2,h3:1", True)
LAUNCHES = [pytest.param(UNEQUAL, id="unequal"), pytest.param(ROUND_ROBIN, id="round-robin")]
KERNELS = "--wait sleep --max-memory 128M"
RMA = {"rma-fence", "rma-pscw", "rma-lock"}


def crossing_bytes(graph, placed, mode):
    """`off_node_bytes` at a size of 1, when rank r is on host `placed[r]`."""
    edges, vertices = traffic(graph, blocks(len(graph), len(placed)))
    pairs = [(a, b) for a, b in edges if placed[a] != placed[b]]
    weight = {"latency": dict.fromkeys(edges, 1), "bandwidth": edges, "halo": vertices}[mode]
    return sum(weight[pair] for pair in pairs)


def check_hosts(result, placed):
    names = list(dict.fromkeys(placed))
    assert (result["run"]["hosts"], result["run"]["nodes"]) == (names, len(names))
    assert [names[rank["node"]] for rank in result["per_rank"]] == placed


@pytest.mark.parametrize(
    "mode, layout",
    [
        pytest.param("latency", UNEQUAL, id="latency-unequal"),
        pytest.param("latency", ROUND_ROBIN, id="latency-round-robin", marks=LONG),
        pytest.param("bandwidth", UNEQUAL, id="bandwidth-unequal", marks=LONG),
        pytest.param("bandwidth", ROUND_ROBIN, id="bandwidth-round-robin", marks=LONG),
        pytest.param("halo", UNEQUAL, id="halo-unequal", marks=LONG),
        pytest.param("halo", ROUND_ROBIN, id="halo-round-robin"),
    ],
)
def test_every_engine(hosts, tmp_path, mode, layout):
    launch = hosts.launch(*layout, env=ONE_SIDED)
    result = walk(tmp_path, mode, options="--wait sleep", sizes=(0, 8, 9000), **launch)
    assert cases_run(result) == expected_cases(mode, ["host"], result["run"]["mpi"])
    placed = hosts_of_ranks(*layout)
    check_hosts(result, placed)
    crossing = crossing_bytes(uneven_graph(), placed, mode)
    for row in measured(result):
        assert row["off_node_bytes"] == crossing * row["size_bytes"], row


@LONG
@pytest.mark.parametrize("layout", LAUNCHES)
def test_replay_through_every_engine(hosts, tmp_path, layout):
    placed = hosts_of_ranks(*layout)
    flows = [(0, 4, 3, 20000), (4, 0, 1, 7), (1, 2, 2, 0), (3, 2, 1, 800), (3, 0, 5, 64)]
    path = write_pattern(tmp_path / "a.pattern", len(placed), flows)
    job = f"replay {path} --engine all {QUICK} --wait sleep"
    result = report(job, **hosts.launch(*layout, env=ONE_SIDED))
    assert cases_run(result) == expected_cases("bandwidth", ["host"], result["run"]["mpi"])
    crossing = sum(count * size for a, b, count, size in flows if placed[a] != placed[b])
    for row in measured(result):
        assert (row["off_node_bytes"], row["verified"]) == (crossing, row["engine"] != "null"), row


@pytest.mark.parametrize("mode", ["latency", pytest.param("halo", marks=LONG)])
def test_open_mpi_as_debian_sets_it_skips_only_rma(hosts, tmp_path, mode):
    if is_mpich():
        pytest.skip("MPICH's windows work over TCP")
    result = walk(tmp_path, mode, options="--wait sleep", sizes=[8], **hosts.launch(*UNEQUAL))
    everything = expected_cases(mode, ["host"], result["run"]["mpi"])
    assert cases_run(result) == {case for case in everything if case[0] not in RMA}
    assert {row["engine"] for row in result["results"] if "skipped" in row} >= RMA


@pytest.mark.parametrize(
    "mode, engine, size",
    [
        pytest.param("latency", "isend", 16384, marks=LONG),
        pytest.param("latency", "node-aware", 16384, marks=LONG),
        pytest.param("halo", "isend", 512, marks=LONG),
        ("halo", "node-aware", 512),
    ],
)
def test_wire_bytes_are_on_the_wire(hosts, tmp_path, mode, engine, size):
    path = write_graph(tmp_path / "g.mtx", nx.gnm_random_graph(240, 2000, seed=1))
    # On a busy machine the links' survey repeats some transfers, and others not.
    quiet = "--wait sleep --probe-links off"

    def run(rounds):
        job = f"{mode} {path} --engine {engine} --sizes {size} --rounds {rounds} --warmup 0"
        before = sum(map(hosts.sent, hosts.names))
        (row,) = measured(report(f"{job} {quiet}", **hosts.launch(*UNEQUAL)))
        return row, sum(map(hosts.sent, hosts.names)) - before

    # The difference leaves out the launch, the loading and the rounds that are not timed.
    (_, low), (row, high) = run(20), run(80)
    assert 0 < row["wire_bytes"] <= row["off_node_bytes"] < row["bytes"]
    # Headers add 1 to 2%, and TCP may send some segments again on a busy machine.
    assert 0.95 < (high - low) / (60 * row["wire_bytes"]) < 1.1


@pytest.mark.parametrize(
    "layout, seed, cases",
    [
        pytest.param(UNEQUAL, 200, 1, id="short"),
        pytest.param(UNEQUAL, 201, 2, id="unequal", marks=LONG),
        pytest.param(ROUND_ROBIN, 205, 3, id="round-robin", marks=LONG),
    ],
)
def test_the_library(hosts, layout, seed, cases):
    launch = hosts.launch(*layout, env=ONE_SIDED)
    ran = engines_run("exchanges", engines=ENGINES, seed=seed, cases=cases, **launch)
    assert ran == set(available())


@LONG
def test_the_library_without_windows(hosts):
    if is_mpich():
        pytest.skip("MPICH's windows work over TCP")
    ran = engines_run("exchanges", engines=ENGINES, seed=210, **hosts.launch(*ROUND_ROBIN))
    assert ran == set(available()) - RMA


@LONG
@pytest.mark.parametrize("layout", LAUNCHES)
def test_every_kernel(hosts, tmp_path, layout):
    source = "rmat:scale=8,weights=1:9"
    results = run_kernels(tmp_path, source, options=f"--roots 1 {KERNELS}", **hosts.launch(*layout))
    assert len({row["kernel"] for row, _ in results}) == 7
    check_against_oracle(as_graph(*loaded(source, tmp_path)), results)


@LONG
def test_a_kernel_through_every_engine(hosts, tmp_path):
    launch = hosts.launch(*ROUND_ROBIN, env=ONE_SIDED)
    results = run_kernels(
        tmp_path, LESMIS, options=f"--kernel spmv --engine all {KERNELS}", **launch
    )
    assert {row["engine"] for row, _ in results} == set(available()) - {"auto"}
    check_against_oracle(as_graph(*loaded(LESMIS, tmp_path)), results)


@LONG
def test_a_placement_takes_bytes_off_the_wire(hosts, tmp_path):
    flows = [(a, b, count, 100 * size) for a, b, count, size in PAIRS]
    path = write_pattern(tmp_path / "a.pattern", 6, flows)
    succeed(f"map {path} --ranks-per-node 2 --write {tmp_path}")

    def run(option):
        job = f"replay {path} --rounds 30 --warmup 0 --wait sleep {option}"
        before = sum(map(hosts.sent, hosts.names))
        (row,) = measured(report(job, **hosts.launch("h1:2,h2:2,h3:2")))
        return row["off_node_bytes"], sum(map(hosts.sent, hosts.names)) - before

    default, placed = run(""), run(f"--placement {tmp_path}/MPICH_RANK_ORDER")
    assert (default[0], placed[0]) == (191000, 300)
    assert 4 * placed[1] < 30 * 191000 < default[1]


@LONG
def test_open_mpi_follows_the_rankfile(hosts, tmp_path):
    if is_mpich():
        pytest.skip("the rankfile is Open MPI's")
    path = write_pattern(tmp_path / "a.pattern", 6, PAIRS)
    names = ["h2", "h3", "h1"]
    job = f"map {path} --ranks-per-node 2 --write {tmp_path} --hosts {','.join(names)}"
    order = report(job)["placement"]["order"]
    flags = ["--host", "h1:2,h2:2,h3:2", "--rankfile", tmp_path / "openmpi.rankfile"]
    result = report(f"replay {path} {QUICK} --wait sleep", **hosts.launch_with(flags, 6))
    check_hosts(result, [names[order.index(rank) // 2] for rank in range(6)])
    assert [row["off_node_bytes"] for row in measured(result)] == [3]


@pytest.mark.parametrize(
    "layout",
    [
        pytest.param(("h1:1,h2:2,h3:1", False), id="unequal"),
        pytest.param(("h1:2,h2:1,h3:1", True), id="round-robin", marks=LONG),
    ],
)
def test_the_recorder(hosts, tmp_path, layout):
    def record(name, launch):
        env = {"LD_PRELOAD": f"{BUILD}/libfirn-record.so {PRELOAD}", "FIRN_RECORD": tmp_path / name}
        succeed("", program="tests/application", **launch(env))
        return read_recording(tmp_path / name)[0]

    across = record("across.pattern", lambda env: hosts.launch(*layout, env=env))
    assert across and across == record("within.pattern", lambda env: {"ranks": 4, "env": env})


def wait_until(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


@contextlib.contextmanager
def started(job, launch):
    """After a cut the launcher waits for the lost host, so its end and its status tell nothing."""
    with start(job, stdout=subprocess.DEVNULL, **launch) as launcher:
        try:
            yield launcher
        finally:
            launcher.kill()


def check_that_h3_is_missed(launcher):
    """What h3 itself says cannot get through."""
    os.set_blocking(launcher.stderr.fileno(), False)
    said = bytearray()

    def named():
        said.extend(launcher.stderr.buffer.read() or b"")
        found = re.search(rb"firn: error: no progress .*rank 2 on h3", said)
        assert found or launcher.poll() is None, said.decode()
        return found

    wait_until(named)


@LONG
def test_a_link_cut_in_a_round_names_the_host(hosts):
    job = f"latency {LESMIS} --sizes 64K --rounds 1000000 --wait sleep --deadline 8s"
    with started(job, hosts.launch("h1:1,h2:1,h3:1")) as launcher:
        wait_until(lambda: hosts.sent("h3") > 4 << 20)
        hosts.cut("h3")
        check_that_h3_is_missed(launcher)


@LONG
def test_a_link_cut_during_loading_names_the_host(hosts, tmp_path):
    os.mkfifo(pipe := tmp_path / "graph.txt")
    opened = []

    def is_being_read():
        with contextlib.suppress(OSError):
            opened.append(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
        return opened

    with started(f"info {pipe} --deadline 8s", hosts.launch("h1:1,h2:1,h3:1")) as launcher:
        wait_until(is_being_read)
        hosts.cut("h3")
        with open(opened[0], "w") as graph:
            graph.write(KARATE.read_text())
        check_that_h3_is_missed(launcher)


def test_hosts_with_different_files_at_one_path(hosts, tmp_path):
    path = hosts.local / "g.mtx"
    for step, host in enumerate(hosts.names, 1):
        ring = nx.empty_graph(9000)
        ring.add_edges_from((v, v + step) for v in range(1000, 8000))
        hosts.on(host, "cp", write_graph(tmp_path / f"{host}.mtx", ring), path)
    assert len({(tmp_path / f"{host}.mtx").stat().st_size for host in hosts.names}) == 1
    done = succeed(["convert", path, tmp_path / "read.mtx"], **hosts.launch(*UNEQUAL))
    assert read_matrix(tmp_path / "read.mtx")[1].keys() == {(v, v + 1) for v in range(1000, 8000)}
    assert re.search(f"on h[23] has a different {path}", done.stderr), done.stderr


@LONG
def test_a_placement_after_a_round_robin_launch(hosts, tmp_path):
    path = write_pattern(tmp_path / "a.pattern", 6, PAIRS)
    succeed(f"map {path} --ranks-per-node 2 --write {tmp_path}")
    job = f"replay {path} {QUICK} --wait sleep --placement {tmp_path}/MPICH_RANK_ORDER"
    (row,) = measured(report(job, **hosts.launch("h1:2,h2:2,h3:2", round_robin=True)))
    assert row["off_node_bytes"] == 3


@LONG
def test_a_study_sets_its_variable_on_every_host(hosts, tmp_path):
    launch = hosts.launch("h2:1,h3:2")
    # Each rank notes what it was given, and then becomes the program.
    program = tmp_path / "firn"
    program.write_text(
        f'#!/bin/sh\necho "$(hostname) $CASE" >>{tmp_path}/seen\nexec {BUILD}/firn "$@"\n'
    )
    program.chmod(0o755)
    launcher = shlex.join([str(launch["executable"]), "-n", "{ranks}", *launch["flags"]])
    options = f"--ranks 3 --launches 1 --builds {tmp_path} --vary CASE=a,b -o {tmp_path}/s"
    command = f"halo grid:40 {QUICK} --sizes 8 --wait sleep"
    succeed(
        ["study", "--launcher", launcher, *options.split(), "--", *command.split()],
        env=launch["env"],
    )
    seen = sorted((tmp_path / "seen").read_text().splitlines())
    assert seen == ["h2 a", "h2 b", "h3 a", "h3 a", "h3 b", "h3 b"]
    runs = [strict_json(path.read_text())["run"] for path in (tmp_path / "s/launches").iterdir()]
    assert [(run["hosts"], run["rank_nodes"]) for run in runs] == [(["h2", "h3"], [0, 1, 1])] * 2


def test_hosts_leave_nothing_behind():
    need_hosts()
    with Hosts(2) as hosts:
        left = hosts.on("h2", "sh", "-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!")
        network = Path(f"/proc/{left.strip()}/ns/net")
        assert network.exists()
    assert not network.exists() and not hosts.folder.exists()
    assert not list(Path("/run/netns").glob(f"{hosts.folder.name}*"))
