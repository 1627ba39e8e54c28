"""Locations and types that no compiler gives on demand."""

import pytest
from support.dwarf_writer import Die, Form, codes, sleb, uleb
from support.elf_writer import S390X, TEXT, X86_64
from support.written_values import (
    ENTRY_RDI,
    RDI,
    RSI,
    VALUE,
    based,
    integer,
    piece,
    program_with,
    shifted,
)


def fetch(dwfind, program, probe):
    return dwfind(program, "-D", probe).out.split("=")[1].strip()


@pytest.mark.parametrize("version", [4, 5])
def test_uninitialised_entry_costs_only_itself(dwfind, tmp_path, version):
    entries = [(TEXT, TEXT + 4, RDI + codes("OP_GNU_uninit")), (TEXT + 4, TEXT + 16, RSI)]
    program = program_with(tmp_path, integer(), version=version, location=entries)
    assert fetch(dwfind, program, "f:1 v") == "%si:s32"
    refusal = dwfind(program, "-D", "f v", status=1).err
    assert "not yet initialised" in refusal and "can be had at a.c:4 (f+4)" in refusal


def test_entry_value_holds_until_more_than_padding_has_run(dwfind, tmp_path):
    """The written code is all nops."""
    program = program_with(tmp_path, integer(), location=[(TEXT, TEXT + 16, ENTRY_RDI)])
    assert fetch(dwfind, program, "f v") == "%di:s32"
    assert fetch(dwfind, program, "f:2 v") == "%di:s32"


@pytest.mark.parametrize(
    "size, encoding, constant, text",
    [
        (4, "ATE_signed", Form("data1", 200), r"\200:s32"),
        (1, "ATE_signed", Form("data1", 200), r"\-56:s8"),
        (4, "ATE_signed", Form("sdata", -3), r"\-3:s32"),
        (4, "ATE_unsigned", Form("sdata", -3), r"\4294967293:x32"),
        (8, "ATE_signed", Form("data8", 2**63), r"\-9223372036854775808:s64"),
        (8, "ATE_unsigned", Form("udata", 2**64 - 1), r"\18446744073709551615:x64"),
    ],
)
def test_constant(dwfind, tmp_path, size, encoding, constant, text):
    program = program_with(tmp_path, integer(size, encoding), const_value=constant)
    assert fetch(dwfind, program, "f v") == text


@pytest.mark.parametrize(
    "expression, text",
    [
        (based(5, 0) + VALUE, "%di:s32"),
        (based(5, 8), "+8(%di):s32"),
        (based(5, 8) + codes("OP_deref"), "+0(+8(%di)):s32"),
        (based(5, 8) + codes("OP_deref_size") + b"\4" + VALUE, "+8(%di):s32"),
        (based(5, 0) + codes("OP_constu") + uleb(2**32 - 1) + codes("OP_and") + VALUE, "%di:s32"),
        (based(5, 8) + codes("OP_deref_size") + b"\1" + VALUE, "+8(%di):u8"),
        (based(5, 0) + codes("OP_lit15", "OP_and") + VALUE, "%di:b4@0/32"),
        (based(5, 0) + shifted(30, "OP_shr") + codes("OP_lit7", "OP_and") + VALUE, "%di:b3@30/64"),
        (based(5, 0) + shifted(48, "OP_shl") + shifted(48, "OP_shra") + VALUE, "%di:s16"),
        (codes("OP_lit1", "OP_lit31", "OP_shl") + VALUE, r"\-2147483648:s32"),
        (codes("OP_implicit_value") + b"\4\xfe\xff\xff\xff", r"\-2:s32"),
    ],
)
def test_expression(dwfind, tmp_path, expression, text):
    assert fetch(dwfind, program_with(tmp_path, integer(), location=expression), "f v") == text


@pytest.mark.parametrize(
    "expression, reason",
    [
        (based(5, 0) + codes("OP_lit5", "OP_and") + VALUE, "computed"),
        (based(5, 0) + codes("OP_lit1", "OP_shl") + VALUE, "computed"),
        (based(5, 0) + shifted(60, "OP_shl") + shifted(60, "OP_shra") + VALUE, "computed"),
        (based(5, 0) + codes("OP_dup", "OP_plus") * 100 + VALUE, "computed"),
        (codes("OP_skip") + b"\xfd\xff", "computed"),
        (based(5, 0) + based(4, 0) + codes("OP_plus"), "computed"),
        (based(5, 8) + codes("OP_deref", "OP_plus_uconst") + uleb(1) + VALUE, "computed"),
        (RDI + piece(2) + RSI + piece(2), "split"),
        (piece(4), "optimised out"),
        (codes("OP_fbreg") + sleb(0), "call frame"),
        (codes("OP_regx") + uleb(70000), "register"),
        (codes("OP_plus"), "damaged"),
        (codes("OP_const4u"), "damaged"),
        (b"\xff", "damaged"),
        (codes("OP_lit0") * 1000, "computed"),
        (based(5, 0) + codes("OP_deref") * 1000, "dereferences"),
    ],
)
def test_expression_that_cannot_be_fetched(dwfind, tmp_path, expression, reason):
    program = program_with(tmp_path, integer(), location=expression)
    assert reason in dwfind(program, "-D", "f v", status=1).err


@pytest.mark.parametrize(
    "machine, first, second",
    [(X86_64, "%cx:x32", "%cx:b32@32/64"), (S390X, "%r2:b32@32/64", "%r2:x32")],
)
def test_two_members_in_one_register(dwfind, tmp_path, machine, first, second):
    word = integer(4, "ATE_unsigned")
    members = (
        Die("member", name=n, type=word, data_member_location=4 * i) for i, n in enumerate("ab")
    )
    record = Die("structure_type", *members, name="s", byte_size=8)
    program = program_with(tmp_path, record, word, machine=machine, location=codes("OP_reg2"))
    assert [fetch(dwfind, program, f"f v.{name}") for name in "ab"] == [first, second]


def test_types_that_contain_themselves_end(dwfind, tmp_path):
    record = Die("structure_type", name="s", byte_size=24)
    record.children = [Die("member", type=record), Die("inheritance", type=record)]
    alias, array, pointer = (
        Die("typedef"),
        Die("array_type", Die("subrange_type", count=2)),
        Die("pointer_type"),
    )
    for kind in (alias, array, pointer):
        kind.attributes["type"] = kind
    for kind in (record, alias, array, pointer):
        program = program_with(tmp_path, kind, location=based(5, 0))
        assert dwfind(program, "-D", "f v.x", status=1, timeout=30).out == ""
        assert dwfind(program, "-V", "f", timeout=30).lines[2].endswith("\tv")
