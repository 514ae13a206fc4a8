"""Patterns: deriving, writing, reading and replaying them."""

import gzip
import shutil
import subprocess

import pytest
import scipy.io
from harness import (
    FAULTY,
    KARATE,
    LESMIS,
    QUICK,
    as_graph,
    blocks,
    bytes_per_size,
    cut_figures,
    engines,
    loaded,
    measured,
    refused,
    report,
    run,
    strict_json,
    succeed,
    traffic,
)
from patterns import UNEVEN, read_pattern, totals, write_pattern


def make_pattern(folder, source, ranks, processes=1, options="", name="g.pattern"):
    succeed(f"pattern {source} --ranks {ranks} -o {folder / name} {options}", processes)
    return folder / name


@pytest.mark.parametrize(
    "ranks, processes, threads", [(1, 2, 1), (7, 1, 3), (7, 3, 2), (64, 4, 1), (2000, 3, 2)]
)
def test_flows_match_the_oracle(tmp_path, ranks, processes, threads):
    graph = as_graph(*loaded("rmat:scale=9", tmp_path))
    owner = blocks(len(graph), ranks)
    edges, vertices = traffic(graph, owner)
    found = read_pattern(
        make_pattern(tmp_path, "rmat:scale=9", ranks, processes, f"--threads {threads}")
    )
    assert found["flows"] == [(*pair, edges[pair], vertices[pair]) for pair in sorted(edges)]
    assert [load[0] for load in found["loads"]] == [owner.count(rank) for rank in range(ranks)]
    for source in (f"rmat:scale=9 --ranks {ranks}", tmp_path / "g.pattern"):
        described = report(f"info {source}", processes)
        assert cut_figures(graph, owner).items() <= described["partition"].items()
        assert described["graph"]["edges"] == graph.number_of_edges()


@pytest.mark.parametrize("partition", ["block", "edges", "metis", "random"])
def test_a_pattern_equals_the_real_run(tmp_path, partition):
    path = make_pattern(tmp_path, LESMIS, 5, 2, f"--partition {partition}")
    real, modelled = report(f"info {LESMIS} --partition {partition}", 5), report(f"info {path}")
    for key in ("partition", "per_rank"):
        assert real[key] == modelled[key]
    assert real["process_graph"]["cells"] == modelled["process_graph"]["cells"]
    for mode in ("latency", "bandwidth", "halo"):
        (row,) = report(f"{mode} {path} --sizes 12 {QUICK}", 5)["results"]
        assert row["verified"] and row["bytes"] == 12 * bytes_per_size(real["partition"], mode)
    assert (
        report(f"replay {path} {QUICK}", 5)["results"][0]["bytes"]
        == 8 * real["partition"]["ghost_vertices"]
    )


def test_a_million_ranks(tmp_path):
    path = make_pattern(tmp_path, "grid:1024x1024", "1M", 2)
    assert f"\nflows {4 * 1024 * 1023}\n" in path.read_text()
    assert "1,048,576" in refused("info grid:4 --ranks 1048577", status=2)


def test_replay_through_every_engine_and_memory(tmp_path):
    path = write_pattern(tmp_path / "a.pattern", 3, UNEVEN)
    result = report(
        f"replay {path} --engine all --memory host,cuda-staged {QUICK} --ranks-per-node 2",
        3,
        program=FAULTY,
        env={"FAKE_GPUS": 1},
    )
    rows = measured(result)
    assert sum(row["memory"] == "host" for row in rows) >= len(engines()) - 6
    for row in rows:
        assert row["bytes"] == totals(UNEVEN)[1] and row["verified"] == (row["engine"] != "null")
        assert row["off_node_bytes"] == 300 + 2700 + 1_200_000
    assert rows[0]["messages"] == totals(UNEVEN)[0] and len(result["ranking"]) > 10


def test_replay_sends_the_recorded_sizes_and_checks_them(tmp_path):
    path = write_pattern(tmp_path / "a.pattern", 3, UNEVEN)
    env = {"FAULT": "flip", "FAULT_RANK": 0, "FAULT_AT": 5}
    assert "byte 35000 of message 4" in refused(
        f"replay {path} {QUICK}", 3, program=FAULTY, env=env, status=3
    )


def test_a_long_recording_is_sampled_aloud(tmp_path):
    path = write_pattern(tmp_path / "a.pattern", 2, [(0, 1, 3 * 10**9, 10), (0, 1, 10**9, 1000)])
    done = succeed(f"replay {path} {QUICK} --max-buffers 1M --format json", 2)
    (row,) = strict_json(done.stdout)["results"]
    assert "0.0001% of each pair" in done.stderr
    assert (row["messages"], row["bytes"]) == (4000, 3000 * 10 + 1000 * 1000)


def test_a_sample_is_announced_only_if_it_fits(tmp_path):
    path = tmp_path / "a.pattern"
    for size, cause in (5 * 10**9, "a message of 4.66 GiB"), (2 << 20, "even one recorded message"):
        done = run(f"replay {write_pattern(path, 2, [(0, 1, 1, size)])} --max-buffers 1M", 2)
        assert done.returncode == 1 and cause in done.stderr and "replayed" not in done.stderr
    # The one large message cannot shrink, so the small ones must shrink further.
    write_pattern(path, 2, [(0, 1, 1, 900_000), (1, 0, 1000, 1000)])
    (row,) = report(f"replay {path} {QUICK} --max-buffers 1M", 2)["results"]
    assert 950_000 < row["bytes"] <= 1 << 20


def test_modes_take_a_recording(tmp_path):
    path = write_pattern(tmp_path / "a.pattern", 3, UNEVEN)
    for mode, units in (
        ("latency", 4),
        ("bandwidth", totals(UNEVEN)[0]),
        ("halo", totals(UNEVEN)[0]),
    ):
        assert report(f"{mode} {path} --sizes 3 {QUICK}", 3)["results"][0]["bytes"] == 3 * units


def test_wrong_uses(tmp_path):
    path = make_pattern(tmp_path, KARATE, 3)
    assert "3 ranks, and this run has 2" in refused(f"latency {path}", 2)
    assert "not of --ranks 4" in refused(f"info {path} --ranks 4")
    assert "needs a graph" in refused(f"kernel {path}")
    assert "needs a graph" in refused(f"halo {path} --work spmv", 3)
    assert "-o FILE.pattern" in refused(f"pattern {KARATE}", status=2)
    assert "input file" in refused(f"pattern {path} -o {path}")
    assert "simulator" in refused(f"latency {KARATE} --payload none", status=2)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("pattern 1", "pattern 3", "version 3"),
        ("end\n", "", "ends early"),
        ("flows 7", "flows 6", "a row more"),
        ("flows 7", "flows 99999999999", "ends early"),
        ("2 0 1", "3 0 1", "line 11"),
        ("2 0 1", "2 2 1", "different ranks"),
        ("1 0 4 64", "1 0 4", "expected 4"),
        ("4 64", "4 -64", "line 8"),
        ("4 64", f"{2**62} 64", "2^61"),
        ("ranks 3", "ranks 2000000", "1,048,576"),
        ("kind application\n", "", "after 'kind'"),
    ],
)
def test_damaged_patterns(tmp_path, old, new, cause):
    path = write_pattern(tmp_path / "a.pattern", 3, UNEVEN)
    path.write_text(path.read_text().replace(old, new))
    assert cause in refused(f"info {path}", 2)


@pytest.mark.parametrize(
    "flows, cause",
    [
        (["0 1 20 7"], "20 cut edges to rank 1, which has 0 back"),
        (["0 1 20 7", "1 0 19 9"], "20 cut edges to rank 1, which has 19 back"),
        (["0 1 10 3", "1 0 20 9", "0 1 10 3"], "from rank 0 to rank 1 is repeated"),
    ],
)
def test_a_graphs_flows_run_both_ways_and_once(tmp_path, flows, cause):
    head = f"firn-pattern 1\nkind graph\nranks 2\nloads 2\n17 80\n17 76\nflows {len(flows)}"
    (tmp_path / "a.pattern").write_text("\n".join([head, *flows, "end"]))
    assert cause in refused(f"info {tmp_path}/a.pattern")


@pytest.mark.parametrize(
    "save",
    [
        lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda t: t.encode("utf-16"),
        lambda t: gzip.compress(t.encode()),
        lambda t: t.replace(" ", "\t").rstrip().encode(),
    ],
)
def test_patterns_however_saved(tmp_path, save):
    path = write_pattern(tmp_path / "a.pattern", 3, UNEVEN)
    (tmp_path / "renamed.txt").write_bytes(save(path.read_text()))
    succeed(f"pattern {tmp_path}/renamed.txt -o {tmp_path}/b.pattern")
    assert read_pattern(tmp_path / "b.pattern")["flows"] == UNEVEN


MATRICES = {
    "square.csv": "5,10,0,0\n20,0,0,0\n0,0,0,0\n0,3e3,0,0\n",
    "blanks.csv": ",10,,\n20,,,\n0,,,\n,3000,,\n",
    "pandas.csv": ",0,1,2,3\n0,0,10,0,0\n1,20,0,0,0\n2,0,0,0,0\n3,0,3000.0,0,0\n",
    "labels.csv": "Bytes sent\n;r0;r1;r2;r3\nr0;0;10,0;0;0\nr1;20;0;0;0\nr2;0;0;0;0\nr3;0;3000;0;0\n",
    "list.csv": "source,target,bytes\n3,1,3000\n0,1,10\n1,0,20\n",
    "turned.csv": "id,total bytes,dest,src,note\n7,3000,1,3,a\n8,10,1,0,b\n9,20,0,1,c\n",
    "narrow.csv": "0,10,0,\n20,0,0,\n0,0,0,\n0,3000,0,\n",
    "general.mtx": "%%MatrixMarket matrix coordinate integer general\n4 4 3\n4 2 3000\n1 2 10\n2 1 20\n",
}


@pytest.mark.parametrize("name", MATRICES)
def test_traffic_matrices(tmp_path, name):
    (tmp_path / name).write_text(MATRICES[name])
    succeed(f"pattern {tmp_path / name} --input-format traffic -o {tmp_path}/a.pattern", 2)
    found = read_pattern(tmp_path / "a.pattern")
    assert (found["ranks"], found["flows"]) == (
        "4",
        [(0, 1, 1, 10), (1, 0, 1, 20), (3, 1, 1, 3000)],
    )


def test_replay_takes_a_symmetric_matrix(tmp_path):
    (tmp_path / "m.mtx").write_text(
        "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 500\n"
    )
    assert report(f"replay {tmp_path}/m.mtx {QUICK}", 2)["results"][0]["bytes"] == 1000


@pytest.mark.parametrize(
    "text, cause",
    [
        ("0,1\n-2,0\n", "line 2"),
        ("0,1.5\n2,0\n", "whole number"),
        ("0,1,2,3\n1,0,2\n1,1,0,1\n1,1,1,0\n", "needs 4 entries"),
    ],
)
def test_bad_matrices(tmp_path, text, cause):
    (tmp_path / "m.csv").write_text(text)
    assert cause in refused(f"replay {tmp_path}/m.csv", 2)


def test_process_graph_for_other_tools(tmp_path):
    graph = as_graph(*loaded(KARATE, tmp_path))
    _, vertices = traffic(graph, blocks(34, 6))
    matrix = scipy.io.mmread(make_pattern(tmp_path, KARATE, 6, 2, name="p.mtx")).todok()
    assert dict(matrix.items()) == {pair: 8 * count for pair, count in vertices.items()}
    both_ways = {(u, v): 8 * (vertices[u, v] + vertices[v, u]) for u, v in vertices if u < v}
    assert loaded(make_pattern(tmp_path, KARATE, 6, name="p.graph"), tmp_path) == (6, both_ways)
    drawing = make_pattern(tmp_path, KARATE, 6, name="p.dot")
    assert all(
        f"{u} -- {v} [bytes={size}," in drawing.read_text() for (u, v), size in both_ways.items()
    )
    if shutil.which("dot"):
        subprocess.run(["dot", "-Tsvg", "-O", drawing], check=True)
    assert run(f"pattern {KARATE} -o {tmp_path}/p.png").returncode == 2
