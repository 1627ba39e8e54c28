"""Code with a function's lines that is no entry to it. Hits are counted by gdb, in a real run."""

import pytest
from support.dwarf_writer import DW, Die, Form, Unit, sequence, write_program
from support.elf_writer import TEXT, Symbol
from support.programs import line_of, symbol_addresses
from support.replay import replay


@pytest.fixture(scope="module")
def hits(dwfind):
    def count(program, *points):
        probes = [word for n, point in enumerate(points) for word in ("-D", f"p{n}={point}")]
        events = replay(program, dwfind(program, "--json", *probes).records)
        return [len(events.get(f"p{n}", [])) for n in range(len(points))]

    return count


def addresses(dwfind, program, point):
    return [int(site["address"], 16) for site in dwfind(program, "--json", "-P", point).records]


def numbered_lines(dwfind, program, function):
    """Those with code, counted from the declaration, in the only listing."""
    lines = dwfind(program, "-L", function).lines
    assert sum(line.startswith("<") for line in lines) == 1
    return {int(line[:7]) for line in lines[1:] if line[:7].strip()}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_coroutine_is_entered_once_and_has_all_its_lines(dwfind, build, hits, compiler):
    program = build.case("cxx_coroutine") / compiler
    points = ("copy_file", "copy_file:2", "copy_file:4", "_Z9copy_filei:6")
    assert hits(program, *points) == [5] * 4
    assert {2, 4, 6} <= numbered_lines(dwfind, program, "copy_file")
    (listed,) = dwfind(program, "--json", "-F", "copy_file").records
    assert listed["copies"] == 1


@pytest.mark.parametrize("compiler", ["g++ -O0", "g++ -O2", "clang++-19 -O2"])
def test_each_coroutine_keeps_its_own_body(build, hits, compiler):
    program = build(f"{compiler} -std=c++20 -g", "names/coroutines.cc")
    assert hits(program, "n::C::go", "go(int):3", "C::go(long):3", "tt<int>") == [2, 1, 1, 1]


def test_a_part_of_a_coroutine_can_be_named_outright(dwfind, build):
    program = build.case("cxx_coroutine") / "clang"
    part = "_Z9copy_filei.resume"
    assert addresses(dwfind, program, part) == [symbol_addresses(program)[part]]


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_an_async_function_has_the_lines_of_its_body(dwfind, build, hits, profile):
    program = build.case("rust_async") / profile
    assert hits(program, "fetch_row:1", "fetch_row:3") == [5, 5]
    assert {1, 3} <= numbered_lines(dwfind, program, "fetch_row")


def test_an_async_function_is_entered_once(build, hits):
    assert hits(build.case("rust_async") / "debug", "fetch_row") == [5]


def test_an_async_function_of_which_only_the_body_is_left(dwfind, tmp_path):
    body = Die("subprogram", name="{async_fn#0}", low_pc=TEXT, high_pc=16, decl_file=1, decl_line=5)
    scopes = Die("namespace", Die("namespace", body, name="fetch"), name="shop")
    rows = sequence(TEXT, 16, (0, 5), (4, 6))
    program = tmp_path / "prog"
    write_program(program, Unit(scopes, files=["a.rs"], lines=[rows], language=DW["LANG_Rust"]))
    assert addresses(dwfind, program, "shop::fetch:1") == [TEXT + 4]
    (entry,) = dwfind(program, "--json", "-P", "fetch").records
    assert entry["notes"] == ["inexact-count"] and "resumed" in entry["messages"][0]


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O1", "g++ -O1"])
def test_an_openmp_region_has_the_lines_of_its_function(build, hits, compiler):
    program = build(f"{compiler} -g -fopenmp", "names/openmp.c")
    assert hits(program, "spread", "spread:5", "spread:7") == [5, 15, 5]


@pytest.mark.parametrize("compiler", ["clang", "clang-19", "clang-19 -x c++"])
def test_clangs_openmp_regions(dwfind, build, compiler):
    library = build(f"{compiler} -O2 -g -fopenmp -fPIC -shared -nostdlib", "names/openmp.c")
    (entry,) = (at for name, at in symbol_addresses(library).items() if name.endswith(("spread", "spreadi")))
    assert addresses(dwfind, library, "spread") == [entry]
    for text in ("sink = i;", "sink = 7;"):
        line = line_of("names/openmp.c", text)
        by_file = addresses(dwfind, library, f"openmp.c:{line}")
        assert addresses(dwfind, library, f"spread:{line - 2}") == by_file


def test_the_body_of_a_go_range_over_a_function(dwfind, tmp_path):
    """As Go 1.23 and later write it."""
    places = [("main.total", TEXT, 10), ("main.total-range1", TEXT + 16, 12)]
    dies = [
        Die("subprogram", name=Form("string", name), low_pc=at, high_pc=16, decl_file=1, decl_line=n)
        for name, at, n in places
    ]
    rows = sequence(TEXT, 32, (0, 10), (4, 11), (8, 15), (16, 12), (20, 13))
    unit = Unit(*dies, files=["a.go"], lines=[rows], language=DW["LANG_Go"], producer="Go")
    program = tmp_path / "prog"
    write_program(program, unit, symbols=[Symbol(name, at, 16) for name, at, _ in places])
    points = ("main.total", "main.total:3", "main.total:5", "main.total-range1")
    found = [addresses(dwfind, program, point) for point in points]
    assert found == [[TEXT], [TEXT + 20], [TEXT + 8], [TEXT + 16]]


@pytest.mark.parametrize("name", ["prog", "reversed"])
def test_the_entry_block_may_be_listed_last(dwfind, build, hits, name):
    program = build.case("block_sections") / name
    assert addresses(dwfind, program, "work") == [symbol_addresses(program)["work"]]
    assert hits(program, "work") == [10]


def test_an_entry_that_bolt_left_behind_is_not_believed(build, hits):
    points = ("work", "scale", "work:4", "scale:2", "scale:4")
    assert hits(build.case("bolt") / "prog", *points) == [10, 7, 7, 7, 1]
