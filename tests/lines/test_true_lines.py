"""A line's hits, from callgrind and ptrace, against the runs that a coverage build counts."""

import functools
import json
import re

import pytest
from support.hits import hits_of
from support.programs import TESTDATA
from support.running import run

WAYS = "lines/ways.c"
COMPILERS = ["gcc -O2", "gcc -O1", "gcc -O3", "gcc -Os", "gcc -O0", "clang -O2", "clang-19 -O2"]
# Here the code and the rows do not tell, so there is no site, or a note.
UNTOLD = {
    ("clang", "break of a macro's loop"),
    ("clang", "case"),
    ("clang", "first of joined tests"),
    ("clang", "second of joined tests"),
    ("gcc -O1", "moved assignment"),
}
TAGS = {
    found[1]: number
    for number, line in enumerate((TESTDATA / WAYS).read_text().split("\n"), 1)
    if (found := re.search(r"/\* probe: (.*) \*/", line))
}


@pytest.fixture(scope="module")
def runs(build):
    program = build("gcc -O0 --coverage -Dalways_inline=noinline -w", WAYS)
    run(program)
    (data,) = program.parent.glob("*.gcda")
    (source,) = json.loads(run("gcov", "--json-format", "--stdout", data).out)["files"]
    return {line["line_number"]: line["count"] for line in source["lines"]}


@pytest.fixture(scope="module")
def probe(dwfind, build):
    @functools.cache
    def every_line(compiler):
        program = build(f"{compiler} -g -no-pie", WAYS)
        points = (f"-Pways.c:{line}" for line in TAGS.values())
        return program, dwfind(program, "--json", "--branches", *points, status=None).records

    def hits_and_notes(compiler, tag):
        program, sites = every_line(compiler)
        own = [site for site in sites if site["line"] == TAGS[tag]]
        return hits_of(program, own), [note for site in own for note in site["notes"]]

    return hits_and_notes


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_line_fires_when_it_runs_and_only_then(probe, runs, compiler, tag):
    assert runs[TAGS[tag]] > 0
    hits, notes = probe(compiler, tag)
    if (compiler.split("-")[0].strip(), tag) in UNTOLD or (compiler, tag) in UNTOLD:
        assert hits == 0 or notes == ["inexact-count"] * len(notes) != []
    else:
        assert (hits, notes) == (runs[TAGS[tag]], [])
