"""One small input for each kind of fault that random damage has found."""

import struct

import pytest
from support.capped import capped
from support.dwarf_writer import Die, Form, Unit, codes, debug_sections, sequence
from support.elf_writer import TEXT, Symbol, write_elf

SYMBOLS = [Symbol("f", TEXT, 16)]
LINES = [sequence(TEXT, 16, (0, 3), (4, 4))]


def function(*children):
    place = {"decl_file": 1, "decl_line": 3, "low_pc": TEXT, "high_pc": 16}
    return Die("subprogram", *children, name="f", **place)


@pytest.mark.parametrize("kind", ["loclist", "rnglist"])
def test_table_of_lists_that_leads_far_outside(tmp_path, kind):
    """In 64-bit DWARF, an entry can take a pointer below its section."""
    index = Form(f"{kind}x", 0)
    variable = Die("variable", name="v", location=index if kind == "loclist" else codes("OP_reg5"))
    block = Die("lexical_block", variable, ranges=index if kind == "rnglist" else None)
    header = struct.pack("<IQHBBI", 2**32 - 1, 16, 5, 8, 0, 1)
    base = {f"{kind}s_base": Form("sec_offset", len(header))}
    unit = Unit(function(block), offset_size=8, lines=LINES, ranges=None, **base)
    sections = debug_sections(unit) | {f".debug_{kind}s": header + struct.pack("<q", -(2**45))}
    program = write_elf(tmp_path / "prog", sections, SYMBOLS)
    assert "undecodable-list" in capped("--check", program, status=1).out
    capped("-V", "f:1", "--range", program)
    capped("--die", "f", program, status=0)


def test_symbol_whose_name_lies_outside_the_strings(tmp_path):
    """The search for its version read past an empty name, which a sanitizer build notices."""
    program = write_elf(tmp_path / "prog", {}, [*SYMBOLS, Symbol("g@V1", TEXT + 16, 16)])
    data = bytearray(program.read_bytes())
    name = data.index(struct.pack("<QQ", TEXT, 16)) - 8
    data[name : name + 4] = b"\xff" * 4
    program.write_bytes(data)
    assert capped("-A", hex(TEXT + 20), program, status=0).lines[0].endswith(" g+0x4")
