"""What the commands make of a recording's exchanges."""

import re
import shutil

import pytest
from harness import ROOT, measured, refused, report, run, succeed
from patterns import write_pattern, write_recording

SAMPLE = ROOT / "tests/formats/application-2.pattern"
FORWARD = [(0, 1, 2, 1000), (1, 2, 2, 1000), (2, 0, 2, 1000)]
BACK = [(1, 0, 1, 50_000), (2, 1, 1, 50_000), (0, 2, 1, 50_000)]
NETWORK = "--network switch:bandwidth=1GB/s,latency=1us,overhead=0"


@pytest.fixture
def path(tmp_path):
    exchanges = [(1000, 200_000_000, FORWARD), (10, 50_000_000, BACK)]
    return write_recording(tmp_path / "app.pattern", 3, exchanges)


def test_info(path):
    result = report(f"info {path}")
    facts = result["pattern"]
    assert (facts["messages"], facts["bytes"], facts["left_out_bytes"]) == (6030, 7_500_000, 0)
    assert [(e["count"], e["messages"], e["bytes"]) for e in facts["exchanges"]] == [
        (1000, 6, 6000),
        (10, 3, 150_000),
    ]
    assert [e["recorded_us"] for e in facts["exchanges"]] == pytest.approx([200_000, 50_000])
    assert [(r["bytes_sent"], r["bytes_received"]) for r in result["per_rank"]] == [
        (2_500_000, 2_500_000)
    ] * 3


def test_engines_merge_only_within_an_exchange(path):
    result = report(f"replay {path} --engine isend,neighbor,shared --rounds 4", 3)
    rows = measured(result)
    assert [(row["messages"], row["bytes"], row["verified"]) for row in rows] == [
        (6030, 7_500_000, True),
        (3030, 7_500_000, True),
        (3030, 7_500_000, True),
    ]
    assert [row["recorded_us"] for row in rows] == pytest.approx([250_000] * 3)
    savings, times = result["savings"], {row["engine"]: row["median_us"] for row in rows}
    gain = min(times["isend"], 250_000) * (1 - times[savings["engine"]] / times["isend"])
    leaders = [entry["engine"] for entry in result["ranking"] if entry["place"] == 1]
    assert savings["engine"] == ("isend" if "isend" in leaders else leaders[0])
    assert savings["exchange_share"] == pytest.approx(0.25)
    assert savings["saved_share"] == pytest.approx(gain / 1e6, abs=1e-6)


def test_the_time_is_each_exchanges_times_its_count(path):
    """A delay of 20 ms in each round dwarfs everything else."""
    done = succeed(f"replay {path} --rounds 3 --warmup 0 --delay 1:20ms", 3)
    assert "answer     these exchanges are 25% of the run" in done.stdout
    (row,) = measured(report(f"replay {path} --rounds 3 --warmup 0 --delay 1:20ms", 3))
    assert row["median_us"] >= 1010 * 20_000 * 0.6


def test_a_sample_is_scaled_by_what_it_kept(tmp_path):
    path = write_recording(tmp_path / "a.pattern", 2, [(5, 1000, [(0, 1, 3, 100_000)])])
    (row,) = measured(report(f"replay {path} --rounds 2 --max-buffers 128K", 2))
    assert (row["messages"], row["bytes"]) == (15, 1_500_000)
    assert "even one recorded message" in refused(f"replay {path} --max-buffers 64K", 2)
    assert "waiting_us" not in report(f"replay {path} --rounds 2 --shrink 50", 2)["savings"]


def test_version_1_is_replayed_with_a_warning(tmp_path, path):
    old = write_pattern(tmp_path / "old.pattern", 3, FORWARD)
    assert "flatters engines that merge" in succeed(f"replay {old} --rounds 2", 3).stderr
    assert "flatters" not in succeed(f"replay {path} --rounds 2", 3).stderr


# Each exchange crosses two links of 1 us, at 1 byte a nanosecond.
BY_HAND_US = 1000 * (2 + 2) + 10 * (2 + 50)


def test_predict_adds_the_exchanges_up(path):
    rows = measured(report(f"predict {path} {NETWORK} --engine isend,neighbor"))
    assert [row["messages"] for row in rows] == [6030, 3030]
    for row in rows:
        assert row["median_us"] == pytest.approx(BY_HAND_US, rel=0.01)
        assert row["half_latency_us"] == pytest.approx(BY_HAND_US - 1010, rel=0.01)
        assert row["bottleneck"]["kind"] == "node-link" and row["bottleneck"]["bytes"] == 2_500_000


def test_a_recording_is_copied_into_shared_memory_and_out(path):
    """Each rank sends 2.5 MB and receives as much."""
    network = "switch,overhead=0,node-latency=0,node-bandwidth=100TB/s,copy-bandwidth=1GB/s"
    job = f"predict {path} --network {network} --ranks-per-node 3 --engine shared"
    assert measured(report(job))[0]["median_us"] == pytest.approx(5000, rel=0.01)


def test_a_recording_as_the_background_loads_links_at_its_mean_rate(path):
    """Node 2 of the job and node 3 of the background share a leaf's one cable up."""
    job = f"predict {path} --network fat-tree:radix=3,levels=2,taper=2,overhead=0"
    alone, beside = (measured(report(job + more))[0] for more in ("", f" --background {path}"))
    assert alone["median_us"] < beside["median_us"] <= 2 * alone["median_us"]


def test_map_scores_the_steps(path):
    found = report(f"map {path} {NETWORK}")["placement"]
    assert found["predicted_us_before"] == pytest.approx(BY_HAND_US, rel=0.01)


@pytest.mark.skipif(not shutil.which("smpirun"), reason="needs SimGrid")
def test_an_export_keeps_the_steps(path, tmp_path):
    succeed(f"export {path} --to simgrid {NETWORK} -o {tmp_path}/out")
    assert (tmp_path / "out/traffic.pattern").read_bytes() == path.read_bytes()
    printed = run([], program=tmp_path / "out/run.sh", env={"LD_PRELOAD": ""}).stdout
    taken = re.fullmatch(r"all exchanges: ([\d.]+) us\n", printed)
    assert float(taken[1]) == pytest.approx(BY_HAND_US, rel=0.02)


def test_goal_has_a_schedule_for_each_exchange(path, tmp_path):
    succeed(f"export {path} --to goal {NETWORK} -o {tmp_path}/out")
    sends = [
        re.findall(r"send (\d+)b", (tmp_path / f"out/round-{i}.goal").read_text()) for i in (1, 2)
    ]
    assert sends == [["1000"] * 6, ["50000"] * 3]
    assert "for step in 1:1000 2:10;" in (tmp_path / "out/run.sh").read_text()


def test_another_mode_takes_the_totals(path):
    (row,) = measured(report(f"predict {path} --mode latency --sizes 8"))
    assert row["messages"] == 6


def test_the_released_sample():
    facts = report(f"info {SAMPLE}")["pattern"]
    assert (facts["messages"], facts["bytes"], facts["left_out_bytes"]) == (230, 160_960, 1600)
    assert [(e["count"], e["messages"], e["bytes"], e["mixed"]) for e in facts["exchanges"]] == [
        (100, 2, 1600, False),
        (10, 2, 48, False),
        (1, 10, 480, True),
    ]
    assert facts["exchanges"][0]["site"] == "halo@solver+0x1a2b"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("done\nend\n", "done\n", "ends early"),
        ("to 1 1 80000", "to 2 1 80000", "line 7"),
        ("to 1 1 80000", "to 0 1 80000", "line 7"),
        ("exchange 100 150000", "exchange 50 150000", "its 'size' lines have 120"),
        ("80000 0 108", "80000 108 0", "above the last"),
        ("rank 1 ", "rank 0 ", "at most one section"),
        ("exchange 100 150000\nsite halo@solver+0x1a2b\nto 1", "to 1", "line 5"),
        ("left-out allreduce 100 800 90000", "left-out gossip 100 800 90000", "gossip"),
    ],
)
def test_a_damaged_recording(tmp_path, old, new, words):
    assert old in SAMPLE.read_text()
    (tmp_path / "bad.pattern").write_text(SAMPLE.read_text().replace(old, new))
    assert words in refused(f"info {tmp_path}/bad.pattern")
