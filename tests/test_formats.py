"""Seeded property tests: a random graph, in each format and spelling, reads back the same."""

import gzip
import random
import shutil
import struct
import subprocess

import networkx as nx
import numpy as np
import pytest
import scipy.io
from harness import LESMIS, loaded, read_matrix, report, succeed, version


def random_graph(seed, vertices, count):
    """Every vertex has an edge. Weights are multiples of 1/4, which any format holds exactly."""
    chance = random.Random(seed)
    pairs = [(v, (v + 1) % vertices) for v in range(vertices)] + [
        chance.sample(range(vertices), 2) for _ in range(count)
    ]
    return vertices, {(min(p), max(p)): chance.randrange(1, 400) / 4 for p in pairs}


def messy_arcs(edges, seed):
    """Shuffled and flipped, with loops and with heavier repeats."""
    chance = random.Random(seed)
    arcs = [(u, v, w) if chance.random() < 0.5 else (v, u, w) for (u, v), w in edges.items()]
    arcs += [(v, u, w + 1) for u, v, w in arcs[::3]] + [(u, u, 0.25) for u, _, _ in arcs[::9]]
    chance.shuffle(arcs)
    return arcs


def rows(template, heading="", base=0, ids=lambda v: v):
    def write(vertices, edges):
        arcs = messy_arcs(edges, vertices)
        lines = [
            template.format(
                u=ids(u) + base, v=ids(v) + base, w=w, comma=f"{w:.2f}".replace(".", ","), i=i
            )
            for i, (u, v, w) in enumerate(arcs)
        ]
        return heading.format(n=vertices, m=len(arcs)) + "\n".join(lines) + "\n"

    return write


def metis(code, leading, weighted):
    def write(vertices, edges):
        lists = [[7] * leading for _ in range(vertices)]
        for (u, v), w in edges.items():
            lists[u] += [v + 1, w][: 1 + weighted]
            lists[v] += [u + 1, w][: 1 + weighted]
        lines = [" ".join(map(str, numbers)) for numbers in lists]
        return (
            "\n".join(
                [
                    "% a graph",
                    f"{vertices} {len(edges)} {code}",
                    *lines[:3],
                    "% a remark",
                    *lines[3:],
                ]
            )
            + "\n"
        )

    return write


BANNER = "%%MatrixMarket matrix coordinate "
# name: (writer, whether it keeps the weights)
SPELLINGS = {
    "plain.txt": (rows("{u} {v}"), False),
    "snap.txt": (
        rows("{u}\t{v}", "# Nodes: {n} Edges: {m}\n# From\tTo\n", ids=lambda v: 3 * v + 5),
        False,
    ),
    "sparse-ids.txt": (rows("{u} {v} {w}", ids=lambda v: v * v * 2**30 + v), True),
    "out.konect": (rows("{u} {v} {w} 1167609600", "% asym positive\n% {m} {n} {n}\n", 1), True),
    "padded.txt": (
        rows("  {u}   {v} \t{w}  # edge {i}\n", "My graph of roads\n\nfrom to weight\n"),
        True,
    ),
    "savetxt.txt": (rows("{u:.18e} {v:.18e} {w:.18e}"), True),
    "networkx.edgelist": (rows("{u} {v} {{'weight': {w}}}"), True),
    "plain.csv": (rows("{u},{v},{w}", "id1,id2,weight\n"), True),
    "pandas.csv": (rows("{i},{u}.0,{v}.0,{w}", ",a,b,c\n"), True),
    "gephi.csv": (
        rows('{u},{v},Undirected,{i},"a, ""b""",{w}', "Source,Target,Type,Id,Label,Weight\n"),
        True,
    ),
    "reordered.csv": (rows("road {i}, {w}, {v}, {u}", "name, weight, target, source\n"), True),
    "quoted.csv": (
        rows('"{u}","{v}","{comma}"', '"Edges, 2024",,\n,,\n"source","target","weight"\n'),
        True,
    ),
    "german.csv": (rows("{u},0;{v};{comma};", "sep=;\nQuelle;Ziel;Gewicht;\n"), True),
    "times.tsv": (rows("{u}\t{v}\t{i}", "source\ttarget\ttimestamp\n"), False),
    "commas.tsv": (rows("{u}\t{v}\t{comma}"), True),
    "real.mtx": (rows("{u} {v} {w}", BANNER + "real general\n%\n\n{n} {n} {m}\n", 1), True),
    "complex.mtx": (rows("{u} {v} 0 -{w}", BANNER + "complex hermitian\n{n} {n} {m}\n", 1), True),
    "misnamed-mtx.txt": (
        rows("{u}\t{v}", "%MatrixMarket MATRIX Coordinate Pattern Symmetric\n{n} {n} {m}\n", 1),
        False,
    ),
    "roads.gr": (rows("a {u} {v} {w}\nc note", "c roads\np sp {n} {m}\n", 1), True),
    "colouring": (rows("e {u} {v}", "p edge {n} {m}\n", 1), False),
    "plain.graph": (metis("", 0, False), False),
    "misnamed-metis.txt": (metis("1", 0, True), True),
    "sizes.graph": (metis("100", 1, False), False),
    "all.graph": (metis("111 3", 4, True), True),
}


def in_pieces(compress):
    return lambda data: b"".join(
        compress(data[i : i + len(data) // 3 + 1]) for i in range(0, len(data), len(data) // 3 + 1)
    )


def zstd(data):
    if "zstd" not in version() or not shutil.which("zstd"):
        pytest.skip("needs libzstd and the zstd command")
    return subprocess.run(["zstd", "-qc"], input=data, capture_output=True, check=True).stdout


SAVINGS = {
    "as is": str.encode,
    "crlf, mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "unmarked utf-16": lambda text: text.encode("utf-16-be"),
    "gzip members": lambda text: in_pieces(gzip.compress)(text.encode()),
    "zstd frames of utf-32": lambda text: in_pieces(zstd)(text.encode("utf-32")),
}


def check(tmp_path, name, saving, graph, ranks, threads):
    write, weighted = SPELLINGS[name]
    (tmp_path / name).write_bytes(SAVINGS[saving](write(*graph)))
    expected = graph if weighted else (graph[0], dict.fromkeys(graph[1], 1.0))
    assert loaded(tmp_path / name, tmp_path, ranks, f"--threads {threads}") == expected, (
        saving,
        ranks,
    )


@pytest.mark.parametrize("seed, name", list(enumerate(SPELLINGS)))
def test_spellings(tmp_path, seed, name):
    for step in range(3):
        saving = list(SAVINGS)[(seed + 3 * step) % len(SAVINGS)]
        check(
            tmp_path,
            name,
            saving,
            random_graph(seed, 20 + seed, 60),
            [1, 2, 1 + seed % 8][step],
            1 + step,
        )


@pytest.mark.parametrize(
    "name, saving, ranks, threads",
    [
        ("plain.txt", "crlf, mark", 1, 3),
        ("snap.txt", "gzip members", 2, 1),
        ("sparse-ids.txt", "cr", 3, 2),
        ("all.graph", "utf-16", 1, 1),
        ("misnamed-metis.txt", "crlf, mark", 3, 2),
    ],
)
def test_files_of_many_blocks(tmp_path, name, saving, ranks, threads):
    check(tmp_path, name, saving, random_graph(1, 40_000, 130_000), ranks, threads)


def test_a_metis_line_may_span_many_blocks(tmp_path):
    star = 150_000, {(0, v): 1.0 for v in range(1, 150_000)}
    check(tmp_path, "plain.graph", "crlf, mark", star, 3, 2)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_few_edges_among_many_vertices(tmp_path, ranks):
    """Too sparse for a bitmap of ghosts, and too wide for 32-bit sort keys."""
    edges = {(u * 40_000, v * 40_000): w for (u, v), w in random_graph(2, 200, 300)[1].items()}
    (tmp_path / "g.mtx").write_text(
        rows("{u} {v}", BANNER + "pattern general\n{n} {n} {m}\n", 1)(9_000_000, edges)
    )
    assert loaded(tmp_path / "g.mtx", tmp_path, ranks) == (9_000_000, dict.fromkeys(edges, 1.0))


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_dense_matrices(tmp_path, symmetry):
    lower = np.tril(np.random.default_rng(1).integers(0, 9, (7, 7)), -1)
    matrix = {
        "general": lower + 9 * np.triu(np.ones((7, 7), int)),
        "symmetric": lower + lower.T,
        "skew-symmetric": lower - lower.T,
    }[symmetry]
    scipy.io.mmwrite(tmp_path / "dense.mtx", matrix, symmetry=symmetry)
    assert loaded(tmp_path / "dense.mtx", tmp_path, 3) == (
        7,
        {(u, v): lower[v, u] for v in range(7) for u in range(v)},
    )


def vite_bytes(vertices, arcs, integer="q", real="d"):
    offsets = np.searchsorted([u for u, _, _ in sorted(arcs)], range(vertices + 1))
    records = b"".join(struct.pack(f"<{integer}{real}", v, w) for _, v, w in sorted(arcs))
    return struct.pack(f"<{vertices + 3}{integer}", vertices, len(arcs), *offsets) + records


@pytest.mark.parametrize("widths", ["qd", "if"])
@pytest.mark.parametrize("wrap, ranks", [(bytes, 1), (bytes, 5), (gzip.compress, 3)])
def test_vite(tmp_path, widths, wrap, ranks):
    vertices, edges = random_graph(3, 30, 80)
    (tmp_path / "graph").write_bytes(wrap(vite_bytes(vertices + 2, messy_arcs(edges, 1), *widths)))
    assert loaded(tmp_path / "graph", tmp_path, ranks, "--threads 2") == (vertices + 2, edges)


def test_a_vite_file_that_begins_like_utf16(tmp_path):
    (tmp_path / "g.bin").write_bytes(vite_bytes(0xFEFF, [(0, 9, 2.0)]))
    assert loaded(tmp_path / "g.bin", tmp_path) == (0xFEFF, {(0, 9): 2.0})


@pytest.mark.parametrize(
    "suffix", [".mtx", ".graph", ".txt", ".el", ".csv", ".tsv", ".bin", ".bin.gz", ".graph.gz"]
)
def test_convert_round_trip(tmp_path, suffix):
    succeed(f"convert {LESMIS} {tmp_path}/out{suffix}", 3)
    assert loaded(tmp_path / f"out{suffix}", tmp_path) == read_matrix(LESMIS)


def test_other_programs_read_what_convert_writes(tmp_path):
    succeed(f"convert {LESMIS} {tmp_path}/out.el", 2)
    graph = nx.read_weighted_edgelist(tmp_path / "out.el", nodetype=int)
    assert {(min(u, v), max(u, v)): w for u, v, w in graph.edges(data="weight")} == read_matrix(
        LESMIS
    )[1]


def test_standard_input_and_the_override(tmp_path):
    (tmp_path / "list.graph").write_text("5 6\n6 7\n")
    assert report(f"info {tmp_path}/list.graph --input-format edges")["graph"]["edges"] == 2
    with open(LESMIS) as file:
        assert report("info -", stdin=file)["graph"]["edges"] == 254


@pytest.mark.parametrize("mark, weight", [("comma", 1.234), ("point", 1234)])
def test_the_decimal_option_settles_a_doubtful_comma(tmp_path, mark, weight):
    (tmp_path / "g.txt").write_text("1 2 1,234\n")
    assert loaded(tmp_path / "g.txt", tmp_path, options=f"--decimal {mark}") == (
        2,
        {(0, 1): weight},
    )
