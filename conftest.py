"""What keeps the whole suite quick: warm processes, one thread a process, and the longest files first."""

import gc
import os
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.support import warm
from tests.support.site import PLUGINS

# These kill processes or walk their tree, so their fork servers are real children. A new test uses the marker `cold`.
COLD = (
    "tests/service/test_chaos.py",
    "tests/service/test_service.py",
    "tests/scheduling/test_local.py::test_the_same_command_finishes_a_run_that_was_interrupted_or_killed",
)
# They start first, so that no core is idle at the end.
LONGEST = (
    "tests/test_findings.py",
    "tests/service/test_service.py",
    "tests/generate/test_fuzz.py",
    "tests/service/test_chaos.py",
    "tests/supervisor/test_isolation.py",
    "tests/catalog/test_waivers.py",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "cold: its fork servers import the frameworks themselves, as real children")
    # As in an executor. A framework's idle threads spin, and take the cores from the other processes.
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    config.option.loadscopereorder = False
    if "TEST_WARM" not in os.environ:
        started = ExitStack()
        config.add_cleanup(started.close)
        os.environ["TEST_WARM"] = started.enter_context(warm.serving())
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PLUGINS)]))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    # What is imported lives on, so looking through it for garbage only costs time.
    gc.disable()
    # Importing Paddle sets variables, which users' commands would not have.
    before = dict(os.environ)
    try:
        return (yield)
    finally:
        os.environ.clear()
        os.environ.update(before)
        gc.freeze()
        gc.enable()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist hands out files in this order. A file of many tests has short ones, which fill the gaps at the end."""
    if hasattr(config, "workerinput"):
        files = {item: item.nodeid.partition("::")[0] for item in items}
        counts, ranks = Counter(files.values()), {file: rank for rank, file in enumerate(LONGEST)}
        items.sort(key=lambda item: (ranks.get(files[item], len(ranks)), counts[files[item]], files[item]))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    os.environ["TEST_COLD"] = "1" if item.nodeid.startswith(COLD) or item.get_closest_marker("cold") else ""
