"""`allreduce` and `matmul`."""

import shutil
import subprocess

import numpy as np
import pytest
from harness import FAULTY, refused, report, run, strict_json

METHODS = ["library", "reduce-bcast", "doubling"]


@pytest.mark.parametrize("ranks, op", [(1, "min"), (3, "max"), (6, "sum")])
def test_allreduce_covers_every_size_and_method(ranks, op):
    rows = report(f"allreduce --rounds 3 --count 5 --op {op}", ranks)["results"]
    assert [(row["ranks"], row["method"]) for row in rows] == [
        (p, m) for p in range(1, ranks + 1) for m in METHODS
    ]
    for row in rows:
        assert row["verified"] and (row["op"], row["size_bytes"], row["rounds"]) == (op, 40, 3)
        assert (
            0 < row["min_us"] <= row["mean_us"] * 1.000001
            and row["mean_us"] <= row["max_us"] * 1.000001
        )


def test_allreduce_notices_a_wrong_result():
    env = {"FAULT": "empty-always", "FAULT_RANK": 1, "FAULT_AT": 3}
    error = refused(
        "allreduce --rounds 4 --method doubling --op sum", 3, program=FAULTY, env=env, status=3
    )
    assert "doubling method on 2 ranks" in error


@pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")
def test_gnuplot_draws_the_script(tmp_path):
    rows = report(f"allreduce --rounds 2 --gnuplot {tmp_path}/a.gp", 2)["results"]
    assert f"2 {rows[-1]['mean_us']:.9g} " in (tmp_path / "a.gp").read_text()
    picture = subprocess.run(
        ["gnuplot", tmp_path / "a.gp"], capture_output=True, text=True, check=True
    )
    assert all(method in picture.stdout for method in METHODS)


def check_product(options, ranks, **more):
    result = report(f"matmul --rounds 2 --print {options}", ranks, **more)
    a, b, c = (np.array(result["matrices"][name]) for name in "abc")
    assert a.any() and (a @ b == c).all()
    return result["results"]


@pytest.mark.parametrize("size, ranks", [("1", 1), ("7x16x3", 3), ("2x5x4", 5)])
@pytest.mark.parametrize("library", ["", "--plain-loop"])
def test_matmul_on_the_cpu(size, ranks, library):
    (row,) = check_product(f"--device cpu --size {size} {library}", ranks)
    assert row["device"] == "cpu" and {
        "broadcast_us",
        "scatter_us",
        "multiply_us",
        "gather_us",
    } <= set(row)


def test_plain_loop_across_its_panels():
    assert report("matmul --device cpu --plain-loop --size 5x130x1030 --rounds 1 --threads 2")[
        "results"
    ][0]["verified"]


@pytest.mark.parametrize("program", [FAULTY, pytest.param("firn", marks=pytest.mark.gpu)])
def test_matmul_compares_pinned_and_pageable(program):
    rows = check_product("--size 2x9x16", 3, program=program, env={"FAKE_GPUS": 1})
    assert [(row["library"], row["host_memory"]) for row in rows] == [
        ("cublas", "pinned"),
        ("cublas", "pageable"),
    ]


def test_matmul_announces_its_fallback():
    done = run(
        "matmul --device cuda --size 8 --rounds 1 --format json", env={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert "falls back to the CPU" in done.stderr and strict_json(done.stdout)["fallback"]


def test_matmul_notices_a_wrong_product():
    env = {"FAULT": "spoil-gather", "FAULT_RANK": 1, "FAULT_AT": 3}
    assert "row 4 of the product" in refused(
        "matmul --device cpu --size 8 --rounds 2", 2, program=FAULTY, env=env, status=3
    )


@pytest.mark.parametrize(
    "options, status",
    [("--size 0", 2), ("--size 4x4", 2), ("--size 17 --print", 2), ("--size 16M", 1)],
)
def test_matmul_refusals(options, status):
    assert "size" in refused(f"matmul --device cpu {options}", 2, status=status)
