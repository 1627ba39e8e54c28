"""Without the source, the flow graph still tells a row that starts a line from one that resumes it."""

import pytest
from support.hits import hits_of
from support.programs import line_of

ROWS = "lines/rows.c"
CALLS = 40


@pytest.fixture(scope="module")
def sites_of(dwfind, build):
    program = build("clang-19 -O2 -g -no-pie -w -fdebug-prefix-map=/=/absent/", ROWS)
    return lambda text: (program, dwfind(program, "--json", "-P", f"rows.c:{line_of(ROWS, text)}").records)


def test_a_loop_is_reached_once(sites_of):
    assert hits_of(*sites_of("/* a loop */")) == CALLS


@pytest.mark.parametrize("text", ["/* in two rounds */", "/* on two ways */"])
def test_a_row_that_may_do_either_is_kept_with_a_note(sites_of, text):
    _, sites = sites_of(text)
    assert sorted(site["notes"] for site in sites) == [[], ["inexact-count"]]
