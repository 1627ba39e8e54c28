"""The tests' own writer, against an independent reader."""

import pytest
from support.dwarf_writer import Die, Unit, codes, sequence, write_program
from support.elf_writer import I386, S390X, TEXT, X86_64, Symbol
from support.running import run


@pytest.mark.parametrize(
    "machine, version, offset_size",
    [(X86_64, 5, 4), (X86_64, 4, 8), (I386, 2, 4), (I386, 3, 4), (S390X, 5, 8), (S390X, 4, 4)],
)
def test_llvm_reads_what_is_written(tmp_path, machine, version, offset_size):
    shape = {"version": version, "offset_size": offset_size}
    origin = Die("subprogram", name="inner", decl_file=1, decl_line=3, inline=1)
    code = [(TEXT + 4, TEXT + 8)]
    copy = Die("inlined_subroutine", abstract_origin=origin, ranges=code, call_file=1, call_line=9)
    value = Die("formal_parameter", name="n", location=[(TEXT, TEXT + 4, codes("OP_reg5"))])
    outer = Die("subprogram", value, copy, name="outer", external=True, low_pc=TEXT, high_pc=16)
    lines = [sequence(TEXT, 16, (0, 8), (4, 4, 2), (8, 10))]
    units = Unit(outer, files=["a.c", "b.h"], lines=lines, **shape), Unit(origin, name="b", **shape)
    symbols = [Symbol("outer", TEXT, 16)]
    program = write_program(tmp_path / "prog", *units, symbols=symbols, machine=machine)

    run("llvm-dwarfdump-19", "--verify", program)
    frames = run("llvm-symbolizer-19", "-e", program, hex(TEXT + 4)).out.split()
    assert frames == ["inner", "/src/b.h:4:0", "outer", "/src/a.c:9:0"]
