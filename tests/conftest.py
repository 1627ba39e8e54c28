"""Fixtures that all tests share. A skipped test counts as a failure."""

import os

import pytest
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


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
