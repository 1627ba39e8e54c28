"""Symbols, held against nm and readelf."""

import re

import pytest
from support.debug_files import STORE, keep_debug, strip
from support.programs import symbol_addresses
from support.running import run, run_driver


def facts(file, *question):
    return [line.split() for line in run_driver("image_facts", file, *question).lines]


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc",
        "gcc -c",
        "i686-linux-gnu-gcc",
        "s390x-linux-gnu-gcc",
        "riscv64-linux-gnu-gcc",
        "aarch64-linux-gnu-gcc",
    ],
)
def test_code_symbols_are_those_of_nm(build, compiler):
    program = build(compiler + " -O2", STORE)
    rows = [line.split() for line in run("nm", "--defined-only", program).lines]
    expected = {
        (int(address, 16), name)
        for address, kind, name in rows
        if kind in "tT" and name[0] not in "$."
    }
    found = [(int(row[0], 16), row[2]) for row in facts(program, "symbols")]
    assert len(found) == len(set(found))
    assert {row for row in found if "etext" not in row[1]} >= expected
    assert not [name for _, name in found if name[0] in "$."]


def test_a_function_is_not_shadowed(build):
    program = build("gcc -nostdlib -static", "target/symbols.s")
    at = symbol_addresses(program)
    places = [
        at["outer"] - 1,
        at["outer"],
        at["inner_label"] + 1,
        at["_start"] + 15,
        at["_start"] + 16,
    ]
    assert [row[-1] for row in facts(program, "holding", *places)] == [
        "__pfx_outer",
        "outer",
        "outer",
        "_start",
        "none",
    ]


def test_padding_is_no_function(dwfind, build):
    program = build("gcc -nostdlib -static", "target/symbols.s")
    assert dwfind("-x", program, "-F", "*outer").lines == ["__outer", "outer"]


def test_thumb_is_told_from_arm(build):
    for flag, ending in (("-mthumb", ["thumb"]), ("-marm", [])):
        program = build(f"arm-linux-gnueabihf-gcc -O2 {flag}", STORE)
        ((address, _, _, *rest),) = facts(program, "named", "restock")
        assert (int(address, 16), rest) == (symbol_addresses(program)["restock"] & ~1, ending)


def test_versions_by_scan_and_by_index():
    libc = run("gcc", "-print-file-name=libc.so.6").out.strip()
    rows = [line.split() for line in run("nm", "-D", "--defined-only", libc).lines]
    for name in ("memcpy", "stdout"):
        expected = sorted((int(row[0], 16), row[2]) for row in rows if re.match(name + "@", row[2]))
        found = [(int(row[0], 16), row[2]) for row in facts(libc, "named", *[name] * 20)]
        assert [row for row in found if "@" in row[1]] == expected * 20


def test_mini_debuginfo(dwfind, build, tmp_path):
    program = build("gcc -O2", STORE)
    run("xz", keep_debug(program, tmp_path / "mini"))
    stripped = strip(program, tmp_path / "prog")
    run("objcopy", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", stripped)
    (site,) = dwfind("--json", "-x", stripped, "-P", "restock").records
    assert int(site["address"], 16) == symbol_addresses(program)["restock"]
