"""The cmocka programs, and the rules that the source tree keeps."""

import re
import subprocess

import networkx
import pytest
from harness import BUILD, ROOT, SANITIZED, succeed

LAYERS = "include base gpu comm io network graph traffic kernels measure report cli".split()


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*.c")))
def test_unit(name):
    assert "PASSED" in succeed("", program=f"tests/{name}").stderr


def test_includes_point_one_way():
    for level, folder in enumerate(LAYERS):
        for path in (ROOT / folder).rglob("*.*"):
            text = path.read_text()
            assert set(re.findall(r'#include "(\w+)/', text)) <= set(LAYERS[: level + 1]), path
            assert folder == "gpu" or "cuda_runtime" not in text, path
            assert folder not in ("gpu", "report") or not re.search(r"MPI_\w+\(", text), path


def test_no_modules_include_each_other():
    """A module is a header and its source file."""
    uses = networkx.DiGraph()
    for folder in LAYERS:
        for path in (ROOT / folder).rglob("*.[ch]*"):
            module = str(path.relative_to(ROOT).with_suffix(""))
            for used in re.findall(r'#include "([\w/]+)\.\w+"', path.read_text()):
                uses.add_edges_from([(module, used)] if used != module else [])
    assert len(uses) > 100 and not list(networkx.simple_cycles(uses))


@pytest.mark.skipif(SANITIZED, reason="the sanitizers add globals of their own")
def test_the_only_mutable_globals():
    objects = [
        path
        for folder in LAYERS
        if folder != "gpu"
        for path in (BUILD / "obj" / folder).rglob("*.o")
    ]
    table = subprocess.run(
        ["objdump", "-t", *objects], capture_output=True, text=True, check=True
    ).stdout
    found = re.findall(r" \.(?:t?bss|t?data(?!\.rel\.ro)\S*)\s+\w+\s+(\w+)$", table, re.M)
    assert sorted(found) == [
        "dog",
        "exchanges",
        "last_message",
        "start_token",
        "taker",
        "under_nohup",
    ]


def test_the_libraries_export_only_firn_names():
    declared = set(re.findall(r"\b(firn_\w+)\(", (ROOT / "include/firn.h").read_text()))
    for library, which in (("libfirn.so", "--dynamic"), ("libfirn.a", "--extern-only")):
        table = subprocess.run(
            ["nm", which, BUILD / library], capture_output=True, text=True, check=True
        ).stdout
        exported = set(re.findall(r"^\w+ \w (\S+)$", table, re.M))
        assert {name for name in exported if not name.startswith("firn_fortran_")} == declared
        needed = set(re.findall(r"^ + U (\w+)", table, re.M))
        assert "MPI_Isend" in needed
        assert not needed & {"MPI_Abort", "GOMP_parallel", "sigaction", "omp_set_num_threads"}


def test_manual_names_every_option():
    manual = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    for option in re.findall(r'\{"(--[\w-]+)"', (ROOT / "cli/options/options.c").read_text()):
        assert f"`{option}" in manual, option
