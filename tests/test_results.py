"""`report` and `compare`, and the files of each released format."""

import copy
import csv
import gzip
import html
import json
import math
import re
import shutil
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.stats
from harness import (
    KARATE,
    QUICK,
    ROOT,
    loaded,
    measured,
    refused,
    report,
    run,
    strict_json,
    succeed,
)

SAMPLES = ROOT / "tests/formats"
RESULT = json.loads((SAMPLES / "result-1.json").read_text())
HOSTILE = (
    "=<script>document.title='hit'</script><img src=x onerror=\"document.title='hit'\">&amp;\x01"
)

# Runs in the page: clicks every button, and measures what was drawn.
INSPECTION = """<script>
const saved = [];
URL.createObjectURL = blob => (saved.push(blob), '#');
HTMLAnchorElement.prototype.click = () => {};
document.querySelectorAll('figure button').forEach(button => button.click());
const outside = [...document.querySelectorAll('figure > svg')].flatMap(chart => {
  const frame = chart.getBoundingClientRect();
  return [...chart.querySelectorAll('text')].filter(text => {
    const box = text.getBoundingClientRect();
    return box.width && (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom);
  }).map(text => text.textContent);
});
Promise.all(saved.map(blob => blob.text())).then(charts => {
  const found = {title: document.title, text: document.body.innerText, images: document.images.length, charts, outside,
    fetched: performance.getEntriesByType('resource').length,
    winners: [...document.querySelectorAll('.winners tr + tr')].map(row => [...row.cells].map(cell => cell.textContent))};
  document.body.textContent = 'FOUND' + encodeURIComponent(JSON.stringify(found)) + 'END';
});
</script>"""


def in_browser(page):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    probe = page.with_name("probe.html")
    probe.write_text(page.read_text() + INSPECTION)
    words = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        f"--user-data-dir={page.parent}/profile",
        "--virtual-time-budget=5000",
        "--dump-dom",
        probe.as_uri(),
    ]
    shown = subprocess.run(words, capture_output=True, text=True, timeout=120, check=True).stdout
    found = json.loads(unquote(re.search(r"<body>FOUND(.*)END", shown)[1]))
    assert (found["title"], found["fetched"], found["images"], found["outside"]) == (
        "Firn report",
        0,
        0,
        [],
    )
    found["titles"] = [ElementTree.fromstring(chart)[0].text for chart in found["charts"]]
    return found


def save(path, result):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(result))
    return path


def with_times(times, spread=0.01, **run_facts):
    """A result with these medians, by engine and size."""
    result = copy.deepcopy(RESULT)
    result["run"].update(run_facts)
    result["results"] = [
        {
            **RESULT["results"][0],
            "engine": engine,
            "size_bytes": size,
            "bytes": 12 * size,
            "rounds": 100,
            "median_us": time,
            "ci95_us": [time * (1 - spread), time * (1 + spread)],
        }
        for (engine, size), time in times.items()
    ]
    return result


def test_the_page_shows_curves_winners_and_ranks(tmp_path):
    times = {
        ("isend", 0): 2,
        ("nbx", 0): 5,
        ("isend", 8): 2,
        ("nbx", 8): 2.01,
        ("isend", 4096): 30,
        ("nbx", 4096): 10,
    }
    result = with_times(times, seed=20261)
    result["graph"].update(vertices=1234567, edges=7654321.0)
    succeed(f"report {save(tmp_path / 'a.json', result)} -o {tmp_path}/r.html")
    found = in_browser(tmp_path / "r.html")
    assert {"20261", "1,234,567", "7,654,321"} <= set(found["text"].split())
    assert [title.split(":")[0].split(";")[0] for title in found["titles"]] == [
        "latency",
        "latency",
        "Process graph",
        "Load per rank",
        "Time per rank",
    ]
    assert [(row[0], row[1], row[3]) for row in found["winners"]] == [
        ("0 B", "isend", ""),
        ("8 B", "isend", "nbx"),
        ("4 KiB", "nbx", ""),
    ]
    assert found["winners"][2][5] == "3.00 times as long" and RESULT["run"]["mpi"] in found["text"]
    lines = ElementTree.fromstring(found["charts"][0]).findall("{*}polyline")
    isend, nbx = (
        [float(point.split(",")[1]) for point in line.get("points").split()] for line in lines
    )
    assert (isend[0] - isend[2]) / (isend[0] - nbx[2]) == pytest.approx(
        math.log(15) / math.log(5), rel=0.01
    )


def test_the_page_leads_with_the_conclusion_and_only_equal_jobs_compete(tmp_path):
    for ranks, isend in ((1, 0.1), (3, 10), (4, 8)):
        result = with_times({("isend", 8): isend, ("shared", 8): isend / 4, ("null", 8): 0.01})
        result["partition"]["ranks"] = ranks
        for row in result["results"]:
            row.update(messages=ranks - 1, merged=row["engine"] == "shared")
        save(tmp_path / "runs" / f"np{ranks}.json", result)
    model = with_times({("isend", 8): 6}, predicted=True)
    succeed(f"report {tmp_path}/runs {save(tmp_path / 'model.json', model)} -o {tmp_path}/r.html")
    found = in_browser(tmp_path / "r.html")
    assert re.match(
        r"Firn report\s+For latency on 4 ranks, \S+ shared is fastest at 8 B: 2.00 us, or 4.00 times",
        found["text"],
    )
    assert [row[2] for row in found["winners"]] == ["2.50 us", "2.00 us"]
    chart = found["charts"][found["titles"].index("latency at 8 B: strong-scaling efficiency")]
    labels = [text.text for text in ElementTree.fromstring(chart).findall("{*}text")]
    assert sorted(labels[1 : labels.index("ranks")]) == ["3", "4"]
    assert re.search(
        r"Predicted beside measured.*8.00 us\s+model\s+6.00 us\s+-25%", found["text"], re.S
    )
    assert "null (delivers nothing)" in "".join(found["charts"]) and "shared (merges)" in "".join(
        found["charts"]
    )


@pytest.mark.parametrize("sizes", [(8,), (8, 64)])
def test_an_engine_keeps_its_colour_from_chart_to_chart(tmp_path, sizes):
    for ranks, nbx in ((3, 9), (4, 1)):
        result = with_times({(e, s): t for s in sizes for e, t in (("isend", 4), ("nbx", nbx))})
        result["partition"]["ranks"] = ranks
        save(tmp_path / "runs" / f"np{ranks}.json", result)
    succeed(f"report {tmp_path}/runs -o {tmp_path}/r.html")
    page = (tmp_path / "r.html").read_text()
    marks = set(re.findall(r'stroke="(#\w+)"[^<]*<title>[^<]*?(isend|nbx):', page))
    assert "How latency scales" in page and len(marks) == len(dict(marks)) == 2


def test_an_interval_is_shown_around_its_median(tmp_path):
    result = with_times({("isend", 8): 6.79})
    result["results"][0]["ci95_us"] = [6.7, 249]
    succeed(f"report {save(tmp_path / 'a.json', result)} -o {tmp_path}/r.html")
    assert ">6-249 us<" in (tmp_path / "r.html").read_text()


def concluded(folder, *configurations, launches=1):
    """Of files a1, a2... and b1, b2..., whose times differ by 0.1% from launch to launch."""
    for name, times in zip("ab", configurations, strict=False):
        for i in range(launches):
            noisy = {case: time * (1 + i / 1000) for case, time in times.items()}
            save(folder / "runs" / f"{name}{i + 1}.json", with_times(noisy))
    succeed(f"report {folder}/runs -o {folder}/r.html")
    return html.unescape(re.search("class=conclusion>(.*)</p>", (folder / "r.html").read_text())[1])


def test_a_winners_loss_is_told_with_it(tmp_path):
    text = concluded(
        tmp_path, {("isend", 8): 10, ("nbx", 8): 5, ("isend", 64): 10, ("nbx", 64): 30}
    )
    assert (
        "nbx is fastest at 8 B" in text
        and "but at 64 B it takes 3.00 times as long as isend" in text
    )


def test_opposite_effects_do_not_pass_for_none(tmp_path):
    a, b = {("isend", 8): 10, ("isend", 64): 90}, {("isend", 8): 30, ("isend", 64): 30.1}
    assert "isend at 8 B on 4 ranks, a is 3.00 times as fast as b" in concluded(
        tmp_path, a, b, launches=5
    )


def test_the_mean_does_not_hide_the_fastest_pair(tmp_path):
    a, b = {("isend", 8): 100, ("nbx", 8): 10}, {("isend", 8): 20, ("nbx", 8): 15}
    text = concluded(tmp_path, a, b, launches=5)
    assert "b is the fastest configuration" in text
    assert "but nbx with a has the lowest median at 8 B, 10.0 us against 15.0 us" in text
    assert "With a, nbx is fastest at 8 B: 10.0 us" in text
    chart = (tmp_path / "r.html").read_text().split("<figure>")[1]
    assert all(f">{name}: {engine}<" in chart for name in "ab" for engine in ("isend", "nbx"))


def test_engines_are_compared_launch_by_launch(tmp_path):
    isend, nbx = np.array([[96, 93, 86, 30, 31], [64, 60, 58, 20, 21]])
    for i in range(5):
        times = {("isend", 8): float(isend[i]), ("nbx", 8): float(nbx[i])}
        save(tmp_path / "runs" / f"a{i}.json", with_times(times))
    logs = np.log(isend / nbx)
    low, high = np.exp(scipy.stats.t.interval(1 - 0.04 / 3, 4, logs.mean(), scipy.stats.sem(logs)))
    assert f"1.48 times as fast as isend ({low:.2f} to {high:.2f})" in concluded(tmp_path)


def test_an_engine_that_looks_faster_is_named(tmp_path):
    for name, isend in (("a", 10), ("b", 100)):
        for i, share in enumerate((0.3, 0.5, 1.2)):
            times = {("isend", 8): isend, ("nbx", 8): isend * share}
            save(tmp_path / "runs" / f"{name}{i}.json", with_times(times))
    text = concluded(tmp_path)
    assert "With a, nothing is clearly faster than isend" in text and "nbx took 5.00 us" in text


@pytest.mark.parametrize(
    "later, expected",
    [
        ({"copy": 100}, "copy.* strong-scaling efficiency of 80%"),
        ({"copy": 100, "bfs": 200}, "bfs.* strong-scaling efficiency of 40%, the lowest"),
    ],
)
def test_a_kernels_efficiency_counts_threads(tmp_path, later, expected):
    for ranks, threads, times in ((1, 4, dict.fromkeys(later, 80)), (4, 1, later)):
        result = with_times({}, threads=threads, oversubscribed=False)
        result["partition"]["ranks"] = ranks
        result["results"] = [
            {"kernel": kernel, "device": "cpu", "median_us": time} for kernel, time in times.items()
        ]
        save(tmp_path / "runs" / f"np{ranks}.json", result)
    assert re.search(
        f"from 1 to 4 ranks, and from 4 to 1 threads a rank, {expected}", concluded(tmp_path)
    )


def test_a_wide_interval_does_not_begin_at_zero(tmp_path):
    result = with_times({("isend", 8): 43})
    result["results"][0]["ci95_us"] = [0.47, 136]
    succeed(f"report {save(tmp_path / 'a.json', result)} -o {tmp_path}/r.html")
    assert "0.4-136 us" in (tmp_path / "r.html").read_text()


def test_a_launch_that_was_slow_is_shown(tmp_path):
    for i in range(3):
        result = with_times({("isend", 8): 10})
        result["straggler"] = {"kind": "rank", "rank": 1, "host": "sloth"} if i == 2 else None
        save(tmp_path / "runs" / f"a{i}.json", result)
    concluded(tmp_path)
    assert "sloth" in (tmp_path / "r.html").read_text()


def test_an_engine_gets_no_credit_for_a_faster_run(tmp_path):
    text = concluded(
        tmp_path, {("isend", 8): 10, ("nbx", 8): 10}, {("isend", 8): 5, ("nbx", 8): 4.99}
    )
    assert (
        "a1 took 2.00 times as long as b1, but that needs more launches" in text
        and "nbx" not in text
    )


def test_the_terminal_ends_with_the_conclusion_and_every_engine_is_explained(tmp_path):
    job = f"latency {KARATE} --engine all --sizes 8 {QUICK} -o {tmp_path}/a.json"
    shown = succeed(job, 2).stdout
    result = json.loads((tmp_path / "a.json").read_text())
    assert " ".join(shown.split("conclusion")[1].split()) == result["conclusion"]
    succeed(f"report {tmp_path}/a.json -o {tmp_path}/r.html")
    page = html.unescape((tmp_path / "r.html").read_text())
    assert result["conclusion"] in page
    explained = re.findall(r"<th>(.*)</th>", page.split("class=engines")[1].split("</table>")[0])
    assert set(explained) == {row["engine"] for row in measured(result)}
    assert "firn study" in succeed(f"compare {tmp_path}/a.json {tmp_path}/a.json").stdout


def test_names_stay_text(tmp_path):
    result = with_times({(HOSTILE, 8): 1, ("isend", 8): 2}, hosts=[HOSTILE], mpi=HOSTILE)
    result["complete"], result["graph"]["input"], result["per_rank_case"] = False, HOSTILE, "<b>"
    result["results"][0]["mode"] = result["results"][1]["mode"] = "=1+1"
    path = save(tmp_path / "<b>x&y.json", result)
    succeed(["report", path, "-o", tmp_path / "r.html"])
    found = in_browser(tmp_path / "r.html")
    assert (
        HOSTILE[:-1] in found["text"]
        and "<b>x&y.json" in found["text"]
        and "incomplete" in found["text"]
    )
    rows = list(
        csv.DictReader(succeed(["compare", path, path, "--format", "csv"]).stdout.splitlines())
    )
    assert rows[0]["engine"].startswith("'=<script>") and rows[0]["case"].startswith("'=1+1")


@pytest.mark.parametrize(
    "command, chart",
    [
        (f"halo {KARATE} --engine all --sizes 8,64 {QUICK}", "halo: data rate"),
        (f"kernel {KARATE} --rounds 1", "kernel: time of a round"),
        ("allreduce --rounds 2", "allreduce: time of a round"),
    ],
)
def test_a_command_writes_the_page_itself(tmp_path, command, chart):
    succeed(f"{command} -o {tmp_path}/run.html", 2)
    assert chart in in_browser(tmp_path / "run.html")["titles"]


def test_4096_ranks_stay_small(tmp_path):
    succeed(f"info gnm:n=64K,m=40K --ranks 4096 --ranks-per-node 64 -o {tmp_path}/i.json")
    succeed(f"report {tmp_path}/i.json -o {tmp_path}/r.html")
    assert (tmp_path / "r.html").stat().st_size < 150_000
    nodes = ElementTree.fromstring(in_browser(tmp_path / "r.html")["charts"][0]).find("{*}g")
    assert len(nodes) >= 63


def test_odd_values_draw_nothing_odd(tmp_path):
    result = with_times({("a", 0): 1e-5, ("a", 2**58): 1e14, ("b", 8): 0, ("c", 8): 1e300})
    result["results"] += [
        7,
        {"median_us": "x"},
        {"median_us": 1, "ci95_us": ["a", None], "size_bytes": -5, "bytes": 9e18},
    ]
    result["process_graph"].update(cells=[[1e308, "x", -1], 4, []], node_starts=["a", 1e300])
    result["per_rank"] = [{"arcs": 1e308, "mean_us": -1}, None]
    succeed(f"report {save(tmp_path / 'a.json', result)} -o {tmp_path}/r.html")
    assert not re.search(r'="[^"]*(nan|inf\b)', (tmp_path / "r.html").read_text())
    assert succeed(f"compare {tmp_path}/a.json {tmp_path}/a.json").stdout.count("1.00x") == 3


def verdicts(arguments):
    return [
        (row["engine"], row.get("verdict") or row["skipped"])
        for row in report(f"compare {arguments}")["results"]
    ]


def test_compare_two_runs(tmp_path):
    a = save(
        tmp_path / "a.json", with_times({("w", 8): 10, ("x", 8): 10, ("y", 8): 10, ("z", 8): 10})
    )
    b = save(
        tmp_path / "b.json", with_times({("y", 8): 13, ("x", 8): 10.15, ("w", 8): 5}, ranks=99)
    )
    assert verdicts(f"{a} {b}") == [
        ("w", "faster"),
        ("x", "unclear"),
        ("y", "slower"),
        ("z", "measured in A only"),
    ]
    done = succeed(f"compare {a} {b} --fail-above 31 --format json")
    assert [row["ratio"] for row in strict_json(done.stdout)["results"][:3]] == [0.5, 1.015, 1.3]
    assert done.stderr.count("warning") == 1 and "run.ranks is 4" in done.stderr
    assert "latency y host 8 B" in refused(
        f"compare {a} {b} --fail-above 10% -o {tmp_path}/c.json", status=4
    )
    assert json.loads((tmp_path / "c.json").read_text())["regressions"] == 1


def test_compare_notices_another_rank_layout(tmp_path):
    a, b = tmp_path / "a.json", tmp_path / "b.json"
    succeed(f"ring --count 1 --rounds 1 --ranks-per-node 2 -o {a}", 3)
    result = json.loads(a.read_text())
    assert result["run"]["rank_nodes"] == [0, 0, 1]
    for layout, told in (
        ([0, 0, 1], []),
        ([0, 1, 1], [f"run.rank_nodes[1] is 0 in {a}, and 1 in {b}"]),
    ):
        result["run"]["rank_nodes"] = layout
        assert report(f"compare {a} {save(b, result)}")["differences"] == told


def test_compare_sets_of_launches(tmp_path):
    for side, steady, noisy in (
        ("a", [10, 10.2, 9.9, 10.1], [10, 14, 9, 11]),
        ("b", [11, 11.2, 11.1, 11.3], [13, 10, 15, 12]),
    ):
        for i, times in enumerate(zip(steady, noisy, strict=True)):
            save(
                tmp_path / side / f"{i}.json",
                with_times(dict(zip([("steady", 8), ("noisy", 8)], times, strict=True))),
            )
    expected = [("steady", "slower"), ("noisy", "unclear")]
    a, b = (" ".join(map(str, (tmp_path / side).iterdir())) for side in "ab")
    assert verdicts(f"{tmp_path}/a {tmp_path}/b") == verdicts(f"{a} --versus {b}") == expected
    assert "--versus" in refused(f"compare {a} {b}", status=2)


def test_a_killed_run_and_other_savings_are_read(tmp_path):
    text = succeed(f"latency {KARATE} --sizes 1:8 {QUICK} --format json", 2).stdout
    whole = save(tmp_path / "whole.json", json.loads(text))
    for name, data, rows in (
        ("cut", text[: text.index('"size_bytes": 8')].encode(), 3),
        ("noisy", f"UCX WARN x\n{text}bye\n".encode(), 4),
        ("wide", text.encode("utf-16"), 4),
        ("packed", gzip.compress(text.encode()), 4),
    ):
        (tmp_path / name).write_bytes(data)
        assert [verdict for _, verdict in verdicts(f"{whole} {tmp_path / name}")].count(
            "unclear"
        ) == rows


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no JSON result"),
        ('{"a": 1}', "schema"),
        ('{"schema": 2}', "schema 2"),
        ('{\n"schema": 1,,\n"a": 1}', "line 2"),
        ('{"schema": 1}\n{"schema": 1}', "several"),
        ('{"schema": 1, "results": [{"bytes": 1e308}]}', "passes the limit"),
    ],
)
def test_bad_results(tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    (tmp_path / "r.html").write_text("earlier")
    assert cause in refused(f"report {tmp_path}/a.json -o {tmp_path}/r.html")
    assert (tmp_path / "r.html").read_text() == "earlier"


def test_neither_starts_mpi(tmp_path):
    sample = SAMPLES / "result-1.json"
    done = run(
        f"compare {sample} {sample}",
        program="tests/firn-faulty",
        env={"FAULT": "count", "FAULT_RANK": 0},
    )
    assert done.returncode == 0 and "counted" not in done.stderr
    assert "input file" in refused(
        f"compare {sample} {save(tmp_path / 'b.json', RESULT)} -o {tmp_path}/b.json"
    )


def test_version_1_files_still_open(tmp_path):
    sample = SAMPLES / "result-1.json"
    assert len(verdicts(f"{sample} {sample}")) == len(RESULT["results"]) == 4
    for name in ("graph-64.bin", "graph-32.bin"):
        assert loaded(SAMPLES / name, tmp_path) == (3, {(0, 1): 2.0, (1, 2): 0.5})
    for name, pairs in (
        ("graph-1.pattern", 10),
        ("application-1.pattern", 9),
        ("matrix-1.pattern", 2),
    ):
        assert report(f"info {SAMPLES / name}")["partition"]["rank_pairs"] == pairs
