"""Generators and partitions, against NetworkX and SciPy."""

import math
import random
import shutil
import subprocess
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from harness import (
    LESMIS,
    as_graph,
    blocks,
    cut_figures,
    loaded,
    read_matrix,
    refused,
    report,
    succeed,
    traffic,
    version,
    write_graph,
)
from scipy.spatial import cKDTree


@pytest.mark.parametrize(
    "model",
    [
        "rgg:n=3000,extra=5",
        "rgg:n=2000,dim=3,weights=random",
        "rmat:scale=11,weights=1:255",
        "gnm:n=500,m=4000",
    ],
)
def test_a_seed_gives_one_graph(tmp_path, model):
    graph = loaded(model, tmp_path)
    assert loaded(model, tmp_path, 3, "--threads 2") == loaded(model, tmp_path, 8) == graph
    assert loaded(model, tmp_path, options="--seed 2") != graph


def mix(x):
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def draw(key, index):
    return mix((key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_rgg_joins_exactly_the_pairs_within_neves_radius(tmp_path, dimensions):
    """The same points, searched by a k-d tree."""
    n = 4000

    def unit(stream, index):
        return ((draw(draw(mix(1), stream), index) >> 11) + 1) / 2**53

    sums = np.cumsum([int(-math.log(unit(0, i)) * 2**22) for i in range(n + 1)])
    points = [
        [sums[i] / (sums[n] + 1)] + [1 - unit(1, 2 * i + axis) for axis in range(dimensions - 1)]
        for i in range(n)
    ]
    radius = (math.sqrt(math.log(n) / (3.14159 * n)) + math.sqrt(2.0736 / n)) / 2
    radius = radius if dimensions == 2 else (0.75 * radius**2) ** (1 / 3)
    assert set(loaded(f"rgg:n={n},dim={dimensions}", tmp_path, 3)[1]) == cKDTree(
        points
    ).query_pairs(radius)


def test_rgg_gives_strips_until_extra_edges_are_added():
    plain, extra = (report(f"info rgg:n=64K{more}", 4) for more in ("", ",extra=2"))
    assert (plain["partition"]["rank_pairs"], extra["partition"]["rank_pairs"]) == (6, 12)
    assert extra["graph"]["edges"] / plain["graph"]["edges"] == pytest.approx(1.02, abs=1e-4)


def test_rmat_has_graph500s_degrees(tmp_path):
    quadrants = np.random.default_rng(1).choice(4, (16 << 13, 13), p=[0.57, 0.19, 0.19, 0.05])
    sources, targets = ((quadrants >> shift & 1) @ (1 << np.arange(13)) for shift in (1, 0))
    theirs = {
        (min(pair), max(pair)) for pair in zip(sources, targets, strict=True) if pair[0] != pair[1]
    }
    ours = loaded("rmat:scale=13", tmp_path, 2)[1]
    degrees = [Counter(v for pair in edges for v in pair) for edges in (ours, theirs)]
    assert len(ours) == pytest.approx(len(theirs), rel=0.01)
    assert len(degrees[0]) == pytest.approx(len(degrees[1]), rel=0.02)
    assert max(degrees[0].values()) == pytest.approx(max(degrees[1].values()), rel=0.06)
    assert sum(d for v, d in degrees[0].items() if v < 4096) / (2 * len(ours)) == pytest.approx(
        0.5, abs=0.06
    )


def test_gnm_is_exact_and_uniform(tmp_path):
    assert set(loaded("gnm:n=10,m=45", tmp_path, 2)[1]) == set(nx.complete_graph(10).edges)
    graph = as_graph(*loaded("gnm:n=4K,m=40K", tmp_path, 2))
    assert graph.number_of_edges() == 40 * 1024
    assert np.var([degree for _, degree in graph.degree]) == pytest.approx(20, rel=0.1)


@pytest.mark.parametrize(
    "sides, wrap", [((5, 4), False), ((3, 4, 5), False), ((3, 4, 5), True), ((2, 1, 4), True)]
)
def test_grids(tmp_path, sides, wrap):
    expected = nx.convert_node_labels_to_integers(
        nx.grid_graph(sides[::-1], periodic=wrap), ordering="sorted"
    )
    edges = loaded("grid:" + "x".join(map(str, sides)) + ",wrap" * wrap, tmp_path, 3)[1]
    assert set(edges) == {(min(e), max(e)) for e in expected.edges if e[0] != e[1]}


@pytest.mark.parametrize("ranks", [1, 2, 5, 7])
def test_info_agrees_with_networkx(tmp_path, ranks):
    graph = nx.gnm_random_graph(300, 260, seed=ranks)
    result = report(
        f"info {write_graph(tmp_path / 'g.mtx', graph)} --components --threads 2", ranks
    )
    owner = blocks(300, ranks)
    edges, vertices = traffic(graph, owner)
    assert cut_figures(graph, owner).items() <= result["partition"].items()
    assert result["graph"]["components"] == nx.number_connected_components(graph)
    assert result["per_rank"] == [
        {
            "rank": r,
            "vertices": owner.count(r),
            "arcs": sum(d for v, d in graph.degree if owner[v] == r),
            "cut_edges": sum(c for (s, _), c in edges.items() if s == r),
            "ghost_vertices": sum(c for (_, t), c in vertices.items() if t == r),
            "neighbors": sum(s == r for s, _ in edges),
        }
        for r in range(ranks)
    ]


def test_each_partition_does_its_job(tmp_path):
    if "metis" not in version():
        pytest.skip("built without METIS")
    lopsided = write_graph(tmp_path / "g.mtx", nx.barabasi_albert_graph(2000, 4, seed=1))
    block, edges = (
        report(f"info {lopsided} --partition {method}", 4)["partition"]
        for method in ("block", "edges")
    )
    assert block["arc_imbalance"] > 1.5 and edges["arc_imbalance"] < 1.01
    shuffled, metis = (
        report(f"info grid:40x40 --partition {method}", 4)["partition"]
        for method in ("random", "metis")
    )
    assert shuffled["vertex_imbalance"] == 1 and shuffled["cut_edges"] == pytest.approx(
        0.75 * 3120, rel=0.05
    )
    assert metis["vertex_imbalance"] < 1.04 and metis["cut_edges"] < 110
    assert report("info grid:3 --partition metis", 4)["graph"]["edges"] == 2


def test_a_partition_file_renumbers_part_by_part(tmp_path):
    vertices, edges = read_matrix(LESMIS)
    owner = random.Random(1).choices([0, 1, 3], k=vertices)
    (tmp_path / "parts").write_text("".join(f"{part}\r\n" for part in owner))
    option = f"--partition file:{tmp_path}/parts"
    assert (
        cut_figures(as_graph(vertices, edges), owner).items()
        <= report(f"info {LESMIS} {option}", 4)["partition"].items()
    )
    number = {v: i for i, v in enumerate(sorted(range(vertices), key=owner.__getitem__))}
    assert loaded(LESMIS, tmp_path, 4, option)[1] == {
        tuple(sorted((number[u], number[v]))): w for (u, v), w in edges.items()
    }
    assert f"line {owner.index(3) + 1}: part 3 is outside 0..2" in refused(
        f"info {LESMIS} {option}", 3
    )
    assert "77 part numbers, but the graph has 16" in refused(f"info grid:4x4 {option}", 4)


@pytest.mark.skipif(not shutil.which("gpmetis"), reason="needs gpmetis")
def test_gpmetis_reads_our_file_and_we_read_its_parts(tmp_path):
    succeed(f"convert rgg:n=3000 {tmp_path}/g.graph", 2)
    said = subprocess.run(
        ["gpmetis", tmp_path / "g.graph", "3"], capture_output=True, text=True, check=True
    ).stdout
    cut = report(f"info rgg:n=3000 --partition file:{tmp_path}/g.graph.part.3", 3)["partition"][
        "cut_edges"
    ]
    assert f"Edgecut: {cut}," in said
