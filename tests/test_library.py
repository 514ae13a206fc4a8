"""libfirn through firn.h alone. The checks are in tests/library/; this file chooses the launches."""

import shutil
import subprocess

import pytest
from cards import Card, machine
from harness import SANITIZED, is_mpich, succeed
from walk import DEVICE_ONLY

ENDED_IN_ORDER = ["neighbor", "rma-fence", "rma-pscw", "rma-lock"]
ENDED_FREELY = [
    "isend",
    "nbx",
    "persistent",
    "ineighbor",
    "neighbor-persistent",
    "partitioned",
    "shared",
    "node-aware",
    "cuda-ipc",
]
ENGINES = ["auto", *ENDED_FREELY, *ENDED_IN_ORDER, "nccl", "nvshmem", "allgather"]
DEVICE_MEMORIES = ["cuda", "cuda-staged", "cuda-managed"]
SHAPES = 10  # consecutive seeds take the shapes of tests/library/ghosts.h in turn


def available(memory="host", engines=ENGINES):
    """Those that must run, given that the MPI takes device pointers."""
    return [
        engine
        for engine in engines
        if engine != "allgather"
        and (engine not in DEVICE_ONLY or memory == "cuda")
        and (engine != "shared" or memory in ("host", "cuda-staged"))
        and (engine != "partitioned" or is_mpich())
    ]


def launch(job, ranks, engines, options="", seed=0, cases=1, program="tests/library", **more):
    words = [job, seed, cases, ",".join(engines), *options.split()]
    return succeed(words, ranks, program, **more)


def engines_run(job, ranks, engines, *arguments, **more):
    """The engines that ran. None may be available for one case and not for another."""
    lines = launch(job, ranks, engines, *arguments, **more).stdout.splitlines()
    ran = {line.split()[1] for line in lines if line.startswith("ran ")}
    refusals = [line for line in lines if line.startswith("unavailable ")]
    assert {line.split()[1].rstrip(":") for line in refusals} == set(engines) - ran, refusals
    return ran


def silently(*arguments, **more):
    done = launch(*arguments, **more)
    assert (done.stdout, done.stderr) == ("", "")


def on_fake_gpu(memory):
    return f"memory={memory}" + ("" if memory == "cuda-staged" else " cuda-aware=yes")


@pytest.mark.parametrize(
    "ranks, options, seed, cases",
    [
        (1, "", 0, SHAPES),
        (2, "", 10, SHAPES),
        (3, "", 20, 5),
        (4, "", 25, 5),
        (8, "", 30, 2),
        (4, "ranks-per-node=2", 40, 5),
        (3, "ranks-per-node=1", 45, 2),
        (5, "node=4,1,4,4,1", 47, 3),
        (6, "node=0,1,0,2,1,0", 54, 2),
        (8, "ranks-per-node=3", 62, 2),
    ],
)
def test_exchanges_equal_the_oracles(ranks, options, seed, cases):
    assert engines_run("exchanges", ranks, ENGINES, options, seed, cases) == set(available())


def test_nodes_that_the_mpi_keeps_apart():
    if not is_mpich():
        pytest.skip("only MPICH can pretend to have several nodes")
    cliques = {"MPIR_CVAR_NUM_CLIQUES": 3}
    assert engines_run("exchanges", 7, ENGINES, seed=70, cases=2, env=cliques) == set(available())


def test_every_type_width_and_operation():
    assert engines_run("types", 2, ["isend", "shared"], cases=6) == {"isend", "shared"}


@pytest.mark.parametrize("memory", DEVICE_MEMORIES)
@pytest.mark.parametrize("ranks, nodes, seed", [(2, "", 85), (3, "node=0,1,0", 90)])
def test_exchanges_on_a_fake_gpu(memory, ranks, nodes, seed):
    options = f"{on_fake_gpu(memory)} {nodes}"
    assert engines_run("exchanges", ranks, ENGINES, options, seed, 3) == set(available(memory))


def test_every_type_on_a_fake_gpu():
    engines = ["isend", "cuda-ipc"]
    assert engines_run("types", 2, engines, on_fake_gpu("cuda"), cases=2) == set(engines)


@pytest.mark.parametrize("seed", [1, 2])
def test_halos_in_flight_on_a_stream(seed):
    launch("in-flight", 3, ["cuda-ipc"], "memory=cuda", seed, cases=3)


def test_halos_in_flight_end_in_any_order():
    engines = available(engines=ENDED_FREELY)
    launch("in-flight", 3, engines, "node=0,1,0", cases=2 * len(engines))


def test_halos_in_flight_begin_in_any_order():
    # Open MPI 4.1's usual component confuses the windows of disjoint communicators on one host.
    env = {"OMPI_MCA_osc": "^rdma"}
    launch("in-flight", 4, [*ENDED_IN_ORDER, "isend", "shared"], cases=10, env=env)


def test_halos_in_flight_with_auto():
    launch("in-flight", 2, ["auto"])


@pytest.mark.parametrize("ranks, options", [(2, ""), (3, ""), (4, "ranks-per-node=2")])
def test_a_neighbour_may_sit_in_a_barrier(ranks, options):
    launch("barrier", ranks, ["isend", "shared"], options, seed=100 * ranks, cases=SHAPES)


def test_a_mistake_on_one_rank_fails_on_all():
    silently("bad-arguments", 3, ["isend", "shared", "auto"], cases=3)


def test_calls_out_of_turn():
    silently("out-of-turn", 2, available(engines=ENDED_FREELY + ENDED_IN_ORDER))


def test_a_deadline_names_the_late_rank():
    silently("deadline", 3, ["isend", "persistent", "shared"])


@pytest.mark.skipif(SANITIZED, reason="the halo's memory is kept on purpose")
@pytest.mark.parametrize("engine", ["isend", "persistent", "shared"])
def test_freeing_fails_if_only_one_rank_has_begun(engine):
    launch("uneven-free", 2, [engine])


def test_running_out_of_communicators_is_a_failure():
    if not is_mpich():
        pytest.skip("only MPICH has few enough")
    launch("last-communicators", 2, ["isend", "shared", "rma-lock", "rma-fence", "auto"])


@pytest.mark.skipif(SANITIZED, reason="glibc loses its copy of LOCPATH")
def test_options_ignore_the_programs_locale(tmp_path):
    definition = tmp_path / "comma.def"
    definition.write_text('LC_NUMERIC\ndecimal_point ","\ngrouping -1\nEND LC_NUMERIC\n')
    if shutil.which("localedef"):
        subprocess.run(
            ["localedef", "-c", "-i", definition, tmp_path / "comma"], capture_output=True
        )
    if not (tmp_path / "comma/LC_NUMERIC").exists():
        pytest.skip("making a locale needs the package locales")
    locale = {"LOCPATH": str(tmp_path), "LC_ALL": "", "LANG": "C", "LC_NUMERIC": "comma"}
    silently("locale", 1, ["isend"], env=locale)


def test_handlers_threads_and_output_are_left_alone():
    silently("manners", 2, available())


def test_figures_the_default_and_the_override():
    silently("figures", 3, ["isend"])


@pytest.mark.skipif(SANITIZED, reason="the sanitizer keeps freed memory, and finds leaks itself")
@pytest.mark.parametrize("engine", ["isend", "persistent", "ineighbor", "shared", "node-aware"])
@pytest.mark.slow
def test_a_thousand_creations_leak_nothing(engine):
    # What is in glibc's thread cache counts as in use. Timing `copy` would take most of the time.
    launch(
        "leaks",
        2,
        [engine],
        "copy=pull",
        cases=1000,
        env={"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"},
    )


@pytest.mark.gpu
@pytest.mark.parametrize("memory", DEVICE_MEMORIES)
@pytest.mark.parametrize("ranks, seed", [(2, 0), (4, 5)])
def test_exchanges_on_the_gpu(memory, ranks, seed):
    options = f"memory={memory}"
    ran = engines_run("exchanges", ranks, ENGINES, options, seed, 5, "tests/library-gpu")
    possible = set(Card(real=True).usable(available(memory)))
    if memory == "cuda-staged" or machine()["cuda_aware"]:
        assert ran == possible
    else:
        needed = {"auto", *DEVICE_ONLY} & possible if memory == "cuda" else set()
        assert needed <= ran <= possible


@pytest.mark.gpu
@pytest.mark.parametrize("memory, engine", [("cuda", "cuda-ipc"), ("cuda-staged", "isend")])
def test_every_type_and_halos_in_flight_on_the_gpu(memory, engine):
    more = {"options": f"memory={memory}", "cases": 3, "program": "tests/library-gpu"}
    assert engines_run("types", 2, [engine], **more) == {engine}
    launch("in-flight", 3, [engine], **more)
