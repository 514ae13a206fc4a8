"""The `node-aware` halo against `isend`, between test hosts on slow links."""

import json
import os
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from bench_halo import files
from launch import BUILD, LAUNCHES, run, say

SCRIPT = Path(__file__).parents[1] / "hosts/test-hosts"
RATE = "40mbit"


def compare(hosts: list[Any], source: str, result: Path) -> None:
    launch = [*hosts, "mpiexec", "-host", "h1:4,h2:4", "-n", 8, BUILD.resolve() / "firn", "halo"]
    flags = ["--engine", "isend,node-aware,auto", "--sizes", 32, "--wait", "sleep", "-o", result]
    launches = []
    for _ in range(LAUNCHES):
        run([*launch, source, *flags])
        launches.append({row["engine"]: row for row in json.loads(result.read_text())["results"]})
    speedup = median(r["isend"]["median_us"] / r["node-aware"]["median_us"] for r in launches)
    saving = launches[0]["isend"]["wire_bytes"] / launches[0]["node-aware"]["wire_bytes"]
    chosen = "|".join(sorted({rows["auto"]["chosen"] for rows in launches}))
    say(f"  {Path(source).name:16}{speedup:6.2f}{saving:6.2f}  {chosen}")


def node_aware() -> None:
    if os.geteuid():
        say("node-aware: skipped, since test hosts need root")
        return
    say(f"2 hosts of 4 ranks, {RATE}: times as fast as isend, times fewer bytes, auto's choice")
    with tempfile.TemporaryDirectory(prefix="firn-", dir="/tmp") as folder:
        names = [f"HOSTS_NAME={Path(folder).name}", f"HOSTS_DIR={folder}/hosts"]
        hosts = ["env", *names, f"FIRN_BUILD={BUILD.resolve()}", SCRIPT]
        try:
            run([*hosts, "create", 2])
            for host in ("h1", "h2"):
                run([*hosts, "shape", host, RATE])
            for source in ["rmat:scale=14", *files()]:
                compare(hosts, source, Path(folder, "result.json"))
        finally:
            run([*hosts, "destroy"])
