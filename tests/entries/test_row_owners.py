"""Functions that share their lines, as a template's instantiations do, keep to their own code."""

import pytest
from support.programs import TESTDATA, line_of
from support.running import run
from support.sketches import assemble

SOURCE = "cases/one_instantiation/prog.cc"


@pytest.mark.parametrize("element, call", [("long", "b.push_back"), ("std::string", "s.push_back")])
def test_an_instantiation_has_only_its_own_site(dwfind, build, element, call):
    program = build.case("one_instantiation") / "prog"
    every = dwfind(program, "--json", "-P", "vector::push_back").records
    own = dwfind(program, "--json", "-P", f"vector<{element}>::push_back").records
    called_on = line_of(SOURCE, call)
    assert [s["address"] for s in own] == [
        s["address"] for s in every if s["callers"][0]["line"] == called_on
    ]
    assert len(own) == 1


def test_a_wrapper_has_the_lines_of_the_body_that_its_macro_opens(dwfind, build):
    source = "entries/owners.c"
    line = line_of(source, "/* wrapped */")
    point = f"sys_echo:{line - line_of(source, 'DEFINE_CALL(echo)')}"
    (site,) = dwfind(build("gcc -O2 -g", source), "--json", "-P", point).records
    assert (site["symbol"], site["line"]) == ("sys_echo", line)


def has_site(dwfind, program, source, function, text):
    (definition,) = dwfind(program, "--json", "-F", function).records
    line = line_of(source, text) - definition["decl_line"]
    return dwfind(program, "-P", f"{function}:{line}", status=None).status == 0


@pytest.mark.parametrize(
    "function, text, is_own",
    [
        ("first", "/* after the lambda */", True),
        ("first", "/* the next function's */", False),
        ("first::*::operator()", "/* in the lambda */", True),
        ("first::*::operator()", "/* after the lambda */", False),
    ],
)
def test_a_function_ends_at_the_next_but_goes_on_past_a_lambda(dwfind, build, function, text, is_own):
    source = "entries/owners.cc"
    assert has_site(dwfind, build("g++ -O2 -g", source), source, function, text) == is_own


def test_go_leaves_an_inlined_function_its_rows(dwfind, tmp_path):
    source = "entries/owners.go"
    run("go", "build", "-o", tmp_path / "prog", TESTDATA / source, env={"CGO_ENABLED": 0})
    assert has_site(dwfind, tmp_path / "prog", source, "main.outer", "// its own")
    assert not has_site(dwfind, tmp_path / "prog", source, "main.outer", "// inlined")


@pytest.mark.parametrize("function, text", [("apples", "sink += count"), ("pears", "sink += amount")])
def test_each_folded_function_has_its_sequence(dwfind, build, function, text):
    assert has_site(dwfind, build.case("icf") / "prog-gold", "cases/icf/prog.c", function, text)


def test_a_row_before_the_entry_row_is_the_earlier_copys(dwfind, tmp_path):
    sketch = """
        a  1  ROW
        a  2  call use
        a  3  ROW
        b  1  ROW
        b  2  call use
        b  3  inc %eax
        . 22  ret"""
    program, _ = assemble(tmp_path, "gcc", sketch)
    sites = dwfind(program, "--json", "-P", "callee:2").records
    assert [site["callers"][0]["line"] for site in sites] == [30, 31]
