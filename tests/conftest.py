"""Fixtures that all tests share. A skipped test counts as a failure."""

import os

import pytest
from support.corpus import KERNELS
from support.programs import Builder
from support.running import run_dwfind


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    os.environ["DEBUGINFOD_URLS"] = ""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    # Otherwise files would be found in the user's own cache of perf.
    os.environ["PERF_BUILDID_DIR"] = str(tmp_path_factory.mktemp("perf-cache"))


@pytest.fixture(scope="session")
def dwfind():
    return run_dwfind


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("programs"))


@pytest.fixture(scope="module", params=KERNELS, ids=lambda kernel: kernel.name)
def kernel(request):
    """Runs a test once for each kernel in $DWFIND_KERNELS, which by default are 6.1 and 6.12."""
    return request.param


def pytest_collection_modifyitems(config, items):
    if not any(kernel.name == "sid" for kernel in KERNELS):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("sid")])
        items[:] = [item for item in items if not item.get_closest_marker("sid")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
