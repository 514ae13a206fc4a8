"""What the figures mean, the experiments, and the output's forms."""

import csv
import io
import math
import os
import shutil
import signal

import pytest
from harness import (
    FAULTY,
    KARATE,
    LESMIS,
    QUICK,
    as_graph,
    blocks,
    counted,
    finish,
    is_mpich,
    measured,
    read_matrix,
    refused,
    report,
    start,
    strict_json,
    succeed,
    traffic,
)


def read_csv(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_figures_follow_from_the_samples(tmp_path):
    result = report(
        f"latency {KARATE} --engine isend,shared,null --sizes 8,4K --rounds 50 --samples {tmp_path}/s.csv --per-rank {tmp_path}/r.csv",
        3,
    )
    assert (result["schema"], result["complete"], len(result["run"]["binding"])) == (1, True, 3)
    for row in result["results"]:
        own = [
            [
                r
                for r in read_csv(tmp_path / name)
                if (r["engine"], int(r["size_bytes"])) == (row["engine"], row["size_bytes"])
            ]
            for name in ("s.csv", "r.csv")
        ]
        times = sorted(float(sample["time_us"]) for sample in own[0])
        assert len(times) == row["rounds"] == 50
        assert [row["median_us"], row["p99_us"], row["max_us"]] == pytest.approx(
            [times[24], times[math.ceil(0.99 * 50) - 1], times[-1]]
        )
        assert row["ci95_us"][0] <= times[17] * 1.00001 and times[32] <= row["ci95_us"][1] * 1.00001
        assert row["bytes_per_second"] == pytest.approx(1e6 * row["bytes"] / row["median_us"])
        assert row["messages_per_second"] == pytest.approx(1e6 * row["messages"] / row["median_us"])
        assert sum(int(rank["bytes"]) for rank in own[1]) == row["bytes"]
    medians = {(row["engine"], row["size_bytes"]): row["median_us"] for row in result["results"]}
    assert sorted(entry["engine"] for entry in result["ranking"]) == [
        "isend",
        "isend",
        "shared",
        "shared",
    ]
    for entry in result["ranking"]:
        assert entry["speedup_over_isend"] == pytest.approx(
            medians["isend", entry["size_bytes"]] / entry["median_us"]
        )
    assert [fit["engine"] for fit in result["fits"]] == ["isend", "shared"]


def test_a_line_through_two_medians_claims_no_accuracy(tmp_path):
    for sizes in ("8,4M", "8,64K,4M"):
        job = f"latency {KARATE} --sizes {sizes} --rounds 10 -o {tmp_path}/a.json"
        shown = succeed(job, 2).stdout.split("worst error")[1].splitlines()[1]
        (fit,) = strict_json((tmp_path / "a.json").read_text())["fits"]
        is_exact = fit["worst_error"] < 1e-9
        assert shown.endswith("-") == (fit["degrees_of_freedom"] == 0) == is_exact


def test_default_sizes_and_order_of_figures():
    rows = report(f"latency {KARATE} --time 1ms", 2)["results"]
    assert [row["size_bytes"] for row in rows] == [0] + [2**i for i in range(23)]
    for row in rows:
        assert (
            0
            < row["ci95_us"][0]
            <= row["median_us"]
            <= min(row["ci95_us"][1], row["p99_us"])
            <= row["max_us"]
        )
        assert row["rounds"] >= 6


@pytest.mark.parametrize("work", ["add", "max", "spmv"])
def test_work_is_real(work):
    graph = as_graph(*read_matrix(LESMIS))
    values = [
        [edge["weight"] * (1 + v % 8 if work == "spmv" else 1) for v, edge in graph[u].items()]
        for u in graph
    ]
    job = f"halo {LESMIS} --work {work} --memory host,cuda-staged --threads 2 --sizes 8 {QUICK}"
    rows = measured(report(job, 3, FAULTY))
    assert [row["work_checksum"] for row in rows] == [
        sum(map(max if work == "max" else sum, values))
    ] * 2
    for row in rows:
        hidden = row["communication_us"] + row["work_us"] - row["median_us"]
        assert row["overlap"] == pytest.approx(
            min(max(hidden / min(row["communication_us"], row["work_us"]), 0), 1), abs=1e-4
        )
        assert min(row["pack_us"], row["exchange_us"], row["unpack_us"]) > 0


def test_sleep_as_work():
    row = report(f"latency {KARATE} --work sleep --work-time 5ms --sizes 8 {QUICK}", 2)["results"][
        0
    ]
    assert min(row["work_us"], row["median_us"]) >= 4990


@pytest.mark.parametrize("option, slices", [("", 10), ("--rest", 20)])
def test_resting_shortens_the_slices(option, slices):
    job = f"latency {KARATE} --sizes 8 --rounds 20 --warmup 0 --delay 0:3ms --format json {option}"
    done = succeed(job, 2, FAULTY, {"FAULT": "count", "FAULT_RANK": 0})
    assert slices <= counted(done)["slices"] < 2 * slices
    facts = strict_json(done.stdout)["run"]
    assert facts.get("rest", False) == bool(option)
    assert (facts["delayed_rank"], facts["delay_us"]) == (0, 3000)


def test_thinning_is_the_same_at_both_ends():
    edges, vertices = traffic(as_graph(*read_matrix(LESMIS)), blocks(77, 4))
    for job, expected in (
        ("bandwidth", sum(min(max(1, c * 30 // 100), 4) for c in edges.values())),
        ("halo", sum(max(1, c * 30 // 100) for c in vertices.values())),
    ):
        result = report(
            f"{job} {LESMIS} --engine all --shrink 30 --max-messages 4 --order csr --sizes 8 {QUICK}",
            4,
        )
        assert {row["bytes"] for row in measured(result)} == {8 * expected}


@pytest.mark.parametrize("mode, per_size", [("latency", 4), ("bandwidth", 16), ("halo", 16)])
def test_a_neighbourhood_without_rank_0(tmp_path, mode, per_size):
    result = report(
        f"{mode} grid:10x4 --engine all --neighborhood 3 --order csr --sizes 8 {QUICK} --per-rank {tmp_path}/r.csv",
        5,
    )
    assert {row["bytes"] for row in measured(result)} == {8 * per_size}
    assert {row["rank"] for row in read_csv(tmp_path / "r.csv")} == {"2", "3", "4"}


def test_the_table_is_aligned_and_the_file_is_whole(tmp_path):
    done = succeed(
        f"bandwidth {KARATE} --engine isend,neighbor --sizes 0,64K {QUICK} -o {tmp_path}/run.csv", 2
    )
    lines = [line for line in done.stdout.splitlines() if line.endswith((" ok", " check"))]
    assert len(lines) == 5 and len(set(map(len, lines))) == 1 and "64 KiB" in lines[-1]
    rows = read_csv(tmp_path / "run.csv")
    assert [(row["bytes"], row["ranks"], row["seed"], row["complete"]) for row in rows[2:]] == [
        (str(40 * 65536), "2", "1", "true")
    ] * 2
    assert all(row["mpi"] and row["hosts"] and row["binding"] and None not in row for row in rows)


def test_users_text_stays_text(tmp_path):
    name = '=cmd|"a",b\n\\é\x1b.txt'
    shutil.copy(KARATE, tmp_path / name)
    shown = {
        form: succeed(["info", name, "--format", form], cwd=tmp_path).stdout
        for form in ("json", "csv", "table")
    }
    assert strict_json(shown["json"])["graph"]["input"] == name
    assert next(csv.DictReader(io.StringIO(shown["csv"])))["graph_input"] == "'" + name
    assert "\x1b" not in shown["table"]


def test_warnings_about_cores():
    cores = len(os.sched_getaffinity(0))
    assert (
        "more threads than cores"
        in succeed(f"info {KARATE}", env={"OMP_NUM_THREADS": cores + 1}).stderr
    )
    done = succeed(
        f"latency {KARATE} --sizes 8 {QUICK}",
        2,
        preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}),
    )
    assert "more ranks than cores" in done.stderr


@pytest.mark.parametrize(
    "number, ranks, stuck",
    [(signal.SIGINT, 1, False), (signal.SIGTERM, 2, False), (signal.SIGTERM, 2, True)],
)
def test_a_signal_keeps_the_finished_rows(tmp_path, number, ranks, stuck):
    effort, fault = (
        ("--rounds 2 --warmup 0", {"FAULT": "stall", "FAULT_RANK": 1, "FAULT_AT": 8})
        if stuck
        else ("--time 300ms", {})
    )
    process = start(f"latency {KARATE} {effort} -o {tmp_path}/run.json", ranks, FAULTY, fault)
    while not process.stdout.readline().startswith("isend"):
        assert process.poll() is None
    process.send_signal(number)
    done = finish(process)
    result = strict_json((tmp_path / "run.json").read_text())
    assert (
        not result["complete"]
        and 1 <= len(result["results"]) < 24
        and all(row["verified"] for row in result["results"])
    )
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]
    # After a signal, MPICH 4.0's launcher sometimes returns 0 whatever the ranks return.
    if ranks == 1 or not is_mpich():
        assert done.returncode == 128 + number if ranks == 1 else done.returncode != 0


def test_a_failed_run_leaves_an_earlier_file(tmp_path):
    (tmp_path / "run.json").write_text("earlier")
    refused(f"latency nowhere.mtx -o {tmp_path}/run.json", 2)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("run.json", "earlier")
    ]
