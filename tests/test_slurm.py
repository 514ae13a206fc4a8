"""The example job and `map`'s files under Debian's Slurm, on three test hosts."""

import networkx as nx
import pytest
from cluster import ONE_SIDED, PAIRS, Slurm
from harness import QUICK, ROOT, is_mpich, measured, report, strict_json, write_graph
from patterns import write_pattern
from walk import cases_run, expected_cases

pytestmark = pytest.mark.cluster
WHOLE = ["--nodes=3", "--ntasks-per-node=2"]


@pytest.fixture
def slurm(hosts):
    return Slurm(hosts)


def submit(slurm, folder, *arguments, env=None):
    """Runs the example to its end; returns its status and what it printed."""
    job = ["sbatch", "--wait", "--output=log", *WHOLE, ROOT / "examples/slurm-job.sh", *arguments]
    done = slurm.run(*job, env=env, cwd=folder)
    assert (folder / "log").exists(), done.stderr
    return done.returncode, (folder / "log").read_text()


def test_the_example_job(slurm, tmp_path):
    # Each rank talks only to the one three further on, which starts on another host.
    graph = write_graph(tmp_path / "g.mtx", nx.Graph((v, v + 30) for v in range(30)))
    options = f"{QUICK} --sizes 8 --wait sleep".split()
    status, log = submit(slurm, tmp_path, graph, *options, env=ONE_SIDED)
    assert status == 0, log
    (out,) = tmp_path.glob("firn-*")
    for name, crossing in (("default", 60 * 8), ("placed", 0)):
        result = strict_json((out / f"{name}.json").read_text())
        run = result["run"]
        assert (run["ranks"], run["nodes"], sorted(run["hosts"])) == (6, 3, slurm.hosts.names)
        assert cases_run(result) == expected_cases("halo", ["host"], run["mpi"])
        assert {row["off_node_bytes"] for row in measured(result)} == {crossing}
    assert "</html>" in (out / "report.html").read_text()


def test_the_example_job_takes_another_plugin(slurm, tmp_path):
    status, log = submit(slurm, tmp_path, "grid:40", env={"SLURM_MPI_TYPE": "nonesuch"})
    assert status != 0 and "nonesuch" in log


def test_a_study_in_an_allocation(slurm, tmp_path):
    """The first takes its rank count from the job. The second has a step that cannot start."""
    command = f"-- halo grid:40 {QUICK} --sizes 8 --wait sleep"
    script = (
        f"firn study --launches 1 -o own {command} && firn study --launches 1 -o srun "
        f"--ranks 3,7 --launcher 'srun {slurm.mpi} -n {{ranks}}' {command}"
    )
    done = slurm.run("salloc", *WHOLE, "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 0 and "without mpiexec" not in done.stderr, done.stderr
    for name, layout in (("own", [0, 0, 1, 1, 2, 2]), ("srun", [0, 1, 2])):
        (path,) = (tmp_path / name / "launches").iterdir()
        assert strict_json(path.read_text())["run"]["rank_nodes"] == layout
    failed = strict_json((tmp_path / "srun/study.json").read_text())["launches"][1]
    assert "More processors requested" in failed["error"]


def mapped(folder, options=""):
    """Writes the files for PAIRS; returns the index of the node that each rank should be on."""
    path = write_pattern(folder / "pairs.pattern", 6, PAIRS)
    found = report(f"map {path} --ranks-per-node 2 --write {folder} {options}")["placement"]
    return [found["order"].index(rank) // 2 for rank in range(6)]


def test_srun_follows_the_host_file(slurm, tmp_path):
    nodes = mapped(tmp_path, "--hosts h2,h3,h1")
    srun = ["srun", slurm.mpi, "--ntasks=6", "--distribution=arbitrary"]
    env = {"SLURM_HOSTFILE": tmp_path / "slurm.hosts"}
    where = slurm.run(*srun, "sh", "-c", "echo $SLURM_PROCID $(hostname)", env=env)
    assert sorted(where.stdout.splitlines()) == [
        f"{rank} {('h2', 'h3', 'h1')[node]}" for rank, node in enumerate(nodes)
    ], where.stderr
    job = f"firn replay {tmp_path}/pairs.pattern {QUICK} --wait sleep --format json"
    done = slurm.run(*srun, *job.split(), env=env)
    assert done.returncode == 0, done.stderr
    result = strict_json(done.stdout)
    (row,) = measured(result)
    assert (result["run"]["ranks"], len(result["run"]["hosts"]), row["verified"]) == (6, 3, True)
    # Given this order through PMI-2, MPICH takes every rank for a node.
    if is_mpich():
        assert "6 nodes on 3 hosts" in done.stderr
    else:
        assert (result["run"]["nodes"], row["off_node_bytes"]) == (3, 3)


def test_srun_without_a_plugin_is_refused(slurm):
    done = slurm.run("srun", *WHOLE, "firn", "latency", "grid:40", *QUICK.split())
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    # Open MPI 4 gives up by itself in MPI_Init, with advice of its own.
    if is_mpich():
        (error,) = [line for line in done.stderr.splitlines() if line.startswith("firn: error:")]
        assert slurm.mpi in error
