"""Formats that say the same in other bytes give the answers of the plain ones."""

import pytest
from support.dwarf_writer import Die, Unit, sequence, write_program
from support.elf_writer import TEXT, Symbol
from support.programs import symbol_addresses
from support.running import run

SOURCE = "entries/shapes.c"
CREL = "-Wa,--crel,--allow-experimental-crel"
BIG_ENDIAN = "powerpc64le-linux-gnu-gcc -mbig-endian -mabi=elfv1 -O2 -g -nostdlib"


def answers(dwfind, program, *queries):
    results = (dwfind(program, *query, status=None) for query in queries)
    return [(r.out + r.err).replace(str(program), "") for r in results]


@pytest.mark.parametrize("target", ["x86_64", "i386", "s390x"])
def test_compact_relocations(dwfind, build, target):
    command = f"clang-19 --target={target}-linux-gnu -O2 -g -c -ffunction-sections"
    plain, compact = (build(f"{command} {flag}", "cases/icf/prog.c") for flag in ("", CREL))
    assert ".crel.debug_info" in run("readelf", "-SW", compact).out
    queries = (("-P", "*"), ("-V", "pears:2"), ("--cfi", "main"))
    assert answers(dwfind, compact, *queries) == answers(dwfind, plain, *queries)
    assert "prog.c:9" in dwfind(compact, "-P", "pears").out


def test_compact_relocations_that_end_early(dwfind, build, tmp_path):
    compact = build(f"clang-19 -O2 -g -c {CREL}", "cases/icf/prog.c")
    row = next(row for row in run("readelf", "-SW", compact).lines if ".crel.debug_info" in row)
    data = bytearray(compact.read_bytes())
    at = int(row.partition("0" * 16)[2].split()[0], 16)
    data[at : at + 2] = b"\xfc\x7f"
    (tmp_path / "cut.o").write_bytes(data)
    assert "cannot be decoded" in dwfind(tmp_path / "cut.o", "-P", "pears", status=2).err


def minimized(build, how):
    return build(f"clang-19 -O2 -g -w -mllvm -minimize-addr-in-v5={how}", SOURCE)


@pytest.mark.parametrize("how", ["Ranges", "Expressions", "Form"])
def test_addresses_as_offsets_from_others(dwfind, build, how):
    queries = [("-P", "*"), ("-L", "looping")] + ([] if how == "Form" else [("-V", "*:*")])
    expected = answers(dwfind, minimized(build, "Disabled"), *queries)
    assert "inlined into" in expected[0]
    assert answers(dwfind, minimized(build, how), *queries) == expected


def test_a_form_that_libdw_lacks_is_not_called_damage(dwfind, build):
    program = minimized(build, "Form")
    assert "DW_FORM_LLVM_addrx_offset" in dwfind(program, "-V", "looping", status=2).err
    found = {finding["code"] for finding in dwfind(program, "--check", "--json").records}
    assert found - {"incomplete-aranges"} == {"unsupported-unit"}


def test_dwarf_6_is_unsupported(dwfind, tmp_path):
    function = Die("subprogram", name="f", low_pc=TEXT, high_pc=16, decl_file=1, decl_line=1)
    program = tmp_path / "prog"
    unit = Unit(function, version=6, lines=[sequence(TEXT, 16, (0, 1))])
    write_program(program, unit, symbols=[Symbol("f", TEXT, 16)])
    warning = dwfind(program, "-P", "f").err
    assert "DWARF 6, which is not supported" in warning and "damaged" not in warning
    findings = dwfind(program, "--check", "--json", "--ignore=no-cfi").records
    assert [finding["code"] for finding in findings] == ["unsupported-unit"]


@pytest.mark.parametrize("kind", ["-shared -fPIC", "-c"])
def test_symbols_of_big_endian_ppc64_lead_through_descriptors(dwfind, build, kind):
    program = build(f"{BIG_ENDIAN} {kind}", "cases/icf/prog.c")
    assert dwfind(program, "--check", "--json").records == []
    listing = run("powerpc64le-linux-gnu-objdump", "-d", program).lines
    (code,) = (int(row.split()[0], 16) for row in listing if row.endswith(" <.pears>:"))
    assert code != symbol_addresses(program)["pears"]
    (site,) = dwfind(program, "--json", "-P", "pears").records
    assert (site["symbol"], int(site["address"], 16)) == ("pears", code)


@pytest.mark.parametrize("target, codes", [("%r0", []), ("%r2", ["return-never-saved"])])
def test_basr_with_no_target_is_no_call(dwfind, build, tmp_path, target, codes):
    source = tmp_path / "here.s"
    source.write_text(
        f".globl here\n.type here,@function\nhere: .cfi_startproc\nbasr %r1,{target}\nbr %r14\n"
        ".cfi_endproc\n.size here,.-here\n"
    )
    program = build("s390x-linux-gnu-gcc -g -shared -nostdlib", source)
    assert [finding["code"] for finding in dwfind(program, "--check", "--json").records] == codes
