"""Who or what is slow. tests/unit/test_culprit.c has the rules; these plant real faults."""

import os
import subprocess

import pytest
from harness import FAULTY, report, run
from patterns import write_pattern

SIX = "h1:2,h2:1,h3:2,h4:1"
RING = "latency grid:24x2,wrap --sizes 32K --rounds 6 --warmup 0 --check-rounds 1 --wait sleep"


@pytest.mark.parametrize(
    "engine, how", [("isend", "slow MPI"), ("shared", "option"), ("neighbor", "option")]
)
def test_the_slow_rank_is_named_and_not_those_who_wait(engine, how):
    option, env = (
        ("--delay 2:30ms", {})
        if how == "option"
        else ("", {"FAULT": "slow", "FAULT_RANK": 2, "FAULT_AT": 15000})
    )
    result = report(
        f"latency grid:8x2 --engine {engine} --sizes 8 --rounds 20 --warmup 0 {option}",
        4,
        FAULTY,
        env,
    )
    assert result["results"][0]["slowest_rank"] == result["straggler"]["rank"] == 2
    assert result["straggler"]["kind"] == "rank" and result["results"][0]["slowest_is_slow"]
    # A sleep takes at least as long as it was asked to, so this checks the clock's scale.
    assert result["results"][0]["median_us"] >= 29_900


def test_a_slow_node_is_named():
    fault = {"FAULT": "slow", "FAULT_RANK": 2, "FAULT_LAST_RANK": 3, "FAULT_AT": 15000}
    straggler = report(
        "latency grid:8x2,wrap --sizes 8 --rounds 20 --warmup 0 --ranks-per-node 2",
        4,
        FAULTY,
        fault,
    )["straggler"]
    assert (straggler["kind"], straggler["node"]) == ("node", 1) and "rank" not in straggler


def test_a_rank_that_leaves_barriers_late_is_still_named():
    fault = {"FAULT": "slow-and-late", "FAULT_RANK": 1, "FAULT_AT": 8000}
    result = report(
        "latency grid:8x2 --sizes 8 --rounds 8 --warmup 0 --wait poll", 2, FAULTY, fault
    )
    assert result["results"][0]["slowest_rank"] == result["straggler"]["rank"] == 1


def test_a_clock_that_is_ahead_and_fast_is_measured_and_not_blamed():
    fault = {"FAULT": "fast-clock", "FAULT_RANK": 3, "FAULT_AT": 1000}
    result = report("latency grid:8x2 --sizes 8 --rounds 20 --delay 1:10ms", 4, FAULTY, fault)
    assert result["results"][0]["slowest_rank"] == result["straggler"]["rank"] == 1
    clocks = result["clocks"]
    # Open MPI starts each rank's clock by itself.
    assert clocks["offset_us"] == pytest.approx(1000e6, rel=0.01)
    assert abs(clocks["drift_ppm"] - 9901) <= clocks["drift_error_ppm"] + 1


def test_a_rank_with_more_to_send_is_reported_as_that(tmp_path):
    flows = [(u, (u + 1) % 4, 12 if u == 2 else 1, 8) for u in range(4)]
    path = write_pattern(tmp_path / "ring.pattern", 4, flows)
    # Every rank takes as long over a send.
    fault = {"FAULT": "slow", "FAULT_RANK": 0, "FAULT_LAST_RANK": 3, "FAULT_AT": 15000}
    result = report(
        f"replay {path} --rounds 6 --warmup 0 --check-rounds 1 --wait sleep", 4, FAULTY, fault
    )
    assert result["straggler"] is None and not result["results"][0]["slowest_is_slow"]
    assert result["imbalance"]["rank"] == 2 and "12.0 times" in result["imbalance"]["evidence"]


# The sleep is long beside the few milliseconds for which a rank that wakes may wait for its core.
@pytest.mark.parametrize("work, shares", [("spmv", True), ("sleep --work-time 40ms", False)])
def test_time_off_a_shared_core_is_measured_and_sleep_is_not(work, shares):
    def bind():
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    with subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=bind) as rival:
        try:
            job = f"halo grid:300x300 --sizes 8 --work {work} --time 0.2"
            (rank,) = report(job, preexec_fn=bind)["per_rank"]
        finally:
            rival.kill()
    assert (rank["absent_us"] > 0.25 * rank["mean_us"]) == shares


@pytest.mark.parametrize("option, shown", [("", "-"), ("--delay 1:10ms", "1")])
def test_the_table_names_a_rank_only_with_evidence(option, shown):
    job = f"latency grid:8x2 --sizes 8 --rounds 10 --wait sleep {option}"

    def named():
        lines = run(job, 2).stdout.splitlines()
        heading, row = (next(s for s in lines if s.startswith(w)) for w in ("engine", "isend"))
        cell = row[: heading.index("slowest") + len("slowest")].split()[-1]
        return cell, any(line.startswith("straggler  rank 1") for line in lines)

    # Another test may really keep a rank off its core during one launch.
    assert (shown, bool(option)) in (named() for _ in range(3))


@pytest.fixture
def shaped(make_hosts):
    hosts = make_hosts(4)
    for host in hosts.names:
        hosts.shape(host, "40mbit")
    return hosts


@pytest.mark.parametrize(
    "host", ["h2", *(pytest.param(host, marks=pytest.mark.cluster) for host in ("h1", "h4"))]
)
def test_a_slow_link_is_named_with_its_rate_and_cost(shaped, host):
    shaped.shape(host, "10mbit")
    result = report(RING, **shaped.launch(SIX))
    found = result["straggler"]
    assert (found["kind"], found["host"]) == ("link", host) and "rank" not in found
    assert [link["host"] for link in result["links"] if link["slow"]] == [host]
    (link,) = (link for link in result["links"] if link["slow"])
    # The shaper passes a first 8 KiB at once, which can double the rate of a 16 KiB message.
    assert 0.3 < link["send_bytes_per_second"] / 1.25e6 < 2.1
    # Every link carries the same bytes, so mending this one would save three quarters.
    assert 0.3 < found["share"] < 0.9
    # No rank at either end of that link can have all its data before 56 KiB have crossed it.
    waits = [rank["last_arrival_us"] for rank in result["per_rank"]]
    assert max(waits) > 56 * 1024 / 1.25


@pytest.mark.cluster
@pytest.mark.parametrize("rank", [None, 0, 3])
def test_on_equal_links_only_a_delayed_rank_is_named(shaped, rank):
    option = "" if rank is None else f"--delay {rank}:30ms"
    result = report(f"{RING} {option}", **shaped.launch(SIX))
    assert (result["straggler"] and result["straggler"]["rank"]) == rank
    assert len(result["links"]) == 4 and not any(link["slow"] for link in result["links"])


@pytest.mark.cluster
def test_a_busy_link_is_not_called_slow(shaped, tmp_path):
    path = write_pattern(tmp_path / "star.pattern", 4, [(2, v, 1, 60_000) for v in (0, 1, 3)])
    job = f"replay {path} --rounds 6 --wait sleep"
    result = report(job, **shaped.launch("h1:1,h2:1,h3:1,h4:1"))
    assert result["straggler"] is None
    assert (result["imbalance"]["kind"], result["imbalance"]["host"]) == ("link", "h3")


@pytest.mark.cluster
def test_probing_can_be_turned_off(shaped):
    shaped.shape("h3", "10mbit")
    result = report(f"{RING} --probe-links off", **shaped.launch(SIX))
    assert result["straggler"] is None and "links" not in result
