"""A probe's hits, from callgrind, against the calls and lines that a coverage build counts."""

import json

import pytest
from support.hits import hits_of
from support.programs import line_of, symbol_addresses
from support.running import run

SHAPES = "entries/shapes.c"
# valgrind 3.19 cannot read clang's DWARF 5.
COMPILERS = ["gcc -O2", "gcc -O3", "gcc -Os", "gcc -O2 -fno-pie", "clang -O2", "clang -O1"]
INLINED = ["threaded", "unrolled", "rotated", "looping", "switching", "in_case", "hoisted"]
INLINED += ["one_line", "inner_of_macro"]
LINES = ["in each round", "a macro", "resumed", "now and then", "only a call"]


@pytest.fixture(scope="module")
def coverage(build):
    program = build("gcc -O0 --coverage -fno-inline -Dalways_inline=noinline -w", SHAPES)
    run(program)
    (data,) = program.parent.glob("*.gcda")
    (source,) = json.loads(run("gcov", "--json-format", "--stdout", data).out)["files"]
    return source


@pytest.fixture(scope="module")
def calls(coverage):
    return {function["name"]: function["execution_count"] for function in coverage["functions"]}


@pytest.fixture(scope="module")
def probe(dwfind, build):
    """Gives the hits of a point, and whether any of its sites has the note."""

    def hits_and_doubt(compiler, point, *sources):
        program = build(f"{compiler} -gdwarf-4 -no-pie", *(sources or [SHAPES]))
        sites = dwfind(program, "--json", "-P", point).records
        return (
            hits_of(program, sites),
            any("inexact-count" in site["notes"] for site in sites),
        )

    return hits_and_doubt


@pytest.mark.parametrize("function", INLINED)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_call_fires_once(probe, calls, compiler, function):
    hits, is_noted = probe(compiler, function)
    assert hits == calls[function]
    # That one has no branch or call, so only GCC's entry row can vouch for its site.
    assert is_noted == (function == "hoisted" and "clang" in compiler)


@pytest.mark.parametrize("compiler", ["gcc -O2", "clang -O2"])
@pytest.mark.parametrize("function", ["threaded", "unrolled"])
def test_a_duplicated_start_gives_several_sites(dwfind, build, compiler, function):
    program = build(f"{compiler} -gdwarf-4 -no-pie", SHAPES)
    assert len(dwfind(program, "--json", "-P", function).records) > 1


@pytest.mark.parametrize("text", LINES)
@pytest.mark.parametrize("compiler", ["gcc -O0", "clang -O0", "gcc -O2", "clang -O2"])
def test_a_line_fires_once_each_time_it_is_reached(probe, coverage, compiler, text):
    line = line_of(SHAPES, f"/* {text} */")
    (expected,) = (row["count"] for row in coverage["lines"] if row["line_number"] == line)
    assert probe(compiler, f"shapes.c:{line}") == (expected, False)


@pytest.mark.parametrize("text", LINES)
@pytest.mark.parametrize("compiler", ["gcc -O0", "clang -O0", "gcc -O2", "clang -O2"])
def test_the_rows_alone_tell_as_much_of_these(probe, coverage, compiler, text):
    without_source = f"{compiler} -fdebug-prefix-map=/=/absent/"
    test_a_line_fires_once_each_time_it_is_reached(probe, coverage, without_source, text)


def test_a_line_shares_the_doubt_of_the_entry_that_it_follows(probe):
    assert probe("clang -O2", f"shapes.c:{line_of(SHAPES, 'return value * 29')}")[1]


def test_recursion_that_became_a_loop_is_noted(probe, calls):
    hits, is_noted = probe("gcc -O2", "recursive")
    assert hits < calls["recursive"] and is_noted


def test_a_loop_back_to_the_entry_is_noted(probe, calls):
    hits, is_noted = probe("gcc -O2", "spinning")
    assert hits > calls["spinning"] and is_noted


@pytest.mark.parametrize(
    "case, function, expected",
    [
        ("empty_inline", "ring_id", 1),
        ("entry_pc_order", "blend", 5),
        ("partial_inline", "drain", 6),
    ],
)
def test_cases_fire_as_often_as_their_source_calls(probe, case, function, expected):
    assert probe("gcc -O2", function, f"cases/{case}/prog.c") == (expected, False)


def test_calls_that_were_unrolled_into_one_run_of_code_are_noted(probe):
    hits, is_noted = probe("clang -O2", "blend", "cases/entry_pc_order/prog.c")
    assert hits < 5 and is_noted


@pytest.mark.parametrize(
    "case, file, function, hosts",
    [
        ("inline_and_outline", "prog", "meter", ["a", "b", "c", "meter"]),
        ("partial_inline", "prog", "drain", ["a", "b", "drain"]),
        ("lto_cross_unit", "prog", "tally", ["a", "b"]),
        ("lto_cross_unit", "prog-clang", "tally", ["a", "b"]),
        ("clang_dwarf5", "prog", "twist", ["churn"]),
        ("is_stmt_lines", "prog", "steps:7", ["steps"]),
    ],
)
def test_cases_have_one_site_in_each_copy(dwfind, build, case, file, function, hosts):
    sites = dwfind(build.case(case) / file, "--json", "-P", function).records
    assert sorted(site["symbol"] for site in sites) == hosts


def test_without_code_an_unmarked_entry_is_a_noted_guess(dwfind, build, tmp_path):
    program = build.case("entry_pc_order") / "prog-clang"
    run("objcopy", "--only-keep-debug", program, tmp_path / "debug")
    (site,) = dwfind(tmp_path / "debug", "--json", "-P", "blend").records
    rows = [line.split() for line in run("readelf", "-wL", program).lines]
    first_line = str(line_of("cases/entry_pc_order/prog.c", "sink = x"))
    assert [site["address"]] == [row[2] for row in rows if row[1:2] == [first_line]]
    assert "inexact-count" in site["notes"]


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "aarch64-linux-gnu"])
def test_unrelocated_code_has_one_site_for_a_switch(dwfind, build, target):
    relocatable = build(f"clang --target={target} -O2 -g -c", SHAPES, name="shapes.o")
    (site,) = dwfind(relocatable, "--json", "-P", "switching").records
    assert site["symbol"] == "switches" and "switches" in symbol_addresses(relocatable)


def test_a_split_off_part_is_taken_where_nothing_else_is_left(dwfind, build, tmp_path):
    program = build("gcc -O2 -gdwarf-4 -no-pie", SHAPES)
    run("objcopy", "--redefine-sym", "has_lines=has_lines.part.0", program, tmp_path / "split")
    (site,) = dwfind(tmp_path / "split", "--json", "-P", "has_lines").records
    assert int(site["address"], 16) == symbol_addresses(program)["has_lines"]
    assert "inexact-count" in site["notes"]


@pytest.mark.parametrize(("function", "hits", "is_noted"), [("descends", 1, True), ("counts", 7, False)])
@pytest.mark.parametrize("compiler", ["g++ -O2", "clang++ -O2 -fno-unroll-loops"])
def test_recursion_that_became_a_loop_is_noted_and_a_for_loop_is_not(probe, compiler, function, hits, is_noted):
    assert probe(compiler, function, "entries/rounds.cc") == (hits, is_noted)
