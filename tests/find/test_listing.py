"""-L, -P and -F on compiled programs: where listings end, and which lines they number."""

import re

import pytest
from support.bug_97060 import unmark_declarations
from support.programs import TESTDATA, line_of, symbol_addresses
from support.running import run

GAUGE, SCALE, HEADER = "listing/gauge.c", "listing/scale.c", "listing/gauge.h"
MEASURE = line_of(GAUGE, "int measure")
MATRIX = [
    f"{compiler} {level} {debug}"
    for compiler in ("gcc", "clang")
    for level, debug in [
        *((level, f"-gdwarf-{version}") for level in ("-O0", "-O2") for version in (2, 3, 4, 5)),
        *(("-O2", f"-gdwarf-{version} -flto") for version in (4, 5)),
    ]
]


def source_lines(source):
    return (TESTDATA / source).read_text().split("\n")


def marked_extents(source):
    marks = {"FIRST": {}, "LAST": {}}
    for number, line in enumerate(source_lines(source)[1:], 2):
        for mark, name in re.findall(r"(FIRST|LAST) (\S+)", line):
            marks[mark][name] = number
    return {name: (first, marks["LAST"][name]) for name, first in marks["FIRST"].items()}


def assert_extents(dwfind, program, source, prefix=""):
    expected = marked_extents(source)
    queries = [word for name in expected for word in ("-L", name)]
    records = dwfind("--json", "--strict", *queries, program).records
    found = [(r["function"], (r["decl_line"], r["end_line"])) for r in records]
    assert found == [(prefix + name, extent) for name, extent in expected.items()]


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"])
@pytest.mark.parametrize("source", ["listing/braces.c", "listing/braces.cc"])
def test_listings_end_at_the_closing_brace(dwfind, build, compiler, source):
    assert_extents(dwfind, build(f"{compiler} -g -w -shared -fPIC", source), source)


def test_a_name_may_stand_below_its_scope(dwfind, build):
    source = "listing/braces.cc"
    program = build("gcc -O2 -g -w -shared -fPIC", source)
    (record,) = dwfind("--json", "--strict", "-L", "insert", program).records
    assert record["end_line"] == line_of(source, "return value + sink") + 2


@pytest.mark.parametrize("compiler", ["gcc -O0", "clang -O0", "clang -O2"])
def test_a_lambda_ends_at_its_own_brace(dwfind, build, compiler):
    source = "listing/braces.cc"
    program = build(f"{compiler} -g -w -shared -fPIC", source)
    records = dwfind("--json", "--strict", "-L", "operator()", program).records
    first, second = line_of(source, "[](int n)"), line_of(source, "[argc](int n)")
    lambdas = [(r["decl_line"], r["end_line"]) for r in records if r["function"].startswith("main")]
    assert lambdas == [(first, second), (second, second)]


def test_rust_listings_end_at_the_closing_brace(dwfind, build):
    source = "listing/braces.rs"
    assert_extents(dwfind, build("rustc -g -O", source), source, prefix="braces::")


def test_go_listings_end_at_the_closing_brace(dwfind, tmp_path):
    source = "listing/braces.go"
    run("go", "build", "-o", tmp_path / "prog", TESTDATA / source, env={"CGO_ENABLED": 0})
    assert_extents(dwfind, tmp_path / "prog", source)
    (leaf,) = dwfind("--json", "--strict", "-L", "main.leaf", tmp_path / "prog").records
    assert leaf["end_line"] == line_of(source, "The end of leaf")
    (relay,) = dwfind("--json", "--strict", "-L", "main.relay", tmp_path / "prog").records
    assert relay["end_line"] == line_of(source, "The end of relay")
    assert relay["lines"][-1]["line"] == line_of(source, "The call in relay")


def statement_lines(program, file_name):
    rows = (row.split() for row in run("readelf", "-W", "--debug-dump=decodedline", program).lines)
    statements = (row for row in rows if len(row) > 3 and row[-1] == "x" and row[1].isdigit())
    return {int(row[1]) for row in statements if row[0].split("/")[-1] == file_name}


@pytest.fixture(params=MATRIX)
def any_build(request, build):
    linker = " -fuse-ld=lld" if re.match("clang.*-flto", request.param) else ""
    return build(request.param + linker, GAUGE, SCALE)


@pytest.fixture
def gauge(build):
    return build("gcc -O2 -g", GAUGE, SCALE)


def test_numbered_lines_are_statements_and_calls_of_inlined_functions(dwfind, any_build):
    (record,) = dwfind("--json", "--strict", "-L", "measure", any_build).records
    end = line_of(GAUGE, "return sink;") + 1
    assert (record["decl_line"], record["end_line"]) == (MEASURE, end)
    statements = {line for line in statement_lines(any_build, "gauge.c") if MEASURE <= line <= end}
    # As with perf, the declaration line stands for the entry, in place of the opening brace.
    expected = statements - {MEASURE + 1} | {MEASURE, line_of(GAUGE, "record(n)")}
    assert {line["line"] for line in record["lines"]} == expected

    queries = [word for line in expected for word in ("-P", f"measure:{line - MEASURE}")]
    sites = [site["line"] for site in dwfind("--json", *queries, any_build).records]
    assert {line["line"]: line["sites"] for line in record["lines"]} == {
        line: sites.count(line) for line in expected
    }


def test_functions_and_their_sites(dwfind, any_build):
    records = dwfind("--json", "-F", "helper|record|measure|only_*", any_build).records
    assert [
        (r["function"], r["file"], r["decl_line"], r["copies"], r["inlined"]) for r in records
    ] == [
        ("helper", str(TESTDATA / GAUGE), line_of(GAUGE, "int helper"), 1, 0),
        ("helper", str(TESTDATA / SCALE), line_of(SCALE, "int helper"), 1, 0),
        ("measure", str(TESTDATA / GAUGE), MEASURE, 1, 0),
        ("record", str(TESTDATA / HEADER), line_of(HEADER, "void record"), 0, 3),
    ]
    entry, *inlined = dwfind("--json", "-P", "measure", "-P", "record", any_build).records
    assert int(entry["address"], 16) == symbol_addresses(any_build)["measure"]
    assert (entry["kind"], entry["symbol"], entry["offset"]) == ("entry", "measure", 0)
    assert {(s["kind"], s["callers"][0]["function"], s["callers"][0]["line"]) for s in inlined} == {
        ("inline", "measure", line_of(GAUGE, "record(n)")),
        ("inline", "main", line_of(GAUGE, "record(argv")),
        ("inline", "scale", line_of(SCALE, "record(n")),
    }


def test_text_is_laid_out_as_perf_does_it(dwfind, build):
    program = build("gcc -O0 -g", GAUGE, SCALE)
    numbered = {0, 3, 5, 6, 7, 8, 9}
    body = source_lines(GAUGE)[MEASURE - 1 :][:10]
    assert dwfind("-L", "measure", program).lines == [f"<measure@{TESTDATA / GAUGE}:0>"] + [
        (f"{n:7}  " if n in numbered else " " * 9) + text for n, text in enumerate(body)
    ]


@pytest.mark.parametrize(
    "query, heading, first, count",
    [
        ("measure:3+2", "measure@{}:3", MEASURE + 3, 2),
        ("measure:3-5", "measure@{}:3", MEASURE + 3, 3),
        ("measure@listing/gauge.c:6", "measure@{}:6", MEASURE + 6, 4),
        ("measure:6-1000", "measure@{}:6", MEASURE + 6, 4),
        (f"gauge.c:{MEASURE}+4", f"{{}}:{MEASURE}", MEASURE, 4),
        ("g*.c", "{}:0", 1, len(source_lines(GAUGE)) - 1),
    ],
)
def test_ranges(dwfind, gauge, query, heading, first, count):
    title, *lines = dwfind("-L", query, gauge).lines
    assert title == f"<{heading.format(TESTDATA / GAUGE)}>"
    assert [line[9:] for line in lines] == source_lines(GAUGE)[first - 1 :][:count]
    base = MEASURE if "@" in heading else 0
    numbers = {int(line[:7]) + base: at for at, line in enumerate(lines, first) if line[:7].strip()}
    assert numbers and all(number == at for number, at in numbers.items())


@pytest.mark.parametrize(
    "query, expected",
    [
        ("helper", [("helper", GAUGE), ("helper", SCALE)]),
        ("helper@scale.c", [("helper", SCALE)]),
        ("record", [("record", HEADER)]),
        ("m[ae]*", [("measure", GAUGE), ("main", GAUGE)]),
    ],
)
def test_each_function_has_one_listing(dwfind, gauge, query, expected):
    headings = [line for line in dwfind("-L", query, gauge).lines if line.startswith("<")]
    assert headings == [f"<{name}@{TESTDATA / file}:0>" for name, file in expected]


def test_unmarked_prototypes_change_nothing(dwfind, gauge, tmp_path):
    broken = unmark_declarations(gauge, tmp_path / "broken")
    assert dwfind("-L", "scale", broken).lines[0] == f"<scale@{TESTDATA / SCALE}:0>"
    assert dwfind("-L", "*", broken).out == dwfind("-L", "*", gauge).out


@pytest.mark.parametrize(
    "point, texts",
    [
        ("measure;sink=*", ["sink = n * 3", "sink = helper"]),
        ("measure;if ( sink > 5 )", ["if (sink"]),
        (r"measure;*n\ \*\ 3;", ["sink = n * 3"]),
        ("gauge.c;record(*", ["record(n)", "record(argv"]),
    ],
)
def test_patterns_match_whole_lines_without_their_spaces(dwfind, build, point, texts):
    records = dwfind("--json", "-P", point, build("gcc -O0 -g", GAUGE, SCALE)).records
    assert {record["line"] for record in records} == {line_of(GAUGE, text) for text in texts}


def test_text_of_sites(dwfind, gauge):
    address = symbol_addresses(gauge)["measure"]
    assert dwfind("-P", "measure%return", gauge).lines == [
        f"{address:#x} measure+0  return  measure at {TESTDATA / GAUGE}:{MEASURE}"
    ]
    call = f"    inlined into scale at {TESTDATA / SCALE}:{line_of(SCALE, 'record(n')}"
    assert call in dwfind("-P", "record", gauge).lines


@pytest.mark.parametrize(
    "query, words",
    [
        ("mesure", "measure"),
        ("measure:40", "past the end of measure, whose lines count from 0 to 9"),
        ("measure:4+1", "no code on line 4; the nearest lines with code are 3 and 5"),
        ("gauge.c:900", "line 900 is past the end"),
        ("gauge.c:1-3", f"the nearest line with code is {line_of(GAUGE, 'int helper')}"),
        ("auge.c", "gauge.c"),
        ("measure@scale.c", "gauge.c"),
        ("_start", "no debuginfo describes it"),
    ],
)
def test_nothing_to_list(dwfind, gauge, query, words):
    result = dwfind("-L", query, gauge, status=1)
    assert words in result.err and not result.out
