"""How branch sites, FUNC:* and columns show in each action, with the source and without."""

import re
import shutil

import pytest
from support.hits import hits_of
from support.programs import TESTDATA, instructions, line_of
from support.running import run

WAYS = "lines/ways.c"
BRANCH_LINE = line_of(WAYS, "probe: continue")


@pytest.fixture(scope="module")
def program(build):
    return build("gcc -O2 -g -no-pie", WAYS)


def test_a_branch_site_is_a_conditional_jump(dwfind, program):
    (site,) = dwfind(program, "--json", "--branches", "-P", f"ways.c:{BRANCH_LINE}").records
    texts = {address: text for address, _, text in instructions(program, "loops")}
    assert re.match(r"j(?!mp)", texts[int(site["address"], 16)])
    assert site["branch"] in ("taken", "not-taken")
    shown = dwfind(program, "--branches", "-P", f"ways.c:{BRANCH_LINE}").out
    assert f"only when the branch is {site['branch'].replace('-', ' ')}" in shown


@pytest.mark.parametrize("action", [["-P"], ["-V"], ["-D"], ["--branches", "-D"]])
def test_without_its_condition_it_is_refused_with_what_would_work(dwfind, program, action):
    refused = dwfind(program, *action, f"ways.c:{BRANCH_LINE}", status=1)
    assert refused.out == ""
    assert "conditional jump" in refused.err and "--format=bpftrace" in refused.err


def test_a_line_with_both_kinds_keeps_its_plain_sites_with_a_note(dwfind, program):
    points = [f"ways.c:{line_of(WAYS, f'probe: {tag} ')}" for tag in ("and", "or", "inlined check", "inlined success")]
    answers = {p: dwfind(program, "--json", "--branches", "-P", p).records for p in points}
    mixed = [p for p, sites in answers.items() if len({not site["branch"] for site in sites}) == 2]
    assert mixed
    for point in mixed:
        plain = dwfind(program, "--json", "-P", point).records
        assert [s["address"] for s in plain] == [s["address"] for s in answers[point] if not s["branch"]]
        assert all("inexact-count" in site["notes"] for site in plain)
        assert "branch" in [skipped["code"] for skipped in plain[0]["skipped"]]


def test_a_listing_marks_branch_lines_only_on_request(dwfind, program):
    number = BRANCH_LINE - line_of(WAYS, "int loops(")
    assert f"{number:7}? \t\t\tcontinue;" in dwfind(program, "--branches", "-L", "loops").out
    assert f"\n{'':9}\t\t\tcontinue;" in dwfind(program, "-L", "loops").out
    (listing,) = dwfind(program, "--json", "-L", "loops").records
    assert {"line": BRANCH_LINE, "sites": 1} in listing["branch_lines"]
    assert BRANCH_LINE not in [line["line"] for line in listing["lines"]]


def test_why_names_the_way_out(dwfind, program):
    out = dwfind(program, "--branches", "--why", f"ways.c:{BRANCH_LINE}").out
    assert re.search(r"the way out of the condition.*taken", " ".join(out.split()))


def test_every_line_has_the_sites_that_it_has_alone(dwfind, program):
    def places(*points):
        sites = dwfind(program, "--json", "--branches", *points).records
        return sorted((site["line"], site["address"], site["branch"] or "") for site in sites)

    together = places("-Pcleans_up:*")
    lines = {line for line, _, _ in together}
    assert {line_of(WAYS, f"probe: {tag} */") for tag in ("goto", "else", "after a label")} < lines
    assert together == places(*(f"-Pways.c:{line}" for line in lines))


def test_each_line_is_an_event_of_its_own(dwfind, program):
    records = dwfind(program, "--json", "-D", "cleans_up:*").records
    first = line_of(WAYS, "int cleans_up(")
    assert {r["event"] for r in records if r["line"] > first} == {
        f"cleans_up_L{r['line'] - first}" for r in records if r["line"] > first
    }


def test_a_column_picks_one_statement(dwfind, build, program):
    line = line_of(WAYS, "probe: two on a line")
    column = (TESTDATA / WAYS).read_text().split("\n")[line - 1].index("return") + 1

    def hits(point):
        return hits_of(program, dwfind(program, "--json", "--branches", "-P", point).records)

    calls, others = hits("two_statements"), hits(f"ways.c:{line + 1}")
    assert calls == hits(f"ways.c:{line}") == hits(f"ways.c:{line}:2") == 97
    assert 0 < hits(f"ways.c:{line}:{column}") == calls - others
    assert "column 99" in dwfind(program, "-P", f"ways.c:{line}:99", status=1).err
    assert "columns count from 1" in dwfind(program, "-P", f"ways.c:{line}:0", status=2).err


@pytest.fixture
def copy(tmp_path):
    """A source that the test may change, and the program built from it."""
    shutil.copy(TESTDATA / "lines/ways.h", tmp_path)
    source = shutil.copy(TESTDATA / WAYS, tmp_path)
    run("gcc", "-O2", "-g", "-no-pie", source, "-o", tmp_path / "prog")
    return tmp_path / "ways.c", tmp_path / "prog"


def test_without_the_source_it_says_what_that_would_give(dwfind, copy):
    source, program = copy
    source.unlink()
    error = dwfind(program, "--branches", "-P", f"ways.c:{BRANCH_LINE}", status=1).err
    assert "With its source" in error and "-s DIR" in error


def test_without_the_source_a_row_in_a_block_of_its_own_is_taken(dwfind, copy):
    source, program = copy
    point = f"ways.c:{line_of(WAYS, 'probe: first check')}"
    with_source = hits_of(program, dwfind(program, "--json", "-P", point).records)
    source.unlink()
    assert hits_of(program, dwfind(program, "--json", "-P", point).records) == with_source > 0
    assert "The source would give more" in dwfind(program, "-P", point).err


def test_an_edited_source_is_not_believed(dwfind, copy):
    source, program = copy
    source.write_text(source.read_text().replace("\tint i, sum = 0;\n", "\tint i;\n\tint sum = 0;\n"))
    (listing,) = dwfind(program, "--json", "-L", "loops").records
    assert listing["branch_lines"] == []
    site, *_ = dwfind(program, "--json", "-P", "loops:4").records
    assert [caveat["code"] for caveat in site["caveats"]] == ["no-source"]


@pytest.mark.parametrize("save", [lambda text: text.replace(b"\n", b"\r\n"), lambda text: b"\xef\xbb\xbf" + text])
def test_a_source_as_windows_saves_it_gives_the_same_sites(dwfind, copy, save):
    source, program = copy
    before = dwfind(program, "--branches", "-P", "*:*").out
    source.write_bytes(save(source.read_bytes()))
    assert dwfind(program, "--branches", "-P", "*:*").out == before
