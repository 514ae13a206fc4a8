"""Fixtures, and the closing line."""

import os
import tempfile
from pathlib import Path

import pytest
from cluster import hosts, make_hosts  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def own_temporary_folder():
    """Open MPI's launches make and remove one folder in TMPDIR, so parallel workers would race.
    pytest's own folders have names too long for the sockets that go in it."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder)
        yield


@pytest.fixture
def shared():
    """The folder of outside graphs, which are not ours to ship."""
    folder = os.environ.get("FIRN_SHARED")
    if not folder or not Path(folder, "graphs").is_dir():
        pytest.skip("FIRN_SHARED does not name a folder of reference graphs")
    return Path(folder).resolve()


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
        )
        print(
            f"{passed} passed, {failed + errors} failed"
            + (f", {skipped} skipped" if skipped else "")
        )
