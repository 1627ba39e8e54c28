"""Each layout of Go's tables, and damage to them. testdata/damage/go_tables.S has the answers."""

import struct

import pytest
from support.capped import capped
from support.programs import symbol_addresses
from support.running import run

LINKINGS = {"static": "-static", "PIE": "-static-pie", "PIE of lld": "-static-pie -fuse-ld=lld"}
CHAINS = {
    "v8": [("main.scale", "sample.h", 8), ("main.weigh", "sample.h", 4), ("main.visit", "sample.go", 11)],
    "v5": [("main.weigh", "sample.h", 5), ("main.visit", "sample.go", 11)],
    "v12": [("main.visit", "sample.go", 12)],
    "other": [("main.other", "sample.go", 30)],
}


def written(build, folder, release, linking="static"):
    """A stripped copy, and the addresses of its labels."""
    program = build(f"gcc -DRELEASE={release} -nostdlib -Wl,-e,start {LINKINGS[linking]}", "damage/go_tables.S")
    run("strip", program, "-o", folder / "prog")
    return folder / "prog", symbol_addresses(program)


def patched(build, folder, label, offset, data, release=20):
    program, labels = written(build, folder, release)
    content = bytearray(program.read_bytes())
    start = content.index(struct.pack("<IHBB", 0xFFFFFFF0 + release // 20, 0, 1, 8))
    at = start + labels[label] - labels["header"] + offset
    content[at : at + len(data)] = data
    program.write_bytes(content)
    return program


@pytest.mark.parametrize("linking", LINKINGS)
@pytest.mark.parametrize("release", [18, 20, 26, 27])
def test_each_layout(dwfind, build, tmp_path, release, linking):
    program, labels = written(build, tmp_path, release, linking)
    answers = dwfind(program, "--json", *(f"-A{labels[label]:#x}" for label in CHAINS)).records
    frames = [[(f["function"], f["file"].removeprefix("/src/"), f["line"]) for f in a["frames"]] for a in answers]
    assert frames == list(CHAINS.values())
    (function,) = dwfind(program, "--json", "-F", "main.weigh").records
    assert function["decl_line"] == (3 if release >= 20 else 4)


def test_padding_is_no_part_of_a_function(dwfind, build, tmp_path):
    program, labels = written(build, tmp_path, 20)
    assert "no symbol" in dwfind(program, "-A", hex(labels["v_end"]), status=1).err


@pytest.mark.parametrize(
    ("label", "offset", "data", "words"),
    [
        ("header", 0, b"\xfa", "older than Go 1.18"),
        ("header", 0, b"\xf2", "of an unknown release of Go"),
        ("header", 8, b"\xff\xff\xff", "their header does not fit them"),
        ("record_leaf", 4, b"\x01", "the record of a function cannot be decoded"),
        ("index", 24, b"\x00", "a function is out of order"),
    ],
)
def test_tables_that_cannot_be_read_say_why(build, tmp_path, label, offset, data, words):
    result = capped(patched(build, tmp_path, label, offset, data), "-P", "main.visit", status=1)
    assert "cannot read Go's tables" in result.err and words in result.err


@pytest.mark.parametrize(
    ("release", "label", "offset", "data", "words"),
    [
        (20, "v_lines", 1, b"\x7f", "its lines cannot be decoded"),
        (20, "v_calls", 4, b"\x01", "its inlined calls cannot be decoded"),  # Inside a name.
        (20, "v_calls", 8, b"\x05", "its inlined calls cannot be decoded"),  # Its own parent.
        (20, "v_calls", 8, b"\x7f", "its inlined calls cannot be decoded"),  # Past the function.
        (18, "v_calls", 0, b"\x01\x00", "its inlined calls cannot be decoded"),
    ],
)
def test_damage_in_a_function_leaves_its_symbol_and_a_warning(build, tmp_path, release, label, offset, data, words):
    result = capped(patched(build, tmp_path, label, offset, data, release), "-P", "main.visit", status=0)
    assert "may be incomplete" in result.err and f"main.visit are damaged: {words}" in result.err


def test_damaged_frame_sizes_give_no_cfi(build, tmp_path):
    result = capped(patched(build, tmp_path, "v_sizes", 3, b"\x7f"), "--cfi", "main.visit")
    assert "its frame sizes cannot be decoded" in result.err
