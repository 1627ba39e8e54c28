"""Entries that must not be the first instruction, whatever else the file holds."""

import re

import pytest
from support.running import run


def past_stack_check(program):
    """The address after the last jump to the call of morestack, which comes before the frame."""
    code = run("objdump", "-d", "--no-show-raw-insn", "--disassemble=main.serve", program).out
    return int(re.search(r"\tjbe .*\n +(\w+):\t(sub +\S+,%rsp|push +%rbp)", code)[1], 16)


@pytest.mark.parametrize("strip", [[], ["--strip-debug"]])
def test_go_is_entered_after_its_stack_check(dwfind, build, tmp_path, strip):
    program = build.case("go_entry") / "prog"
    if strip:
        run("objcopy", *strip, program, program := tmp_path / "bare")
    (site,) = dwfind(program, "--json", "-P", "main.serve").records
    assert int(site["address"], 16) == past_stack_check(program)
    assert "inexact-count" not in site["notes"]


def test_go_has_its_parameters_there_and_offsets_stay(dwfind, build):
    program = build.case("go_entry") / "prog"
    assert dwfind(program, "-D", "main.serve id").out.split()[-1] == "id=%ax:s64"
    (site,) = dwfind(program, "--json", "-P", "main.serve+0").records
    assert site["offset"] == 0 and site["notes"] == ["inexact-count"]


def test_other_callers_do_not_move_a_site(dwfind, build, tmp_path):
    head = """
        static inline __attribute__((always_inline)) void spin(volatile int *left)
        { do --*left; while (*left > 0); }
        void first(volatile int *left) { *left = 9; spin(left); }
    """
    filler = '__asm__(".fill 200000, 1, 0x90");'
    more = [f"void more{n}(volatile int *left) {{ {filler} spin(left + {n}); }}" for n in range(3)]

    def sites(name, *lines):
        (tmp_path / name).write_text("\n".join(lines))
        records = dwfind(build("gcc -O2 -g -shared", tmp_path / name), "--json", "-Pspin").records
        return [(site["offset"], site["notes"]) for site in records if site["symbol"] == "first"]

    assert sites("big.c", head, *more) == sites("small.c", head) != []
