"""Hosts in network namespaces, for runs over real TCP. tests/hosts/ has the scripts.

def test_something(make_hosts):
    hosts = make_hosts(3)
    hosts.shape("h2", "40mbit")
    result = report("halo grid:40 --wait sleep", **hosts.launch("h1:2,h2:1,h3:2"))
"""

import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, ROOT, SANITIZED, environment, is_mpich

SCRIPT = ROOT / "tests/hosts/test-hosts"
SLURM = ROOT / "tests/hosts/test-slurm"
PRELOAD = f"{BUILD}/tests/polite.so {BUILD}/tests/no-disconnect.so"
# Debian's Open MPI has no one-sided component for TCP by default. MPICH ignores this.
ONE_SIDED = {"OMPI_MCA_osc": "sm,pt2pt"}
# Flows among 6 ranks. At 2 a node 1,910 bytes cross in ascending order, and 3 in the best.
PAIRS = [(0, 4, 2, 500), (4, 0, 1, 7), (1, 5, 1, 900), (3, 2, 1, 800), (5, 2, 1, 3)]


def unavailable(reason):
    """CI must not pass by skipping."""
    if os.environ.get("FIRN_NEED_HOSTS"):
        pytest.fail(reason)
    pytest.skip(reason)


def need(program, package):
    if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
        unavailable(f"test hosts need {program}, of the package {package}")


def settings(env=None):
    """What the harness adds to a rank's environment, with `env` on top."""
    whole = environment({"LD_PRELOAD": PRELOAD, **(env or {})})
    return {name: value for name, value in whole.items() if os.environ.get(name) != value}


class Hosts:
    """h1 to hN, inside a `with`. They share all files but those in `local`."""

    def __init__(self, count):
        self.names = [f"h{i + 1}" for i in range(count)]

    def __enter__(self):
        # Not under tmp_path: the path of a socket must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="firn-", dir="/tmp"))
        self.local = self.folder / "local"
        self.env = {**os.environ, "HOSTS_NAME": self.folder.name, "HOSTS_DIR": str(self.folder)}
        # It acts when its input closes, and so even if pytest is killed.
        self.sweeper = subprocess.Popen(
            ["sh", "-c", 'read -r _; exec "$0" destroy', SCRIPT],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            self.script("create", len(self.names))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.sweeper.stdin.close()
        self.sweeper.wait()

    def script(self, *words, program=SCRIPT):
        done = subprocess.run(
            [program, *map(str, words)],
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
        if done.returncode:
            raise RuntimeError(f"{program.name} {words[0]}: {done.stderr.strip()}")
        return done.stdout

    def on(self, host, *command):
        return self.script("on", host, *command)

    def shape(self, host, rate):
        """Limits both directions of a link, as in "40mbit"; "off" lifts the limit."""
        try:
            self.script("shape", host, rate)
        except RuntimeError as error:
            if "qdisc kind is unknown" not in str(error):
                raise
            unavailable("this kernel has no tbf to limit a link with")

    def cut(self, host):
        self.script("cut", host)

    def mend(self, host):
        self.script("mend", host)

    def sent(self, host):
        return int(self.script("sent", host))

    def received(self, host):
        return int(self.script("received", host))

    def launch(self, slots, round_robin=False, env=None, flags=()):
        """Keywords for the harness's `start`, `run`, `report` and so on, `ranks` among them.
        `slots` is like "h1:2,h2:1". Ranks fill one host after another, or are dealt out in turn."""
        placed = hosts_of_ranks(slots, round_robin)
        if not is_mpich():
            where = ["--host", slots, *(["--map-by", "node"] if round_robin else [])]
        elif round_robin:
            # A host that is listed twice becomes two nodes, so the launcher must do the dealing.
            names = list(dict.fromkeys(placed))
            assert placed == (names * len(placed))[: len(placed)], "MPICH deals evenly"
            where = ["-hosts", ",".join(names)]
        else:
            where = ["-hosts", slots]
        return self.launch_with([*where, *flags], len(placed), env)

    def launch_with(self, flags, ranks, env=None):
        # Open MPI passes on no variables to other hosts, so each rank starts through `env`.
        variables = [f"{name}={value}" for name, value in settings(env).items()]
        return {
            "ranks": ranks,
            "executable": self.folder / "mpiexec",
            "env": {"FIRN_BUILD": BUILD.resolve()},
            "flags": [*flags, "env", *variables],
        }


class Slurm:
    """Debian's Slurm on `hosts`, which end it."""

    def __init__(self, hosts):
        for program in ("slurmctld", "slurmd"):
            need(program, program)
        need("sbatch", "slurm-client")
        need("munged", "munge")
        self.hosts = hosts
        self.mpi = "--mpi=pmi2" if is_mpich() else "--mpi=pmix"
        hosts.script("start", program=SLURM)

    def run(self, *command, env=None, cwd=None):
        """`firn` is on the PATH. Should the tests themselves be a Slurm job, it is hidden."""
        whole = {**self.hosts.env, **settings()}
        whole = {name: value for name, value in whole.items() if not name.startswith("SLURM_")}
        whole["PATH"] = f"{BUILD.resolve()}:{whole['PATH']}"
        return subprocess.run(
            [SLURM, *map(str, command)],
            env=whole | {name: str(value) for name, value in (env or {}).items()},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )


def hosts_of_ranks(slots, round_robin=False):
    pairs = [slot.split(":") for slot in slots.split(",")]
    places = [(turn, host) for host, count in pairs for turn in range(int(count))]
    if round_robin:
        places.sort(key=lambda place: place[0])
    return [host for _, host in places]


@functools.cache
def obstacle():
    """Why this machine cannot make hosts, if it cannot."""
    if os.geteuid() != 0:
        return "test hosts need root"
    try:
        with Hosts(1) as hosts:
            hosts.on("h1", "true")
    except RuntimeError as error:
        return f"test hosts need namespaces and util-linux 2.38: {error}"
    return None


def need_hosts():
    if SANITIZED:
        pytest.skip("the preloads of the test hosts keep the MPI from freeing its endpoints")
    need("ip", "iproute2")
    if obstacle():
        unavailable(obstacle())


@pytest.fixture
def make_hosts():
    """`make_hosts(N)` gives Hosts that last until the test ends."""
    need_hosts()
    with contextlib.ExitStack() as stack:
        yield lambda count: stack.enter_context(Hosts(count))


@pytest.fixture
def hosts(make_hosts):
    return make_hosts(3)
