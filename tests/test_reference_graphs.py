"""Real downloads and awkward files from outside the project, against their published counts."""

import csv

import pytest
from harness import QUICK, bytes_per_size, measured, refused, report, succeed


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.mark.parametrize(
    "ranks", [2, 3, *(pytest.param(n, marks=pytest.mark.slow) for n in (4, 8))]
)
def test_counts(shared, ranks):
    rows = [row for row in table(shared / "graphs/expected.tsv") if int(row.pop("ranks")) == ranks]
    assert rows
    for row in rows:
        name = row.pop("file")
        result = report(f"info {shared}/graphs/{name} --components", ranks)
        found = {**result["graph"], **result["partition"]}
        assert {key: str(found[key]) for key in row} == row, name


def test_refusals(shared):
    causes = {
        "lp_afiro.mtx": "line 65: the matrix is not square (27 x 51)",
        "quirks/out.bipartite": "line 1: this KONECT graph is bipartite",
        "quirks/zero_index.mtx": "line 6: vertex 0 is outside 1..6",
    }
    for row in table(shared / "graphs/refused.tsv"):
        assert f"{row['file']}, {causes[row['file']]}" in refused(
            f"info {shared}/graphs/{row['file']}", 3
        )


def test_both_vite_widths_are_written_as_neve_has_them(shared, tmp_path):
    for name, bits in (("karate.bin", 64), ("karate32.bin", 32)):
        original = shared / "neve/golden" / name
        succeed(f"convert {original} {tmp_path}/copy.bin --bits {bits}", 3)
        assert (tmp_path / "copy.bin").read_bytes() == original.read_bytes()


@pytest.mark.parametrize("mode", ["latency", "bandwidth"])
def test_the_main_job(shared, mode):
    job = f"{mode} {shared}/graphs/wiki-Vote.txt --engine isend,nbx,neighbor --memory host,cuda,cuda-staged"
    result = report(
        f"{job} --sizes 8 --rounds 1 --check-rounds 1 --warmup 0",
        4,
        env={"CUDA_VISIBLE_DEVICES": ""},
    )
    expected = 8 * bytes_per_size(
        {"rank_pairs": 12, "cut_edges": 47400, "ghost_vertices": 8561}, mode
    )
    assert [(row["bytes"], row["verified"]) for row in measured(result)] == [(expected, True)] * 3
    assert len(result["results"]) == 9


@pytest.mark.parametrize(
    "name, ranks",
    [("rank_without_neighbours.txt", 4), ("diagonal_only.mtx", 2), ("three_vertices.graph", 4)],
)
def test_every_engine_finishes_on_a_degenerate_graph(shared, name, ranks):
    result = report(f"latency {shared}/graphs/quirks/{name} --engine all --sizes 8 {QUICK}", ranks)
    assert {row["bytes"] for row in measured(result)} == {8 * result["partition"]["rank_pairs"]}
