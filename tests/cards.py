"""The GPU under test: the fake one, or a real card with whatever libraries its host has."""

import ctypes
import functools
from dataclasses import dataclass

from harness import FAULTY, report

LIBRARIES = {"nccl": "libnccl.so.2", "nvshmem": "libnvshmem_host.so.3"}


@functools.cache
def machine():
    run = report("probe", 4)["run"]
    assert "gpus" in run, "there is no GPU"
    return run


@functools.cache
def can_load(name):
    try:
        return bool(ctypes.CDLL(name))
    except OSError:
        return False


@dataclass
class Card:
    real: bool

    @property
    def shared(self):
        return not self.real or machine()["gpu_shared"]

    @property
    def mps(self):
        return not self.real or machine()["mps"]

    def usable(self, engines):
        """Those that must run, given that the MPI takes device pointers."""
        return [
            engine
            for engine in engines
            if not (self.real and engine in LIBRARIES and not can_load(LIBRARIES[engine]))
            and not (engine == "nvshmem" and self.shared and not self.mps)
        ]

    def launch(self, program):
        """The arguments that start `firn` or `library` on it."""
        fake, real = {"firn": (FAULTY, "firn"), "library": ("tests/library", "tests/library-gpu")}[
            program
        ]
        return {"program": real if self.real else fake, "env": {}}
