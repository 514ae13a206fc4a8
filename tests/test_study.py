"""`study`: what it launches, how it goes on, and what it concludes."""

import csv
import json
import os
import shutil
import signal
import sys
import time
from collections import Counter

import numpy as np
import pytest
import scipy.stats
from harness import BUILD, KARATE, QUICK, ROOT, finish, refused, report, run, start, succeed
from test_results import HOSTILE, in_browser


def pretended(folder, *options, command=("halo", "grid:4")):
    launcher = (
        f"'{sys.executable}' -S {ROOT}/tests/support/pretend_launcher.py {folder}/log {{ranks}}"
    )
    return ["study", "--launcher", launcher, "-o", folder / "s", *options, "--", *command]


def launched(folder):
    return [json.loads(line) for line in (folder / "log").read_text().splitlines()]


def saved(folder):
    return json.loads((folder / "s/study.json").read_text())


def test_a_real_study_scales_weakly_over_builds(tmp_path):
    done = succeed(
        f"study --ranks 2,3 --launches 2 --builds {BUILD},{BUILD} -o {tmp_path}/s -- "
        f"halo grid:4x5,per-rank --engine isend,shared --sizes 8 {QUICK}"
    )
    results = [json.loads(path.read_text()) for path in (tmp_path / "s/launches").iterdir()]
    assert Counter((r["run"]["ranks"], r["graph"]["vertices"]) for r in results) == {
        (2, 40): 4,
        (3, 60): 4,
    }
    assert "launch 7 of 8" in done.stderr and "left" in done.stderr
    assert "different conditions" not in saved(tmp_path)["conclusion"]
    found = in_browser(tmp_path / "s/report.html")
    assert "halo at 8 B: weak-scaling efficiency" in found["titles"]
    assert " ".join(done.stdout.split("conclusion")[1].split()) in found["text"]


def test_launches_are_interleaved_and_ranked_with_ties(tmp_path):
    succeed(pretended(tmp_path, "--ranks", "2,4", "--vary", "CASE=11,10,10.0,20"))
    order = [(at["ranks"], at["case"]) for at in launched(tmp_path)]
    rounds = [tuple(order[i : i + 8]) for i in range(0, 40, 8)]
    assert all(len(set(turn)) == 8 for turn in rounds) and len(set(rounds)) == 5
    study = saved(tmp_path)
    places = {
        entry["configuration"]: entry["place"] for entry in study["ranking"] if entry["ranks"] == 4
    }
    assert places == {"CASE=10": 1, "CASE=10.0": 1, "CASE=11": 3, "CASE=20": 4}
    assert "is the fastest configuration, tied with" in study["conclusion"]
    for entry in study["ranking"][4:]:
        beside_baseline = entry.get("relative_low", 1) <= 1 <= entry.get("relative_high", 1)
        assert beside_baseline == entry["baseline"]
    assert [row["configuration"][5:] for row in study["results"][:4]] == ["11", "10", "10.0", "20"]
    for row in study["results"]:
        files = [
            at["file"]
            for at in study["launches"]
            if (at["ranks"], at["configuration"]) == (row["ranks"], row["configuration"])
        ]
        times = [
            json.loads((tmp_path / "s" / file).read_text())["results"][0]["median_us"]
            for file in files
        ]
        logs = np.log(times)
        interval = scipy.stats.t.interval(0.95, 4, logs.mean(), scipy.stats.sem(logs))
        assert [row["median_us"], *row["ci95_us"]] == pytest.approx(
            [np.median(times), *np.exp(interval)], rel=1e-5
        )
    succeed(f"report {tmp_path}/s -o {tmp_path}/again.html")
    assert (tmp_path / "again.html").read_text() == (tmp_path / "s/report.html").read_text()


def test_an_allreduce_is_not_pooled_across_jobs(tmp_path):
    succeed(pretended(tmp_path, "--ranks", "4,2", "--launches", "2", command=["allreduce"]))
    rows = saved(tmp_path)["results"]
    assert [(row["ranks"], row["launches"]) for row in rows] == [(1, 2), (2, 2), (3, 2), (4, 2)]
    assert [row["median_us"] for row in rows] == pytest.approx([5, 5, 2.5, 2.5], rel=0.1)


def test_a_launch_that_fails_or_hangs_is_recorded(tmp_path):
    succeed(
        pretended(tmp_path, "--launches", "1", "--timeout", "2s", "--vary", "CASE=hang,fail,10")
    )
    errors = [at.get("error", "") for at in saved(tmp_path)["launches"]]
    assert "stopped after" in errors[0] and errors[1:] == ["exit code 1: no such partition", ""]
    assert (
        "2 launches failed, and are left out; the first was CASE=hang"
        in saved(tmp_path)["conclusion"]
    )
    assert not any(os.path.exists(f"/proc/{at['pid']}") for at in launched(tmp_path))
    job = ["study", "--launcher", "nowhere {ranks}", "-o", tmp_path / "t", "--", "ring"]
    assert "no launch worked" in refused(job)
    in_a_step = run(job, env={"SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 2})
    assert "run it without mpiexec or srun" in in_a_step.stderr


def test_it_goes_on_after_an_interruption(tmp_path):
    job = pretended(tmp_path, "--launches", "4", "--format", "csv")
    (tmp_path / "log").touch()
    running = start(job, env={"HANG_AT": 3})
    while (tmp_path / "log").read_text().count("\n") < 3 and running.poll() is None:
        time.sleep(0.02)
    assert "another study is running" in refused(job)
    running.send_signal(signal.SIGINT)
    stopped = finish(running)
    assert stopped.returncode == 130 and not saved(tmp_path)["complete"]
    succeed(f"report {tmp_path}/s -o {tmp_path}/again.html")
    assert "with 2 launches still to make" in (tmp_path / "again.html").read_text()
    resumed = succeed(job)
    assert "2 of 4 launches are done" in resumed.stderr
    for done, cell in ((stopped, "false"), (resumed, "true")):
        assert {row["complete"] for row in csv.DictReader(done.stdout.splitlines())} == {cell}
    assert len(launched(tmp_path)) == 5 and saved(tmp_path)["complete"]
    shutil.rmtree(tmp_path / "s/logs")
    error = refused(pretended(tmp_path, command=["latency", "grid:4"]))
    assert "the command has changed" in error and "(it was 'halo grid:4')" in error
    (tmp_path / "s/question.txt").unlink()
    assert "cannot tell what the launches" in refused(job)


def test_it_does_not_go_on_unawares_with_another_job(tmp_path):
    graph, parts, program = tmp_path / "g.txt", tmp_path / "parts.txt", tmp_path / "firn"
    for file in (graph, parts, program):
        file.write_text("0 1\n" * 10_000)
    program.chmod(0o755)

    def job(*options):
        command = ["halo", graph, f"--partition=file:{parts}"]
        return pretended(tmp_path, "--builds", tmp_path, "--launches", *options, command=command)

    succeed(job("2"), env={"UCX_TLS": "sm"})
    for variables, cause in (
        ({}, "UCX_TLS has changed"),
        ({"UCX_TLS": "tcp"}, "(it was 'sm')"),
        ({"UCX_TLS": "sm", "FI_PROVIDER": "tcp"}, "FI_PROVIDER has changed"),
    ):
        assert cause in refused(job("2", "--ranks", "4"), env=variables)
    for file, cause in ((graph, "g.txt has"), (parts, "parts.txt has"), (program, "the program")):
        text = file.read_text()
        file.write_text(text[:-2] + "2\n")
        os.utime(file, (0, 0))
        assert cause in refused(job("3"), env={"UCX_TLS": "sm"})
        file.write_text(text)
    assert len(launched(tmp_path)) == 2
    other = job("3")
    other[2] = "env " + other[2]
    done = succeed(other, env={"UCX_TLS": "sm", "PRETENDED_MPI": "another"})
    assert done.stderr.count("--launcher has changed") == 1
    assert "different conditions: run.mpi is" in saved(tmp_path)["conclusion"]


def test_a_launch_whose_input_changed_under_it_is_dropped(tmp_path):
    (tmp_path / "log").touch()  # each launch adds a line to it
    assert "log has changed" in refused(pretended(tmp_path, command=["halo", tmp_path / "log"]))
    assert len(launched(tmp_path)) == 1 and not list((tmp_path / "s/launches").iterdir())


def test_an_input_may_be_mended_until_a_launch_has_worked(tmp_path):
    (tmp_path / "10").write_text("0 1\n")
    job = pretended(
        tmp_path, "--launches", "1", "--vary", "CASE=fail,10", command=["halo", tmp_path / "{CASE}"]
    )
    for text in ("wrong", "mended"):
        (tmp_path / "fail").write_text(text)
        succeed(job)
    assert "Nothing was measured for CASE=fail on 2 ranks." in saved(tmp_path)["conclusion"]


@pytest.mark.parametrize("stream", [1, 2])
def test_a_closed_stream_spoils_no_file(tmp_path, stream):
    for launches in (1, 2):
        done = run(pretended(tmp_path, "--launches", launches), preexec_fn=lambda: os.close(stream))
        assert done.returncode == (stream == 1)
        assert [at["status"] for at in saved(tmp_path)["launches"]] == ["done"] * launches
    assert len(launched(tmp_path)) == 2 and not (tmp_path / "s/logs/lock").read_text()


def test_a_tie_for_want_of_launches_is_explained(tmp_path):
    done = succeed(pretended(tmp_path, "--launches", "1", "--vary", "CASE=10,400"))
    for text in (done.stdout, (tmp_path / "s/report.html").read_text()):
        assert "A single launch cannot show a difference" in text
    done = succeed(pretended(tmp_path, "--launches", "2", "--vary", "CASE=10,400"))
    assert "A single launch" not in done.stdout


def test_all_that_tie_for_first_place_are_counted(tmp_path):
    succeed(pretended(tmp_path, "--vary", "CASE=20,10,10.0,10.00"))
    assert " and 1 more, and CASE=20 takes" in saved(tmp_path)["conclusion"]


def test_the_users_text_stays_text(tmp_path):
    odd = f"$(touch {tmp_path}/hit) {{x}} {HOSTILE}"
    succeed(
        pretended(
            tmp_path,
            "--launches",
            "2",
            "--vary",
            f"V={odd},a\\,b",
            command=["halo", "{V};{ranks}${W}{}"],
        )
    )
    assert {at["words"][-1] for at in launched(tmp_path)} == {odd + ";2${W}{}", "a,b;2${W}{}"}
    assert (
        not (tmp_path / "hit").exists()
        and "$(touch" in in_browser(tmp_path / "s/report.html")["text"]
    )


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("-- halo G --engin x", "did you mean '--engine'?"),
        ("-- info G", "a command that measures"),
        ("-- halo G -o a.json", "no file to write"),
        ("--ranks 2,x -- halo G", "2,4,8"),
        ("--vary A -- halo G", "NAME=a,b"),
        ("--vary SIZE=8,16 -- halo g{SIZE}-{SIZ}.mtx", "the command has {SIZ},"),
        ("--launcher {build}/{MPI}{ranks} -- halo G", "--launcher has {MPI},"),
        ("--ranks 2,4 --launcher srun -- halo G", "{ranks}"),
    ],
)
def test_a_bad_study_launches_nothing(tmp_path, arguments, cause):
    assert cause in refused(f"study -o {tmp_path}/s {arguments}", status=2)
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    "model, whole",
    [
        ("rgg:n=50", "rgg:n=200"),
        ("gnm:n=50,m=70", "gnm:n=200,m=280"),
        ("rmat:scale=5", "rmat:scale=7"),
    ],
)
def test_a_generators_size_may_follow_the_ranks(model, whole):
    found, expected = (
        report(f"info {name} --ranks 4")["graph"] for name in (f"{model},per-rank", whole)
    )
    assert (found["vertices"], found["edges"]) == (expected["vertices"], expected["edges"])


def test_a_stated_effort_gets_no_further_rounds():
    rows = report(f"latency {KARATE} --engine isend,persistent --sizes 8 --rounds 50", 2)["results"]
    assert [row["rounds"] for row in rows] == [50, 50]
