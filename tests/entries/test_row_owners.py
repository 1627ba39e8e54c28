"""Functions that share their lines, as a template's instantiations do, keep to their own code."""

import pytest
from support.programs import line_of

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
