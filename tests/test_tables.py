"""Seeded property tests of the table reader: each kind of table as people save it, and the shapes
that mean something else."""

import csv
import random
import re
import shutil

import networkx as nx
import numpy as np
import pytest
from harness import (
    KARATE,
    as_graph,
    cut_figures,
    loaded,
    refused,
    report,
    run,
    strict_json,
    succeed,
)
from patterns import read_pattern
from test_formats import SAVINGS, random_graph

ENDS = [
    ("source", "target"),
    ("From", "To"),
    ("src_id", "dst_id"),
    ("FromNodeId", "ToNodeId"),
    ("node_1", "node_2"),
]
# Their letters hold a role's word, but their words do not.
BYSTANDERS = ["topic", "resource", "total", "fromage", "link_id", "source_type", "to_date"]


def save(path, chance, columns):
    """Shuffles the columns, and writes them as some program would."""
    names = chance.sample(list(columns), len(columns))
    style = chance.choice(["plain", "comment", "pandas", "twice", "R"])
    separator = " " if style == "R" else chance.choice(",;\t| ")
    separator = "," if style == "twice" else separator
    rows = [[str(columns[name][i]) for name in names] for i in range(len(columns[names[0]]))]
    if style == "R":
        names = [f'"{name}"' for name in names]
    corner = {"pandas": [""], "twice": ["", "Unnamed: 0"]}.get(style, [])
    lines = [("# " if style == "comment" else "") + separator.join(corner + names)]
    for i, row in enumerate(rows):
        index = [f'"{i + 1}"'] if style == "R" else [str(i)] * len(corner)
        lines.append(separator.join(index + row))
    saving = chance.choice(["as is", "crlf, mark", "utf-16", "gzip members"])
    path.write_bytes(SAVINGS[saving]("\n".join(lines) + "\n"))
    return path


def with_bystanders(chance, columns):
    count = len(next(iter(columns.values())))
    names = chance.sample(BYSTANDERS, chance.randrange(3))
    return {**columns, **{name: [chance.randrange(50) for _ in range(count)] for name in names}}


@pytest.mark.parametrize("seed", range(24))
def test_edge_tables(tmp_path, seed):
    chance, graph = random.Random(seed), random_graph(seed, 15, 30)
    source, target = chance.choice(ENDS)
    ends = dict(zip((source, target), zip(*graph[1], strict=True), strict=True))
    columns = with_bystanders(chance, {**ends, "weight": list(graph[1].values())})
    assert loaded(save(tmp_path / "t", chance, columns), tmp_path) == graph


def sent(tmp_path, path, options=""):
    """For each pair: its messages and its bytes."""
    succeed(f"pattern {path} --input-format traffic -o {tmp_path}/a.pattern {options}")
    found, pairs = read_pattern(tmp_path / "a.pattern"), {}
    for source, target, messages, size in found["flows"]:
        before = pairs.get((source, target), (0, 0))
        pairs[source, target] = (before[0] + messages, before[1] + messages * size)
    return int(found["ranks"]), pairs


@pytest.mark.parametrize("seed", range(12))
def test_traffic_lists(tmp_path, seed):
    chance = random.Random(seed)
    pairs = [(5, 0), *chance.sample([(a, b) for a in range(5) for b in range(6) if a != b], 12)]
    expected = {pair: (chance.randrange(1, 9), chance.randrange(10, 10**6)) for pair in pairs}
    names = [
        *chance.choice(
            [("src", "dst"), ("sender", "receiver"), ("rank", "peer"), ("srcRank", "destRank")]
        ),
        chance.choice(["messages", "total_msgs", "count"]),
        chance.choice(["bytes", "sent_bytes", "TotalBytes"]),
    ]
    values = zip(*[(*pair, *amounts) for pair, amounts in expected.items()], strict=True)
    columns = with_bystanders(chance, dict(zip(names, values, strict=True)))
    assert sent(tmp_path, save(tmp_path / "t", chance, columns)) == (6, expected)


@pytest.mark.parametrize("seed", range(10))
def test_pivot_tables(tmp_path, seed):
    """Any rank may lack its row or its column, and there may be totals."""
    chance = random.Random(seed)
    rows, columns = (sorted([6, *chance.sample(range(6), chance.randrange(4, 7))]) for _ in "rc")
    rows[0] = 0
    cells = np.array([[chance.randrange(4) * 512 * (r != c) for c in columns] for r in rows])
    spell = chance.choice([str, "rank {}".format])
    table = [["src", *map(spell, columns), "All"]]
    table += [[spell(r), *line, sum(line)] for r, line in zip(rows, cells, strict=True)]
    table += [["All", *cells.sum(0), cells.sum()]]
    table = table if seed % 2 else [line[:-1] for line in table[:-1]]
    with open(tmp_path / "t", "w") as file:
        csv.writer(file, delimiter=chance.choice(",;\t")).writerows(table)
    expected = {
        (rows[i], columns[j]): (1, cells[i, j]) for i, j in zip(*cells.nonzero(), strict=True)
    }
    assert sent(tmp_path, tmp_path / "t") == (7, expected)


def test_sizes_of_single_messages_are_asked_for(tmp_path):
    (tmp_path / "t").write_text("src,dst,size,count\n0,1,100,3\n")
    assert "--columns" in refused(f"info {tmp_path}/t --input-format traffic")
    assert sent(tmp_path, tmp_path / "t", "--columns size=size")[1] == {(0, 1): (3, 300)}
    assert sent(tmp_path, tmp_path / "t", "--columns bytes=3,messages=none")[1] == {
        (0, 1): (1, 100)
    }


def test_open_mpis_monitoring_needs_every_rank(tmp_path):
    def part(rank):
        return (
            f"# POINT TO POINT\nE\t{rank}\t{1 - rank}\t700 bytes\t3 msgs sent\t0,3\n# COLLECTIVES\n"
            f"C\t{rank}\t{1 - rank}\t8 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1\n"
        )

    (tmp_path / "t").write_text(part(0))
    assert "1 of the job's 2 ranks" in refused(f"info {tmp_path}/t")
    (tmp_path / "t").write_text(part(0) + part(1))
    assert sent(tmp_path, tmp_path / "t") == (2, {(0, 1): (3, 700), (1, 0): (3, 700)})


@pytest.mark.parametrize("seed", range(6))
def test_partition_files(tmp_path, seed):
    chance = random.Random(seed)
    parts = [chance.randrange(3) for _ in range(34)]
    order = chance.sample(range(34), 34)
    if seed < 2:
        (tmp_path / "p").write_text("34\n" + "".join(f"{v + seed}\t{parts[v]}\n" for v in order))
    else:
        save(tmp_path / "p", chance, {"vertex": order, "part": [parts[v] for v in order]})
    found = report(f"info {KARATE} --partition file:{tmp_path}/p", 3)["partition"]
    assert cut_figures(as_graph(*loaded(KARATE, tmp_path)), parts).items() <= found.items()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("x\n1\n0\n", "line 1 begins with no number"),
        ("0 1\n0 0\n2 1\n", "lists a vertex twice"),
        ("0 1\n1 0\n7 1\n", "names vertex 7"),
        ("4\n0 1\n1 0\n2 1\n", "ends early"),
    ],
)
def test_bad_partition_files(tmp_path, text, cause):
    (tmp_path / "p").write_text(text)
    assert cause in refused(f"info grid:3 --ranks 2 --partition file:{tmp_path}/p")


@pytest.mark.parametrize(
    "text",
    [
        "r[1-2]n[09,10]\n",
        "NODELIST\nr1n[09-10],r2n09 r2n10\n",
        "r1n09:2\nr1n10:2\nr1n09:2\nr2n09 slots=2 max_slots=4\nr2n10 2 # last\n",
        ",0\n0,r1n09\n1,r1n10\n2,r2n09\n3,r2n10\n",
        "NODES NODELIST STATE\n3 r1n[09,10],r2n09 idle\n1 r2n10 idle\n",
        "cores,hostname\n2,r1n09\n2,r1n10\n2,r2n09\n2,r2n10\n",
    ],
)
def test_host_lists(tmp_path, text):
    (tmp_path / "hosts").write_text(text)
    succeed(f"map grid:4 --ranks 4 --ranks-per-node 1 --hosts {tmp_path}/hosts --write {tmp_path}")
    assert (tmp_path / "slurm.hosts").read_text().split() == ["r1n09", "r1n10", "r2n09", "r2n10"]


def lines(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def shapes(graph):
    """Each with a word of its refusal."""
    edges, n = list(graph.edges), len(graph)
    return {
        "counts": lines([(n, len(edges)), *edges]),
        "--skip-rows 2": "# made by us\n" + lines([(n, n, len(edges)), *edges]),
        "square table": lines(nx.to_numpy_array(graph, range(n), dtype=int)),
        "adjacency list": lines([v, *graph[v]] for v in range(n)),
        "mesh": lines([(len(edges),), *[(u, v, (v + 1) % n) for u, v in edges]]),
        "on its side": lines(zip(*edges, strict=True)),
        "counts the rows": lines((i, *edge) for i, edge in enumerate(edges)),
        "looks like times": lines((1385982020 + i // 3, *edge) for i, edge in enumerate(edges)),
        "traffic table": lines([("src", "dst", "bytes"), *[(*edge, 8) for edge in edges]]),
    }


@pytest.mark.parametrize(
    "graph", [nx.petersen_graph(), nx.gnm_random_graph(300, 40_000, seed=1)], ids=["small", "large"]
)
def test_other_shapes_are_refused_and_their_advice_is_right(tmp_path, graph):
    for word, text in shapes(graph).items():
        (tmp_path / "t").write_text(text)
        error = refused(f"info {tmp_path}/t --ignore-weights")
        assert word in error and "--ignore-weights" not in error
        for advice in re.findall(r"--skip-rows \d+", error):
            found = report(f"info {tmp_path}/t {advice}")["graph"]
            assert (found["vertices"], found["edges"]) == (len(graph), len(graph.edges))


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(30),
        nx.cycle_graph(3),
        nx.cycle_graph(12),
        nx.star_graph(20),
        nx.complete_graph(4),
    ],
    ids=["path", "triangle", "ring", "star", "clique"],
)
def test_plain_small_graphs_are_not_taken_for_other_shapes(tmp_path, graph):
    chance = random.Random(1)
    weights = {edge: chance.randrange(1, len(graph)) for edge in graph.edges}
    (tmp_path / "t").write_text(lines((*edge, w) for edge, w in weights.items()))
    assert loaded(tmp_path / "t", tmp_path) == (len(graph), weights)


ROWS = "7 2 3\n7 3 4\n8 4 2\n"


@pytest.mark.parametrize(
    "heading",
    [
        "# source -> target",
        "# u - v",
        "MATLAB export of roads",
        "# source and target",
        "# source to target",
        "# edges from to",
        "i j v",
        "node1 node2 target",
        "from to cost\n---- -- ----",
        "from to cost\nid id km",
    ],
)
def test_the_first_two_columns_stay_the_ends(tmp_path, heading):
    (tmp_path / "t").write_text(f"{heading}\n{ROWS}")
    assert loaded(tmp_path / "t", tmp_path) == (5, {(0, 3): 3, (1, 3): 4, (2, 4): 2})


@pytest.mark.parametrize(
    "heading",
    [
        "id user_id friend_id",
        "segment ANODE BNODE",
        "head relation tail",
        "trip pickup_zone dropoff_zone",
    ],
)
def test_a_later_heading_that_may_be_an_end_is_asked_about(tmp_path, heading):
    (tmp_path / "t").write_text(f"{heading}\n{ROWS}")
    assert "--columns" in refused(f"info {tmp_path}/t")


@pytest.mark.parametrize(
    "text, size",
    [
        ("src dst size (KiB)\n0 1 2\n", 2048),
        ("src dst size\n0 1 2 MiB\n", 2 << 20),
        ("src,dst,volume\n,,KiB\n0,1,2\n", 2048),
        ("src,dst,KiB\n0,1,2\n", 2048),
        ('"","X0","X1"\n1,0,7\n2,0,0\n', 7),
        ("KiB,0,1\n0,0,2\n1,0,0\n", 2048),
        *[
            (f"src,dst,{name}\n0,1,2\n", None)
            for name in ["MB", "bytes/s", "latency_us", "avg_bytes", "count"]
        ],
    ],
)
def test_units_are_applied_or_refused(tmp_path, text, size):
    (tmp_path / "t").write_text(text)
    if size:
        assert sent(tmp_path, tmp_path / "t") == (2, {(0, 1): (1, size)})
    else:
        assert "bytes" in refused(f"info {tmp_path}/t --input-format traffic")


def test_doubt_lists_the_columns_and_the_output_names_those_taken(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("src_id,src_node,dst_id,fare\n7,1,2,0.5\n8,2,3,4\n")
    assert "1 'src_id', 2 'src_node', 3 'dst_id', 4 'fare'" in refused(f"info {path}")
    options = "--columns source=SRC_NODE,target=3,weight=fare"
    assert loaded(path, tmp_path, 2, options) == (3, {(0, 1): 0.5, (1, 2): 4})
    taken = report(f"info {path} {options}")["graph"]["columns"]
    assert taken["source"] == {"number": 2, "heading": "src_node"}
    for asked, status, cause in [
        ("source=x,target=3", 1, "no one column 'x'"),
        ("source=3,target=3", 1, "cannot be one column"),
        ("sorce=1", 2, "did you mean 'source'?"),
        ("source=0", 2, "counts from 1"),
        ("1,2", 2, "as in source=A"),
    ]:
        assert cause in refused(f"info {path} --columns {asked}", status=status)


@pytest.mark.parametrize(
    "text, options",
    [
        ("1 2 0,5\n2 3 1.250\n3 4 1.25\n", ""),
        ("1 2 1,5\n", "--decimal point"),
        ("1 2 1.000\n" + "1 2 1\n" * 99_999 + "2 3 0,5\n", ""),
    ],
    ids=["mixed", "asked", "far apart"],
)
def test_a_file_has_one_decimal_mark(tmp_path, text, options):
    (tmp_path / "t").write_text(text)
    assert "one way" in refused(f"info {tmp_path}/t {options}", 2)


@pytest.mark.parametrize("saving", ["crlf, mark", "gzip members"])
def test_a_quoted_field_may_hold_lines_that_look_like_edges(tmp_path, saving):
    text = "u,v,note\n" + "".join(f'{i},{i + 1},"a\n{i},{i + 5},""b""\nc"\n' for i in range(70_000))
    (tmp_path / "t").write_bytes(SAVINGS[saving](text))
    assert report(f"info {tmp_path}/t --threads 1", 2)["graph"]["edges"] == 70_000
    (tmp_path / "t").write_bytes(SAVINGS[saving](text + "1,x,y\n"))
    assert "line 210002: 'x'" in refused(f"info {tmp_path}/t", 2)


def outcome(found, folder):
    if "placement" in found:
        return "hosts " + ",".join(dict.fromkeys((folder / "out/slurm.hosts").read_text().split()))
    if "pattern" in found:
        return f"{found['partition']['ranks']} ranks {found['pattern']['bytes']} B"
    if found["partition"]["ranks"] > 1:
        return f"cut {found['partition']['cut_edges']}"
    return f"{found['graph']['vertices']}/{found['graph']['edges']}"


def test_reported_files(tmp_path, shared):
    folder = shutil.copytree(
        shared / "faults/inputs", tmp_path / "cases", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    cases = list(csv.DictReader((folder / "cases.tsv").open(), delimiter="\t"))
    assert len(cases) > 80
    for case in cases:
        done = run(f"{case['arguments']} --format json", cwd=folder)
        if done.returncode == 0:
            assert outcome(strict_json(done.stdout), folder) == case["right"], case
        else:
            cause = done.stderr.replace(case["arguments"].split()[1], "").lower()
            assert (done.returncode, case["may_refuse"]) == (1, "yes"), done.stderr
            assert case["refusal_names"].strip("-") in cause, done.stderr
