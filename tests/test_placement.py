"""`map`, and the placements that the modes take."""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys

import networkx as nx
import pytest
from harness import KARATE, QUICK, is_mpich, refused, report, strict_json, succeed, write_graph
from patterns import write_pattern


def shuffled_grid(path, sides):
    graph = nx.convert_node_labels_to_integers(nx.grid_graph(sides))
    numbers = random.Random(7).sample(range(len(graph)), len(graph))
    graph = nx.relabel_nodes(graph, dict(enumerate(numbers)))
    return graph, write_graph(path, graph)


def off_node_bytes(graph, order, per_node):
    node = {rank: place // per_node for place, rank in enumerate(order)}
    return 16 * sum(node[u] != node[v] for u, v in graph.edges)


@pytest.mark.parametrize(
    "sides, per_node, best_cut",
    [([8, 8, 8], 64, 192), ([12, 12], 16, 48), ([16, 16], 16, 96), ([5, 7], 4, 29)],
)
def test_map_finds_the_blocks(tmp_path, sides, per_node, best_cut):
    graph, path = shuffled_grid(tmp_path / "g.mtx", sides)
    found = report(f"map {path} --ranks {len(graph)} --ranks-per-node {per_node}", 2)["placement"]
    assert sorted(found["order"]) == list(range(len(graph)))
    assert found["off_node_bytes_before"] == off_node_bytes(graph, range(len(graph)), per_node)
    assert (
        found["off_node_bytes_after"]
        == off_node_bytes(graph, found["order"], per_node)
        <= 1.15 * 16 * best_cut
    )


@pytest.mark.parametrize(
    "source, per_node", [("grid:40", 8), ("gnm:n=40,m=0", 3), ("grid:40", 1), ("grid:40", 99)]
)
def test_map_keeps_an_order_that_it_cannot_beat(source, per_node):
    found = report(f"map {source} --ranks 40 --ranks-per-node {per_node}")["placement"]
    assert (
        found["order"] == list(range(40))
        and found["off_node_bytes_after"] == found["off_node_bytes_before"]
    )


def test_the_gain_is_measured(tmp_path):
    path = write_pattern(
        tmp_path / "a.pattern",
        6,
        [(0, 4, 2, 500), (4, 0, 1, 7), (1, 5, 1, 900), (3, 2, 1, 800), (5, 2, 1, 3)],
    )
    found = report(f"map {path} --ranks-per-node 2 --write {tmp_path}/out/placed --hosts a,b,c")[
        "placement"
    ]
    assert (found["off_node_bytes_before"], found["off_node_bytes_after"]) == (1910, 3)
    files = {
        file.name: file.read_text().splitlines() for file in (tmp_path / "out/placed").iterdir()
    }
    place = [found["order"].index(rank) for rank in range(6)]
    assert [int(rank) for line in files["MPICH_RANK_ORDER"] for rank in line.split(",")] == found[
        "order"
    ]
    assert files["slurm.hosts"] == ["abc"[p // 2] for p in place]
    assert files["openmpi.rankfile"] == [
        f"rank {rank}={'abc'[p // 2]} slot=S*" for rank, p in enumerate(place)
    ]
    assert files["sst.nodes"] == ["6", *(str(p // 2) for p in place)]
    placed = f"--placement {tmp_path}/out/placed/MPICH_RANK_ORDER"
    for option, expected in (("", 1910), (placed, 3)):
        rows = report(
            f"replay {path} --ranks-per-node 2 --engine isend,shared,node-aware {QUICK} {option}", 6
        )["results"]
        assert [(row["off_node_bytes"], row["verified"]) for row in rows] == [(expected, True)] * 3
    assert report(f"map {path} --ranks-per-node 2 {placed}")["placement"] == found


@pytest.mark.skipif(not is_mpich(), reason="only MPICH can mock nodes")
@pytest.mark.parametrize("nodes, uneven", [(2, False), (3, False), (4, True)])
def test_an_order_follows_the_real_nodes(tmp_path, nodes, uneven):
    """Five ranks are dealt round robin, to nodes of 3+2, 2+2+1 or 2+1+1+1."""
    order = [4, 1, 0, 3, 2]
    (tmp_path / "order").write_text(",".join(map(str, order)))
    done = succeed(
        f"latency grid:40 --sizes 8 {QUICK} --placement {tmp_path}/order --format json",
        5,
        env={"MPIR_CVAR_NUM_CLIQUES": nodes},
    )
    node_of = [rank["node"] for rank in strict_json(done.stdout)["per_rank"]]
    runs = [len(list(ranks)) for _, ranks in itertools.groupby(order, node_of.__getitem__)]
    assert runs == [len(range(node, 5, nodes)) for node in range(nodes)]
    assert ("unequal numbers of ranks" in done.stderr) == uneven


@pytest.mark.skipif(not shutil.which("mpiexec.openmpi"), reason="Open MPI is not installed")
def test_the_rankfile_binds_nothing(tmp_path):
    command = f"map {KARATE} --ranks 2 --ranks-per-node 2 --write {tmp_path}"
    assert "outside one, --hosts is needed" in succeed(command).stdout
    assert "--hosts" not in succeed(f"{command} --hosts localhost").stdout
    show = [sys.executable, "-c", "import os; print(sorted(os.sched_getaffinity(0)), flush=True)"]
    launcher = ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
    shown = subprocess.check_output(
        [*launcher, "--rankfile", tmp_path / "openmpi.rankfile", *show], text=True, timeout=60
    )
    allowed = [set(json.loads(cores)) for cores in re.findall(r"\[.*?\]", shown)]
    assert len(allowed) == 2 and all(cores >= os.sched_getaffinity(0) for cores in allowed)


def test_a_placement_moves_a_graph_too(tmp_path):
    (tmp_path / "order").write_text("# a comment\r\n3,0\r\n2-1\r\n")
    options = f"--ranks-per-node 2 --sizes 8 {QUICK} --placement {tmp_path}/order"
    result = report(f"halo grid:40 {options}", 4)
    assert result["results"][0]["off_node_bytes"] == 4 * 8
    assert [rank["node"] for rank in result["per_rank"]] == [0, 1, 1, 0]
    assert (
        report(f"latency grid:40 {options} --neighborhood 3", 4)["results"][0]["off_node_bytes"]
        == 16
    )


@pytest.mark.parametrize(
    "text, cause",
    [
        ("0,1,1", "listed twice"),
        ("0,1", "places 2 ranks"),
        ("0,1,3", "rank 3 is not"),
        ("0,x,1", "'x'"),
    ],
)
def test_bad_placements(tmp_path, text, cause):
    (tmp_path / "order").write_text(text)
    assert cause in refused(f"latency {KARATE} --placement {tmp_path}/order", 3)


def test_map_refusals(tmp_path):
    assert "--ranks-per-node" in refused(f"map {KARATE} --ranks 8", status=2)
    command = f"map {KARATE} --ranks 8 --ranks-per-node 4 --write {tmp_path} --hosts"
    assert "needs 2" in refused(f"{command} one")
    for bad in ["nid[2-1]", "nid[1-2", "a$b,c", "n[]"]:
        assert "no host name" in refused(f"{command} {bad}")
    (tmp_path / "nodes").write_text("n1\nn1\nn2\nn2\n")
    succeed(f"{command} {tmp_path}/nodes")
    assert set((tmp_path / "slurm.hosts").read_text().split()) == {"n1", "n2"}


@pytest.mark.slow
def test_map_lays_a_grid_on_a_torus(tmp_path):
    graph, path = shuffled_grid(tmp_path / "g.mtx", [3, 4, 5])
    job = f"{path} --ranks 60 --network torus:5x4x3,nics=6,overhead=0 --sizes 64K"
    found = report(f"map {job} --write {tmp_path}")["placement"]
    at = {rank: (i % 5, i // 5 % 4, i // 20) for i, rank in enumerate(found["order"])}
    hops = [
        sum(
            min(abs(a - b), n - abs(a - b)) for a, b, n in zip(at[u], at[v], (5, 4, 3), strict=True)
        )
        for u, v in graph.edges
    ]
    assert len(at) == 60 and max(hops) == 1
    assert found["predicted_us_after"] == pytest.approx(65536 / 12.5e3 + 0.3, rel=2e-3)
    for option, key in ("", "before"), (f"--placement {tmp_path}/MPICH_RANK_ORDER", "after"):
        row = report(f"predict {job} {option}")["results"][0]
        assert row["median_us"] == found[f"predicted_us_{key}"]


def test_map_fills_a_trees_leaves_and_pods(tmp_path):
    """Ranks talk heavily in fours, and less in eights. The last node is short."""
    number = random.Random(3).sample(range(31), 31)
    flows = [
        (number[u], number[v], 1, 9000 if u // 4 == v // 4 else 1000)
        for u, v in itertools.permutations(range(31), 2)
        if u // 8 == v // 8
    ]
    path = write_pattern(tmp_path / "a.pattern", 31, sorted(flows))
    network = "fat-tree:radix=4,local-bandwidth=1GB/s,global-bandwidth=10MB/s"
    command = f"map {path} --ranks-per-node 2 --network {network}"
    order = report(command)["placement"]["order"]
    assert sorted(order) == list(range(31)) and report(command)["placement"]["order"] == order
    for size in 4, 8:
        for first in range(0, 31, size):
            assert len({number.index(rank) // size for rank in order[first : first + size]}) == 1


def test_map_spreads_what_would_crowd_one_link(tmp_path):
    """No order has fewer bytes between nodes than another, and the default crowds two groups."""
    flows = [(u, v, 1, 10_000) for u in range(8) for v in range(8) if u != v]
    path = write_pattern(tmp_path / "a.pattern", 20, flows)
    result = report(f"map {path} --network dragonfly:groups=5,routers=4,nodes=1,global=1")
    assert [row["bottleneck_kind"] for row in result["results"]] == ["global-link", "node-link"]
    assert (
        result["placement"]["predicted_us_after"] < result["placement"]["predicted_us_before"] / 1.5
    )


def test_map_finds_the_least_cut(tmp_path):
    """Every way to put 12 ranks on 3 nodes is tried."""
    draw = random.Random(5)
    weights = {pair: draw.randrange(1, 1000) for pair in itertools.combinations(range(12), 2)}
    path = write_pattern(tmp_path / "a.pattern", 12, [(*pair, 1, w) for pair, w in weights.items()])
    inside = {
        frozenset(node): sum(weights[pair] for pair in itertools.combinations(node, 2))
        for node in itertools.combinations(range(12), 4)
    }
    most = max(
        inside[a] + inside[b] + inside[frozenset(range(12)) - a - b]
        for a, b in itertools.combinations(inside, 2)
        if not a & b
    )
    found = report(f"map {path} --ranks-per-node 4")["placement"]
    assert found["off_node_bytes_after"] == sum(weights.values()) - most


def test_map_refuses_a_network_that_is_too_small():
    assert "needs 9 nodes" in refused(f"map {KARATE} --ranks 9 --network torus:2x2x2", status=2)
