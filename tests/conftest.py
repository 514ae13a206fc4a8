"""Fixtures, and the closing line."""

import os
from pathlib import Path

import pytest
from cluster import hosts, make_hosts  # noqa: F401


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
