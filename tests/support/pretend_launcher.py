"""Stands in for mpiexec in a study. It logs its words, and writes a result whose time is known.

The variable CASE is a time in microseconds, or says how to misbehave.
"""

import json
import os
import random
import sys
import time
from pathlib import Path

log, ranks, words = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]
case = os.environ.get("CASE", "10")
with log.open("a") as file:
    file.write(
        json.dumps({"ranks": ranks, "case": case, "pid": os.getpid(), "words": words}) + "\n"
    )
number = len(log.read_text().splitlines())
if case == "hang" or str(number) == os.environ.get("HANG_AT"):
    time.sleep(100)
if case == "fail":
    sys.exit("srun: Warning: setting nnodes to 2\nno such partition")
median = float(case) / ranks * random.Random(number).lognormvariate(0, 0.02)
row = {"mode": "halo", "engine": "isend", "memory": "host", "size_bytes": 8, "median_us": median}
rows = [row]
if "allreduce" in words:
    rows = [{"mode": "allreduce", "ranks": n + 1, "median_us": median} for n in range(ranks)]
run = {"ranks": ranks, "mpi": os.environ.get("PRETENDED_MPI", "")}
result = {"schema": 1, "run": run, "results": rows, "complete": True}
Path(words[words.index("-o") + 1]).write_text(json.dumps(result))
