"""-D by source name, in the small programs that are modelled on bug reports."""

import re

import pytest
from support.programs import TESTDATA, line_of, symbol_addresses
from support.running import run


def symbols_probed(dwfind, program, probe):
    records = dwfind("--json", "-P", probe, program).records
    assert {int(r["address"], 16) for r in records} <= set(symbol_addresses(program).values())
    lines = dwfind("-D", probe, program).lines
    assert [line.rpartition(":")[2] for line in lines] == [r["file_offset"] for r in records]
    assert all(re.match(r"p:\w+/[A-Za-z_]\w* ", line) for line in lines)
    return sorted(record["symbol"] for record in records)


@pytest.mark.parametrize("program", ["prog", "prog-clang"])
def test_cxx(dwfind, build, program):
    program = build.case("cxx_names") / program
    assert symbols_probed(dwfind, program, "depot::Bin::fill") == [
        "_ZN5depot3Bin4fillEPKc",
        "_ZN5depot3Bin4fillEi",
    ]
    assert symbols_probed(dwfind, program, "twice") == [
        "_ZN5depot5twiceIiEET_S1_",
        "_ZN5depot5twiceIlEET_S1_",
    ]


@pytest.mark.parametrize("probe, word, count", [("yard::gate::admit", "5admit", 1), ("echo", "4echo", 2)])
def test_rust(dwfind, build, probe, word, count):
    symbols = symbols_probed(dwfind, build.case("rust_names") / "libyard.so", probe)
    assert len(set(symbols)) == count and all(f"4yard4gate{word}" in name for name in symbols)


def test_a_function_of_which_clang_left_no_trace(dwfind, build):
    result = dwfind("-D", "ring_id r", build.case("empty_inline") / "prog-clang", status=1)
    assert "clang records no instance" in result.err


def starts(dwfind, program, name):
    return sorted(int(site["address"], 16) for site in dwfind(program, "--json", "-P", name).records)


def symbols_of_sites(dwfind, program, name):
    return sorted(site["symbol"] for site in dwfind(program, "--json", "-P", name).records)


def starts_of_symbols(program, pattern):
    found = sorted(at for name, at in symbol_addresses(program).items() if re.search(pattern, name))
    assert found
    return found


@pytest.mark.parametrize(
    "program, name, symbols",
    [
        ("simple", "plain<long>", r"^_Z5plainI(Tk3Num)?lE"),
        ("simple", "bump<int>", r"^_Z4bumpI(Tk3Num)?i"),
        ("folded", "bump", r"^_Z4bump"),
    ],
)
def test_templates_with_constraints(dwfind, build, program, name, symbols):
    program = build.case("concept_names") / program
    assert starts(dwfind, program, name) == starts_of_symbols(program, symbols)


@pytest.mark.parametrize(
    "name, elements",
    [
        ("std::vector<*>::push_back", ["PKc", "i", "N5depot3BinE"]),
        ("vector<depot::*>::push_back", ["N5depot3BinE"]),
        ("vector<B?n>::push_back", ["N5depot3BinE"]),
        ("vector<*char*>::push_back", ["PKc"]),
        ("vector<const char*>::push_back", ["PKc"]),
        ("vector<*, allocator<int>>::push_back", ["i"]),
    ],
)
def test_globs_among_template_arguments(dwfind, build, name, elements):
    program = build("g++ -g", "names/vectors.cc")
    symbols = f"^_ZNSt6vectorI({'|'.join(elements)})Sa.*9push_back"
    assert starts(dwfind, program, name) == starts_of_symbols(program, symbols)


def test_a_star_after_a_type_is_a_pointer(dwfind, build):
    dwfind(build("g++ -g", "names/vectors.cc"), "-P", "vector<int*>::push_back", status=1)


@pytest.mark.parametrize(
    "name", ["example.com/shop/codec.v2.Decode", "example.com/shop/codec%2ev2.Decode", "codec.Decode"]
)
def test_a_go_package_whose_path_ends_in_a_version(dwfind, build, name):
    program = build.case("go_package_names") / "prog"
    assert starts(dwfind, program, name) == starts_of_symbols(program, r"v2\.Decode$")


def test_one_instance_of_a_go_generic(dwfind, build):
    program = build.case("go_values") / "generic"
    instances = {n: at for n, at in symbol_addresses(program).items() if n.startswith("main.Max[")}
    assert len(instances) == 2
    assert symbols_of_sites(dwfind, program, "main.Max") == sorted(instances)
    for name, address in instances.items():
        assert symbols_of_sites(dwfind, program, name) == [name]
        assert int(dwfind(program, "--json", "-A", name).records[0]["address"], 16) == address


@pytest.mark.parametrize(
    "name, symbol",
    [
        ("Bin::fill(int units)", "_ZN5depot3Bin4fillEi"),
        ("fill(const char *)@prog.cc", "_ZN5depot3Bin4fillEPKc"),
        ("twice<long>", "_ZN5depot5twiceIlEET_S1_"),
    ],
)
def test_addresses_and_cfi_take_the_names_of_probe_points(dwfind, build, name, symbol):
    program = build.case("cxx_names") / "prog"
    (answer,) = dwfind(program, "--json", "-A", f"{name}+1").records
    assert int(answer["address"], 16) == symbol_addresses(program)[symbol] + 1
    assert dwfind(program, "--cfi", name).out == dwfind(program, "--cfi", symbol).out


def test_a_stub_is_named_after_its_function(dwfind, build):
    program = build.case("plt_names") / "prog"
    stub = re.search(r"^(\w+) <labs@plt>:", run("objdump", "-d", program).out, re.M)[1]
    (answer,) = dwfind(program, "--json", "-A", f"0x{stub}").records
    assert [frame["function"] for frame in answer["frames"]] == ["labs@plt"]


@pytest.mark.parametrize("query", [("-P", "f:3"), ("-P", "f:5"), ("-L", "f"), ("-L", "main")])
def test_line_tables_alone_give_the_lines_of_full_debuginfo(dwfind, build, query):
    folder = build.case("line_tables_only")
    terse, full = (dwfind(folder / name, *query) for name in ("lines", "full"))
    assert (terse.out, terse.err) == (full.out, "")


def test_lines_of_a_function_that_has_no_die(dwfind, build):
    program = build("clang-19 -O1 -gline-tables-only", "names/openmp.c")
    (site,) = dwfind(program, "--json", "-P", "spread:7").records
    assert site["line"] == line_of("names/openmp.c", "sink = 7;")


def test_lines_that_count_from_the_first_row_are_warned_of(dwfind, build):
    gone = f"-fdebug-prefix-map={TESTDATA}=/gone"
    program = build(f"clang-19 -O2 -gline-tables-only {gone}", "cases/line_tables_only/prog.c")
    assert "count from its first line of code" in dwfind(program, "-P", "f:1").err


def test_an_inherited_constructor_bears_the_name_of_its_own_class(dwfind, build):
    program = build("g++ -g", "names/generated.cc")
    (site,) = dwfind(program, "--json", "-P", "Heir::Heir").records
    assert site["function"] == "Heir::Heir" and "CI" in site["symbol"]
