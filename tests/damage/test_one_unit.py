"""Damage in one unit costs that unit only, and is told."""

import pytest
from support.capped import capped
from support.dwarf_writer import DW, Die, Unit, codes, debug_sections, sequence
from support.elf_writer import TEXT, Symbol, write_elf

NAMES = ["before", "hurt", "again", "after"]
# The offset in a DWARF 5 unit, and what is written there.
DAMAGE = {
    "version": (4, b"\x63"),
    "unit type": (6, b"\x63"),
    "address size": (7, b"\x03"),
    "abbreviation offset": (8, b"\xff\xff\xff\x7f"),
    "first DIE": (12, b"\x63"),
    "later DIE": (None, b"\x63"),
}


def unit_of(name):
    start = TEXT + 16 * NAMES.index(name)
    kind = Die("base_type", name="int", byte_size=4, encoding=DW["ATE_signed"])
    variable = Die("variable", name="v", type=kind, location=codes("OP_reg5"))
    place = {"decl_file": 1, "decl_line": 3, "low_pc": start, "high_pc": 16}
    function = Die("subprogram", variable, name=name, **place)
    lines = [sequence(start, 16, (0, 3), (4, 4))]
    return Unit(kind, function, files=[f"{name}.c"], lines=lines)


@pytest.fixture(params=DAMAGE)
def program(request, tmp_path):
    units = [unit_of(name) for name in NAMES]
    sections = debug_sections(*units)
    offset, patch = DAMAGE[request.param]
    for unit in units[1:3]:
        at = unit.children[0].offset if offset is None else unit.start + offset
        sections[".debug_info"][at : at + len(patch)] = patch
    symbols = [Symbol(name, TEXT + 16 * index, 16) for index, name in enumerate(NAMES)]
    return write_elf(tmp_path / "prog", sections, symbols)


@pytest.mark.parametrize("name", ["before", "after"])
def test_other_units_answer(program, name):
    assert f"{name}+4" in capped("-P", f"{name}.c:4", program, status=0).out
    assert f"{name}.c:4" in capped("-A", f"{name}+4", program, status=0).out
    assert "v=%di:s32" in capped("-D", f"{name}:1 v", program, status=0).out
    assert "DW_TAG_subprogram" in capped("--die", name, program, status=0).out


def test_the_loss_is_told(program):
    assert "may be incomplete" in capped("-F", "*", program, status=0).err
    findings = capped("--check", "--only=error", "--json", program, status=1).records
    assert [finding["code"] for finding in findings] == ["undecodable-unit"] * 2
