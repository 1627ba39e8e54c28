"""A line's hits, from callgrind and ptrace, against the runs that a coverage build counts."""

import functools
import json
import re
from itertools import compress, product

import pytest
from support.hits import hits_of
from support.programs import TESTDATA
from support.running import run

WAYS = "lines/ways.c"
COMPILERS = ["gcc -O2", "gcc -O1", "gcc -O3", "gcc -Os", "gcc -O0", "clang -O2", "clang-19 -O2"]
# Here the code and the rows do not tell, so there is no site, or a note.
UNTOLD = {
    ("clang", "break of a macro's loop"),
    ("clang", "test in a macro's loop"),
    ("clang", "case"),
    ("clang", "after a jump or a move"),
    ("clang", "first of joined tests"),
    ("clang", "second of joined tests"),
    ("clang", "after a fork in a shared tail"),
    ("clang", "in copies that share their end"),
    ("gcc", "after tests that a way skips"),
    ("gcc", "after a call that may be another case's"),
    ("gcc", "after a call that another case shares"),
    ("gcc", "before statement rows at a join"),
    ("gcc", "after a header's macro"),
    ("gcc", "moved assignment"),
    ("gcc", "after a fork in a shared tail"),
    ("gcc", "in copies that share their end"),
    *product(("clang", "gcc"), ("one of two like cases", "the other of two like cases")),
    *product(("clang", "gcc"), ("one of two cases with one effect", "the other of two cases with one effect")),
    *product(("clang", "gcc"), ("in a copy that joins another", "in a copy that runs into another")),
    *product(("clang", "gcc"), ("in copies with one entry", "in a copy that is merged from others")),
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
    data.unlink()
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
    if (compiler.split("-")[0].strip(), tag) in UNTOLD:
        assert hits in (0, runs[TAGS[tag]]) or "inexact-count" in notes
    else:
        assert (hits, notes) == (runs[TAGS[tag]], [])


def test_lines_are_true_on_aarch64(dwfind, build, runs, tmp_path):
    """QEMU logs each instruction with the flags before it, which tell each condition's outcome."""
    program = build("aarch64-linux-gnu-gcc -O2 -g -static", WAYS)
    points = (f"-Pways.c:{line}" for line in TAGS.values())
    sites = dwfind(program, "--json", "--branches", *points, status=None).records
    code = run("aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", program).out
    texts = {int(at, 16): text for at, text in re.findall(r"^ +(\w+):\t(.*)", code, re.M)}
    addresses = [int(site["address"], 16) for site in sites]
    watched = f"{min(addresses):#x}..{max(addresses) + 0x400:#x}"
    stepping = "-one-insn-per-tb" if "-one-insn" in run("qemu-aarch64", "-h", status=None).out else "-singlestep"
    run("qemu-aarch64", stepping, "-d", "cpu,nochain", "-dfilter", watched, "-D", tmp_path / "log", program)
    states = re.findall(r"PC=(\w+).*?PSTATE=\w+ ([NZCV-]{4})", (tmp_path / "log").read_text(), re.S)
    hits = dict.fromkeys(TAGS.values(), 0)
    for (pc, flags), (following, _) in zip(states, states[1:] + [("0", "")]):
        text = texts[int(pc, 16)]
        for site in compress(sites, map(int(pc, 16).__eq__, addresses)):
            is_taken = int(following, 16) != int(pc, 16) + 4
            if site["branch"] and re.match("cs|cinc|cneg", text):
                is_taken = aarch64_holds(re.search(r", (\w\w)\b\s*(//.*)?$", text)[1], flags)
            hits[site["line"]] += site["branch"] in (None, "taken" if is_taken else "not-taken")
    assert {site["branch"] for site in sites} == {None, "taken", "not-taken"}
    # There, one branch tests two conditions by a conditional compare, and the move's test has the line of an arm.
    told = {t: line for t, line in TAGS.items() if not re.search("joined|jump or a move", t) and ("gcc", t) not in UNTOLD}
    assert {tag: hits[line] for tag, line in told.items()} == {tag: runs[line] for tag, line in told.items()}
    noted = {site["line"] for site in sites if site["notes"]}
    assert [tag for tag, line in TAGS.items() if hits[line] not in (0, runs[line]) and line not in noted] == []


def aarch64_holds(condition, flags):
    n, z, c, v = (flag != "-" for flag in flags)
    tests = {"eq ne": z, "cs cc": c, "mi pl": n, "hi ls": c and not z, "ge lt": n == v, "gt le": n == v and not z}
    return next(holds == pair.startswith(condition) for pair, holds in tests.items() if condition in pair.split())
