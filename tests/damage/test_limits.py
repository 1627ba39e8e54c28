"""Inputs that are built to pass a limit, or to take for ever. Each ends soon, and says why."""

import os
import struct
import zlib

import pytest
from support.capped import capped
from support.dwarf_writer import Die, Form, Unit, codes, debug_sections, sequence, write_program
from support.elf_writer import TEXT, Symbol, write_elf
from support.running import run
from support.stacks import native_core

SOUND = TEXT + 16
SYMBOLS = [Symbol("f", TEXT, 16), Symbol("g", SOUND, 16)]
ACTIONS = [
    ["-L", "f"],
    ["-P", "f"],
    ["-P", "a.c:4"],
    ["-F", "*"],
    ["-V", "f:1", "--externs", "--range"],
    ["-D", "f v"],
    ["-D", "f v.absent"],
    ["-n", "-a", "f $vars"],
    ["--why", "f v"],
    ["--check"],
    ["--die", "f"],
    ["--die", "f", "--json"],
    ["--die", "f", "--format=dot"],
    ["-A", hex(TEXT + 4)],
    ["--cfi", "f"],
]


def function(*children, name="f", start=TEXT, **attributes):
    place = {"decl_file": 1, "decl_line": 3, "low_pc": start, "high_pc": 16}
    return Die("subprogram", *children, name=name, **place, **attributes)


def variable(kind):
    return Die("variable", name="v", type=kind, location=codes("OP_breg5") + b"\0")


def program_with(folder, *dies):
    """A unit that holds `dies`, and after it a sound one with the function g."""
    unit = Unit(*dies, lines=[sequence(TEXT, 16, (0, 3), (4, 4))])
    lines = [sequence(SOUND, 16, (0, 3))]
    sound = Unit(function(name="g", start=SOUND), files=["b.c"], lines=lines)
    return write_program(folder / "prog", unit, sound, symbols=SYMBOLS)


def nest(depth, tag, *innermost, **attributes):
    die = Die(tag, *innermost, **attributes)
    for _ in range(depth - 1):
        die = Die(tag, die, **attributes)
    return die


def assert_all_actions_end(program):
    for action in ACTIONS:
        assert "out of memory" not in capped(*action, program).err
    assert capped("-A", hex(SOUND), program, status=0).lines[1].strip() == "g at /src/b.c:3"


def test_nesting_past_the_limit_costs_one_unit(tmp_path):
    program = program_with(tmp_path, function(nest(200_000, "lexical_block")))
    assert_all_actions_end(program)
    listed = capped("-F", "*", program, status=0)
    assert "g" in listed.lines
    assert "may be incomplete" in listed.err and "nest" in listed.err
    assert "undecodable-unit" in capped("--check", program, status=1).out


@pytest.mark.parametrize("tag", ["namespace", "structure_type", "inlined_subroutine"])
@pytest.mark.parametrize("depth", [2000, 20_000])
def test_nesting_of_other_dies(tmp_path, tag, depth):
    if tag == "inlined_subroutine":
        origin = Die("subprogram", name="f", decl_file=1, decl_line=3, inline=1)
        copies = nest(depth, tag, abstract_origin=origin, low_pc=TEXT, high_pc=8, call_line=4)
        dies = [origin, function(copies, name="host")]
    else:
        dies = [nest(depth, tag, function(), name="n")]
    assert_all_actions_end(program_with(tmp_path, *dies))


@pytest.mark.parametrize("link", ["abstract_origin", "specification"])
@pytest.mark.parametrize("length, is_loop", [(1, True), (3, True), (1000, False)])
def test_chain_of_links(tmp_path, link, length, is_loop):
    chain = [function(), *(Die("subprogram") for _ in range(length - 1))]
    for die, target in zip(chain, chain[1:] + chain[:1] * is_loop):
        die.attributes[link] = target
    program = program_with(tmp_path, *chain)
    assert_all_actions_end(program)
    assert "broken-link" in capped("--check", program, status=1).out


@pytest.mark.parametrize("tag", ["typedef", "pointer_type", "array_type", "enumeration_type"])
def test_type_that_is_its_own(tmp_path, tag):
    kind = Die(tag, Die("subrange_type", count=2))
    kind.attributes["type"] = kind
    assert_all_actions_end(program_with(tmp_path, kind, function(variable(kind))))


def test_record_that_holds_itself_twice(tmp_path):
    record = Die("structure_type", byte_size=8)
    record.children = [Die("member", type=record), Die("inheritance", type=record)]
    program = program_with(tmp_path, record, function(variable(record)))
    assert_all_actions_end(program)
    assert "absent" in capped("-D", "f v.absent", program, status=1).err


def test_unit_that_imports_itself(tmp_path):
    unit = Unit(function(), lines=[sequence(TEXT, 16, (0, 3))])
    unit.children += [Die("imported_unit", **{"import": unit}) for _ in range(2)]
    program = write_program(tmp_path / "prog", unit, symbols=SYMBOLS)
    assert "absent" in capped("-D", "f absent", program, status=1).err




def test_too_many_sites(tmp_path):
    (tmp_path / "a.s").write_text(
        ".macro copy\n.type f\\@, @function\nf\\@: ret\n.size f\\@, 1\n.endm\n"
        ".rept 1000001\ncopy\n.endr\n"
    )
    run("gcc", "-c", "a.s", cwd=tmp_path)
    assert "1000001 copies of functions, and the limit is 1000000" in capped("-P", "f*", tmp_path / "a.o").err


def test_too_many_frames(build, tmp_path):
    core = native_core(tmp_path, build("gcc -O1 -g", "damage/bottomless.c"))
    result = capped("--stack", core, "--format=folded", status=0)
    assert result.out.count("descend") == 1 << 20


def doubling_symbol(language):
    """A short symbol whose every part names the one before it twice."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    if language == "c++":
        return "_Z1fI1AIiiE" + "".join(f"S0_IS{d}_S{d}_E" for d in digits[1:]) + "Evv"
    if language == "rust lifetimes":
        return "_RNvMINvC1a1fFGzzzzzzzzz_EuEl1g"
    digits = digits[:10] + digits[10:].lower() + digits[10:]
    symbol, last = "INvC1a1fTllE", 8
    for _ in range(60):
        link = "B" + digits[(last - 1) // 62] + digits[(last - 1) % 62] + "_"
        symbol, last = f"{symbol}T{link}{link}E", len(symbol)
    return f"_R{symbol}E"


@pytest.mark.parametrize("language", ["c++", "rust", "rust lifetimes"])
def test_symbol_that_demangles_without_end_stays_mangled(tmp_path, language):
    name = doubling_symbol(language)
    program = write_elf(tmp_path / "prog", {}, [Symbol(name, TEXT, 16)])
    assert name in capped("-A", hex(TEXT), program, status=0).out
    assert capped("-F", "*", program, status=0).lines == [name]


def test_letters_of_a_binder_in_a_rust_name_are_no_binder(tmp_path):
    program = write_elf(tmp_path / "prog", {}, [Symbol("_RNvCsFGabcd_4yard8CFGLOADS", TEXT, 16)])
    assert capped("-F", "*", program, status=0).lines == ["yard::CFGLOADS"]


def test_inflation_bomb(tmp_path):
    header = b"ZLIB" + struct.pack(">Q", 8 << 30)
    sections = {".zdebug_info": header + zlib.compress(bytes(1 << 20)), ".debug_abbrev": b"\0"}
    program = write_elf(tmp_path / "prog", sections, SYMBOLS)
    assert "past the limit" in capped("-L", "f", program, status=2).err


def test_whole_file_bomb(tmp_path):
    run("sh", "-c", "head -c 200M /dev/zero | zstd -1 >bomb", cwd=tmp_path)
    assert "past the limit" in capped("-L", "f", tmp_path / "bomb", status=2).err


def test_endless_input_line(tmp_path):
    program = program_with(tmp_path, function())
    result = capped("-A", "-", program, stdin=b"x" * (20 << 20) + b"\ng\n", status=1)
    assert "cut" in result.err and "g at /src/b.c:3" in result.out


@pytest.mark.parametrize("opening", "(!<[{*")
@pytest.mark.parametrize("action", ["-F", "-P", "-D", "-A"])
def test_deep_query(tmp_path, action, opening):
    program = program_with(tmp_path, function())
    result = capped(action, opening * 100_001 + "h", program)
    assert result.status != 0 or (action, opening) == ("-F", "!")


@pytest.mark.parametrize("place", ["beside the program", "in the recorded folder"])
def test_split_file_that_is_a_pipe(tmp_path, place):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "-g", "-gsplit-dwarf", "-c", "a.c", cwd=tmp_path)
    (tmp_path / "bin").mkdir()
    run("gcc", "a.o", "-o", "bin/prog", cwd=tmp_path)
    (tmp_path / "a.dwo").unlink()
    os.mkfifo(tmp_path / ("bin/a.dwo" if place == "beside the program" else "a.dwo"))
    for action in (["-L", "main"], ["-V", "main"], ["--check"]):
        result = capped(*action, tmp_path / "bin/prog", timeout=20)
        assert "a.dwo" in result.out + result.err


@pytest.mark.parametrize("build_id", [b"", bytes(20)])
def test_dwz_file_that_is_a_pipe(tmp_path, build_id):
    os.mkfifo(tmp_path / "pipe")
    shared = Die("variable", name=Form("GNU_strp_alt", 1), type=Form("GNU_ref_alt", 12))
    sections = debug_sections(Unit(function(shared), lines=[sequence(TEXT, 16, (0, 3), (4, 4))]))
    sections[".gnu_debugaltlink"] = bytes(tmp_path / "pipe") + b"\0" + build_id
    program = write_elf(tmp_path / "prog", sections, SYMBOLS)
    for action in ACTIONS:
        capped(*action, program, timeout=20)
