"""-L and -P stay right on debuginfo that --check reports as broken."""

import pytest
from support.dwarf_writer import Die, Form, Unit, sequence, write_program
from support.elf_writer import TEXT, Symbol
from support.programs import line_of, symbol_addresses


@pytest.mark.parametrize("name", ["get_name", "count_names", "on_update"])
def test_an_unmarked_prototype_does_not_hide_the_definition(dwfind, broken, name):
    (listing,) = dwfind("-L", name, broken, "--json").records
    assert listing["file"].endswith("names.c")
    assert listing["decl_line"] == line_of("check/names.c", f" {name}(")
    (site,) = dwfind("-P", name, broken, "--json").records
    assert int(site["address"], 16) == symbol_addresses(broken)[name]


@pytest.mark.parametrize("defect", ["dangles", "loops", "wrong kind"])
def test_a_broken_link_costs_only_its_own_copy(dwfind, tmp_path, defect):
    origin = Die("subprogram", name="f", decl_file=1, decl_line=3, inline=1)
    variable = Die("variable", name="f")
    good, bad = (
        Die("inlined_subroutine", abstract_origin=origin, low_pc=TEXT + at, high_pc=4, call_line=at)
        for at in (4, 12)
    )
    targets = {"dangles": Form("ref4", 0x9999), "loops": bad, "wrong kind": variable}
    bad.attributes["abstract_origin"] = targets[defect]
    host = Die("subprogram", good, bad, name="host", low_pc=TEXT, high_pc=32)
    unit = Unit(origin, variable, host, lines=[sequence(TEXT, 32, (0, 10), (4, 4), (8, 11))])
    program = write_program(tmp_path / "prog", unit, symbols=[Symbol("host", TEXT, 32)])
    sites = dwfind("-P", "f", program, "--json", timeout=10).records
    assert [site["address"] for site in sites] == [hex(TEXT + 4)]
