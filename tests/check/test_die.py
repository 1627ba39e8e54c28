"""--die: the DIEs of a name, against llvm-dwarfdump and against written DWARF."""

import re

import pytest
from support.dwarf_writer import Die, Form, Unit, codes, sequence, sleb, write_program
from support.elf_writer import TEXT
from support.programs import line_of
from support.running import run

SOURCES = ("check/caller.c", "check/hooks.c", "check/names.c")


def values(record):
    return {attribute["name"]: attribute["value"] for attribute in record["attributes"]}


@pytest.mark.parametrize("name", ["get_name", "weigh"])
@pytest.mark.parametrize(
    "compiler",
    ["gcc -O2 -g", "gcc -O2 -gdwarf-4", "gcc -O2 -g -flto -fno-inline", "clang-19 -O2 -g"],
)
def test_dies_and_links_are_those_that_llvm_dumps(dwfind, build, compiler, name):
    program = build(compiler, *SOURCES)
    expected = {}
    for die in run("llvm-dwarfdump-19", program).out.split("\n\n"):
        own = re.search(rf'DW_AT_name\s+\("{name}"\)', die)
        link = re.search(rf'(DW_AT_\w+_origin)\s+\((0x\w+) "{name}"\)', die)
        if own or link:
            offset, tag = re.match(r"(0x\w+):\s+(\w+)", die).groups()
            expected[int(offset, 16)] = (tag, link and link[1], link and hex(int(link[2], 16)))
    records = dwfind("--die", name, program, "--json").records
    assert {int(r["die"], 16): (r["tag"], r["link"], r["linked_to"]) for r in records} == expected


def test_the_tree_shows_the_missing_attribute_and_the_call_site(dwfind, healthy, broken):
    text = dwfind("--die", "get_name", healthy).out
    assert re.search(r"DW_AT_declaration +true", text)
    assert re.search(r"`-- DW_AT_call_origin of 0x\w+ DW_TAG_call_site in main", text)
    assert re.search(
        rf"names.c\)\n +DW_AT_decl_line +{line_of('check/names.c', 'int get_name')}\n", text
    )
    assert "Producer: GNU C" in text
    assert "DW_AT_declaration" not in dwfind("--die", "get_name", broken).out


def test_values_are_decoded(dwfind, tmp_path):
    entry_value = codes("OP_entry_value") + b"\1" + codes("OP_reg5", "OP_stack_value")
    places = [(TEXT, TEXT + 4, codes("OP_fbreg") + sleb(-24)), (TEXT + 4, TEXT + 8, entry_value)]
    parameter = Die("formal_parameter", name="n", location=places, type=Form("ref4", 0x9999))
    ranges = [(TEXT, TEXT + 8), (TEXT + 16, TEXT + 20)]
    function = Die("subprogram", parameter, name="f", decl_file=1, ranges=ranges, entry_pc=TEXT)
    program = write_program(tmp_path / "prog", Unit(function, lines=[sequence(TEXT, 32, (0, 1))]))
    (record,) = dwfind("--die", "f", program, "--json").records
    assert values(record) == {
        "DW_AT_name": '"f"',
        "DW_AT_decl_file": "1 (/src/a.c)",
        "DW_AT_ranges": "[0x401000, 0x401008)\n[0x401010, 0x401014)",
        "DW_AT_entry_pc": "0x401000",
    }
    assert values(record["parameters"][0]) == {
        "DW_AT_name": '"n"',
        "DW_AT_location": "[0x401000, 0x401004): DW_OP_fbreg -24\n"
        "[0x401004, 0x401008): DW_OP_entry_value(DW_OP_reg5), DW_OP_stack_value",
        "DW_AT_type": "(cannot be decoded)",
    }


def test_a_loop_is_cut(dwfind, tmp_path):
    first = Die("subprogram", name="f", low_pc=TEXT, high_pc=8)
    second = Die("subprogram", name="f", specification=first)
    first.attributes["abstract_origin"] = second
    program = write_program(tmp_path / "prog", Unit(first, second))
    assert dwfind("--die", "f", program).out.count("DW_TAG_subprogram") == 2


def test_a_very_long_chain_is_cut(dwfind, tmp_path):
    dies = [Die("subprogram", name="f", low_pc=TEXT, high_pc=8)]
    for _ in range(3000):
        dies.append(Die("subprogram", name="f", specification=dies[-1]))
    result = dwfind("--die", "f", write_program(tmp_path / "prog", Unit(*dies)))
    assert result.out.count("DW_TAG_subprogram") == len(dies)
    assert max(map(len, result.lines)) < 400


def test_names_cannot_add_to_the_graph(dwfind, tmp_path):
    hostile = 'x\\"]; added -> more; y [label="\n&lt;\x1b'
    origin = Die("subprogram", name="f", linkage_name=hostile, inline=1)
    copy = Die("inlined_subroutine", abstract_origin=origin, low_pc=TEXT, high_pc=4)
    host = Die("subprogram", copy, name=hostile, low_pc=TEXT, high_pc=8)
    program = write_program(tmp_path / "prog", Unit(origin, host, name=hostile))
    graph = dwfind("--die", "f", program, "--format=dot").out
    assert "\x1b" not in graph
    layout = [line.split()[:3] for line in run("dot", "-Tplain", stdin=graph).lines]
    assert [words[1] for words in layout if words[0] == "node"] == ["die0", "die1"]
    assert [words[1:] for words in layout if words[0] == "edge"] == [["die1", "die0"]]


def test_refusals(dwfind, healthy):
    assert "get_name" in dwfind("--die", "get_nam", healthy, status=1).err
    assert "a symbol does" in dwfind("--die", "_start", healthy, status=1).err
    assert "FUNC@FILE" in dwfind("--die", "get_name:2", healthy, status=2).err
