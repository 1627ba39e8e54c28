"""--why: the decisions behind an answer, and behind a refusal."""

import re

import pytest
from support.dwarf_writer import Die, Unit, debug_sections, sequence, write_program
from support.elf_writer import TEXT, Symbol, write_elf
from support.programs import line_of, symbol_addresses
from support.running import run, run_dwfind


def why(text, program, *options, status=0):
    (record,) = run_dwfind("--why", text, program, "--json", *options, status=status).records
    return record


def about(record, topic):
    return [reason for reason in record["reasons"] if reason["topic"] == topic]


def written(folder, *dies, symbols=()):
    unit = Unit(*dies, lines=[sequence(TEXT, 0x1000, (0, 10))])
    return write_program(folder / "prog", unit, symbols=symbols)


@pytest.mark.parametrize("name", ["get_name", "count_names"])
def test_bug_97060_is_named_with_the_prototype_and_the_definition(dwfind, broken, name):
    text = " ".join(dwfind("--why", name, broken).out.split())
    assert f"names.h:{line_of('check/names.h', name)}" in text
    assert f"names.c:{line_of('check/names.c', name)}" in text
    assert "GCC bug 97060: GNU C" in text and "rebuild" in text

    record = why(name, broken)
    assert [die["code"] for die in about(record, "die")] == ["has-code", "unmarked-declaration"]
    assert [int(site["address"], 16) for site in about(record, "site")] == [
        symbol_addresses(broken)[name]
    ]


@pytest.mark.parametrize("name", ["get_name", "count_names", "on_update"])
def test_a_healthy_file_is_blamed_for_nothing(healthy, name):
    record = why(name, healthy)
    assert record["resolves"] and about(record, "bug") == []
    assert "declaration" in [die["code"] for die in about(record, "die")]


def test_a_folded_weak_function_is_not_called_a_prototype(broken):
    unmarked = [
        d for d in about(why("on_update", broken), "die") if d["code"] == "unmarked-declaration"
    ]
    assert [die["file"].rsplit("/", 1)[1] for die in unmarked] == ["names.h"]


def test_a_point_that_does_not_resolve_is_explained_too(dwfind, broken):
    record = why("puts", broken, status=1)
    assert not record["resolves"] and "libc" in record["failure"]
    assert [bug["code"] for bug in about(record, "bug")] == ["gcc-97060"]
    assert "does not resolve" in dwfind("--why", "puts", broken, status=1).out


def test_a_line_with_no_code_still_shows_the_function(healthy):
    record = why("get_name:200", healthy, status=1)
    assert [d["line"] for d in about(record, "definition")] == [
        line_of("check/names.c", "int get_name")
    ]


def test_a_function_whose_code_is_gone(dwfind, tmp_path):
    gone = Die("subprogram", name="gone", decl_file=1, decl_line=7, inline=1)
    program = written(tmp_path, gone)
    assert "--why" in dwfind("-P", "gone", program, status=1).err
    record = why("gone", program, status=1)
    (die,) = about(record, "die")
    assert (die["code"], die["die"], die["line"]) == ("code-is-gone", hex(gone.offset), 7)
    assert "--why" not in record["failure"]


def test_each_instance_has_the_source_of_its_entry(tmp_path):
    origin = Die("subprogram", name="f", decl_file=1, decl_line=3, inline=1)
    two_ranges = [(TEXT + 0x30, TEXT + 0x34), (TEXT + 0x20, TEXT + 0x24)]
    shapes = [
        {"low_pc": TEXT + 4, "high_pc": 8, "entry_pc": TEXT + 8},
        {"low_pc": TEXT + 0x10, "high_pc": 4},
        {"ranges": two_ranges},
    ]
    copies = [
        Die("inlined_subroutine", abstract_origin=origin, call_file=1, call_line=11 + i, **shape)
        for i, shape in enumerate(shapes)
    ]
    host = Die("subprogram", *copies, name="host", low_pc=TEXT, high_pc=0x40)
    record = why("f", written(tmp_path, origin, host, symbols=[Symbol("host", TEXT, 0x40)]))
    assert [(i["code"], int(i["address"], 16) - TEXT) for i in about(record, "instance")] == [
        ("entry-pc", 8),
        ("low-pc", 0x10),
        ("first-range", 0x30),
    ]


def test_hundreds_of_dies_fit_on_one_screen(dwfind, tmp_path):
    origin = Die("subprogram", name="f", decl_file=1, decl_line=3, inline=1)
    copies = [
        Die(
            "inlined_subroutine",
            abstract_origin=origin,
            low_pc=TEXT + 8 * i,
            high_pc=4,
            call_line=20 + i,
        )
        for i in range(300)
    ]
    program = written(
        tmp_path, origin, Die("subprogram", *copies, name="host", low_pc=TEXT, high_pc=0x1000)
    )
    result = dwfind("--why", "f", program)
    assert len(result.lines) <= 30 and "300 inlined instances" in result.out
    assert dwfind("--why", "f", program, "-v").out.count("inlined in host") == 300


def test_sites_are_those_of_points_and_a_split_part_is_left_out(dwfind, tmp_path):
    origin = Die("subprogram", name="f", decl_file=1, decl_line=10, inline=1)
    copies = [
        Die("subprogram", abstract_origin=origin, low_pc=TEXT + at, high_pc=16) for at in (0, 16)
    ]
    symbols = [Symbol("f", TEXT, 16), Symbol("f.part.0", TEXT + 16, 16, is_global=False)]
    program = written(tmp_path, origin, *copies, symbols=symbols)
    record = why("f", program)
    points = [site["address"] for site in dwfind("-P", "f", program, "--json").records]
    assert [site["address"] for site in about(record, "site")] == points == [hex(TEXT)]
    (omission,) = about(record, "omission")
    assert omission["address"] == hex(TEXT + 16) and "f.part.0" in omission["text"]


def test_arguments(healthy):
    path, flags = about(why("get_name path flags", healthy), "argument")
    assert re.search(r"^path is available.*%di", path["text"])
    assert re.search(r"^flags is available.*%si:s32", flags["text"])
    record = why("get_name path nothing", healthy, status=1)
    assert [reason["code"] for reason in about(record, "argument")] == ["available", "unavailable"]


def test_the_files_used_and_missing(healthy, tmp_path):
    program, debug = tmp_path / "prog", tmp_path / "prog.debug"
    run("objcopy", "--only-keep-debug", healthy, debug)
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", healthy, program)
    files = {file["code"]: file["file"] for file in about(why("get_name", program), "file")}
    assert files == {"target": str(program), "debug-file": str(debug)}
    assert [left["code"] for left in about(why("get_name", debug), "omission")] == ["refused"]

    debug.unlink()
    record = why("get_name", program)
    assert [file["code"] for file in about(record, "file")] == ["target", "missing"]
    assert [definition["code"] for definition in about(record, "definition")] == ["symbol-only"]


def test_gcc_folding_is_named(tmp_path):
    bare = Die("subprogram", name="f", external=True, decl_file=1, decl_line=9)
    record = why("f", written(tmp_path, bare, symbols=[Symbol("f", TEXT, 16)]))
    assert [bug["code"] for bug in about(record, "bug")] == ["gcc-ipa-icf"]


def test_damage_is_explained(tmp_path):
    function = Die("subprogram", name="f", low_pc=TEXT, high_pc=16)
    sections = debug_sections(Unit(function))
    sections[".debug_info"][function.offset] = 0x7F
    record = why("f n", write_elf(tmp_path / "prog", sections, [Symbol("f", TEXT, 16)]), status=1)
    assert "damaged" in about(record, "file")[-1]["text"]


def test_bad_grammar_is_a_usage_error(dwfind, healthy):
    assert dwfind("--why", "get_name+", healthy, status=2).out == ""
