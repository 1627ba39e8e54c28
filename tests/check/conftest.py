"""A small program of three units, healthy and with GCC bug 97060."""

import pytest
from support.bug_97060 import unmark_declarations


@pytest.fixture(scope="session")
def healthy(build):
    return build("gcc -O2 -g", "check/caller.c", "check/hooks.c", "check/names.c")


@pytest.fixture(scope="session")
def broken(healthy, tmp_path_factory):
    return unmark_declarations(healthy, tmp_path_factory.mktemp("broken") / "prog")
