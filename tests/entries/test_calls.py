"""FUNC%call(GLOB): the calls in one function's source, with the callee's parameters."""

import pytest
from support.programs import line_of, symbol_addresses
from support.replay import replay

ENDS = "entries/ends.c"
COMPILERS = ["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"]


def calls(dwfind, program, point):
    return dwfind(program, "--json", "-P", point).records


@pytest.mark.parametrize("compiler", ["gcc -O2", "clang -O2"])
def test_each_call_of_the_source_and_none_of_a_callee(dwfind, build, compiler):
    sites = calls(dwfind, build(f"{compiler} -g", ENDS), "caller%call")
    first = line_of(ENDS, "a plain call")
    assert [(s["callee"], s["call"], s["line"] - first) for s in sites] == [
        ("leaf", "plain", 0),
        ("many", "plain", 1),
        ("doubled", "inline", 2),
        (None, "plain", 3),
    ]
    assert {(s["kind"], s["function"]) for s in sites} == {("call", "caller")}


@pytest.mark.parametrize(
    "point, expected",
    [
        ("caller%call(l*)", [("leaf", "plain")]),
        ("doubled%call(leaf)", [("leaf", "plain")] * 2),
        ("two_ways@ends.c%call", [("leaf", "tail")]),
        ("stop%call(exit)", [("exit", "plain")]),
    ],
)
def test_choosing_calls(dwfind, build, point, expected):
    sites = calls(dwfind, build("gcc -O2 -g", ENDS), point)
    assert [(site["callee"], site["call"]) for site in sites] == expected


def test_symbols_alone_give_the_calls(dwfind, build):
    sites = calls(dwfind, build("gcc -O2", ENDS), "main%call")
    assert [site["callee"] for site in sites] == ["two_ways", "caller", "stop"]


@pytest.mark.parametrize(
    "point, status, words",
    [
        ("caller%call(none)", 1, "It calls leaf, many, doubled."),
        ("leaf%call", 1, "no call is left"),
        ("caller%call(leaf", 2, "not closed"),
        ("caller%call()", 2, "a function or a glob"),
        ("caller%leave", 2, "'return', 'exit' or 'call'"),
    ],
)
def test_failures(dwfind, build, point, status, words):
    assert words in dwfind(build("gcc -O2 -g", ENDS), "-P", point, status=status).err


@pytest.mark.parametrize("compiler", [*COMPILERS, "gcc -O2 -fPIC -rdynamic"])
def test_parameters_are_the_callees(dwfind, build, compiler):
    program = build(f"{compiler} -g", ENDS)
    probes = [
        "a=caller%call(many) b seventh eighth->width",
        "b=caller%call(doubled) amount",
        "c=two_ways%call(leaf) $params first=$arg1:s64",
    ]
    records = dwfind(program, "--json", *(f"-D{probe}" for probe in probes)).records
    assert replay(program, records) == {
        "a": [[5, 75, 35]],
        "b": [[7]],
        "c": [[20, 20]],
    }


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_indirect_call_offers_its_target(dwfind, build, compiler):
    program = build(f"{compiler} -g -no-pie", ENDS)
    (scope,) = (s for s in dwfind(program, "--json", "-V", "caller%call").records if not s["callee"])
    assert [variable["name"] for variable in scope["variables"]] == ["target"]
    records = dwfind(program, "--json", "-D", "caller%call target").records
    hits = replay(program, [record for record in records if not record["callee"]])
    assert list(hits.values()) == [[[symbol_addresses(program)["two_ways"]]]]


def test_a_global_is_not_taken_for_the_target(dwfind, build):
    result = dwfind(build("gcc -O2 -g", ENDS), "-D", "caller%call(leaf) target", status=1)
    assert "not indirect" in result.err


def test_a_callee_that_starts_with_padding_has_its_parameters(dwfind, build):
    program = build("aarch64-linux-gnu-gcc -O2 -g -fpatchable-function-entry=2", ENDS)
    assert dwfind(program, "-D", "caller%call(many) seventh").out.split()[-1] == "seventh=%x6:s64"


def test_a_split_off_part_is_no_callee(dwfind, build):
    sites = calls(dwfind, build.case("partial_inline") / "prog", "drain%call")
    assert sites and not any(site["callee"] == "drain" for site in sites)
