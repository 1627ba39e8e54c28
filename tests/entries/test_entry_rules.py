"""One shape of code for each rule that chooses an inlined copy's entry. "entry?" has a note."""

import pytest
from support.sketches import assemble

GCC = {
    "a duplicated entry row is an entry": """
        . 21  jz 1f
        a  1  ROW
        a  2  call use          <- entry
        . 22  ret
        . 23  1: inc %eax
        a  1  ROW
        a  2  call use          <- entry
        . 24  ret""",
    "entry rows in a row are calls in a row": """
        a  1  ROW
        a  2  call use          <- entry
        a  1  ROW
        a  2  call use          <- entry
        . 22  ret""",
    "an entry row on the header of its own loop gives way to the preheader": """
        . 21  mov %edi, %ebx    <- entry
        a  1  ROW
        a  2  1: call use
        a  3  jnz 1b
        . 22  ret""",
    "with no preheader the loop is noted": """
        . 21  jz 2f
        a  1  ROW
        a  2  1: call use       <- entry?
        a  3  jnz 1b
        . 22  2: ret""",
    "a threaded jump has lost its entry row, and the site is early in the block": """
        . 21  jz 1f
        a  1  ROW
        a  2  call use          <- entry
        . 22  ret
        a  3  1: test %esi, %esi    <- entry
        a  3  jz 2f
        a  4  call use
        . 22  2: ret""",
    "a call with no entry row is a shared tail": """
        . 21  jz 1f
        a  1  ROW
        a  2  js 2f             <- entry
        . 22  2: ret
        a  4  1: call use
        . 22  ret""",
    "a branch before the entry row was hoisted": """
        a  3  jz 1f
        . 21  call use
        a  1  ROW
        a  2  call use          <- entry
        . 22  1: ret""",
    "an entry row that comes after all of the copy's branches is noted": """
        . 21  jz 1f
        a  2  js 1f
        a  3  call use
        . 21  1: nop
        a  1  ROW
        . 22  call use          <- entry?
        . 23  ret""",
    "a plain instruction proves no call": """
        . 21  jz 1f
        a  1  ROW
        a  2  js 2f             <- entry
        . 22  2: ret
        a  3  1: xor %eax, %eax
        . 22  ret""",
    "a way into the middle that has no entry row is only noted": """
        . 21  jz 1f
        a  1  ROW
        a  2  call use          <- entry?
        a  3  1: js 2f
        a  4  call use
        . 22  2: ret""",
    "a copy that runs into another is counted there": """
        . 21  jz 1f
        a  1  ROW
        a  2  mov $1, %edi
        a  2  jmp 2f
        . 22  1: mov $2, %edi
        b  1  ROW
        b  2  2: call use       <- entry
        . 23  ret""",
    "a copy with no entry row, after another's branch, may be the rest of that": """
        a  1  ROW
        a  2  js 1f             <- entry
        b  3  call use          <- entry?
        . 22  1: ret""",
}

CLANG = {
    "a plain instruction is evidence": """
        . 21  jz 1f
        a  2  call use          <- entry
        . 22  ret
        a  3  1: xor %eax, %eax <- entry
        . 22  ret""",
    "line 0 is no evidence": """
        a  0  mov $7, %ebx
        a  2  call use          <- entry
        . 22  ret""",
    "a branch on line 0 is the caller's if its test is": """
        a  2  call use          <- entry
        . 21  test %eax, %eax
        .  0  jz 1f
        a  2  call use          <- entry
        . 22  1: ret""",
    "the same call on line 0 may be another copy's": """
        . 21  jz 1f
        a  2  call use          <- entry?
        . 22  ret
        .  0  1: call use
        . 22  ret""",
    "a jump is no evidence": """
        . 21  jz 1f
        a  2  call use          <- entry
        . 22  2: ret
        . 23  1: call use
        a  3  jmp 2b""",
    "a plain piece was hoisted above the caller's branch": """
        a  3  mov $7, %ebx
        . 21  jz 1f
        a  2  call use          <- entry
        . 22  1: ret""",
    "a piece with a call was not hoisted": """
        a  3  call use          <- entry
        . 21  jz 1f
        a  2  mov %eax, %ebx
        . 22  1: ret""",
    "with no branch or call, a piece past a branch has sunk": """
        a  2  mov (%rdi), %ebx  <- entry?
        . 21  jz 1f
        a  2  add %ebx, %eax
        . 22  1: ret""",
    "the same call again is the next call": """
        a  2  call use          <- entry
        . 21  jz 1f
        a  2  call use          <- entry
        . 22  1: ret""",
    "the same plain line again is not": """
        a  2  mov (%rdi), %ebx  <- entry
        a  3  call use
        . 21  jz 1f
        a  2  add %ebx, %eax
        . 22  1: ret""",
    "a piece was hoisted out of the caller's loop": """
        a  2  mov (%rdi), %ebx
        a  3  1: call use       <- entry
        . 21  jnz 1b
        . 22  ret""",
    "calls with only plain code between are noted": """
        a  2  call use          <- entry?
        a  3  call use
        . 21  inc %ebx
        a  2  call use
        a  3  call use
        . 22  ret""",
    "a join that all calls pass is the one entry": """
        . 21  jz 1f
        a  2  mov %esi, %edi
        a  3  1: call use       <- entry
        . 22  ret""",
    "another join gets a site on the way to it": """
        . 21  jz 3f
        a  2  js 2f             <- entry
        a  3  1: call use
        . 22  2: ret
        . 23  3: inc %ebx
        . 23  jmp 1b            <- entry""",
    "a branch to such a join is noted": """
        . 21  jz 1f
        a  2  js 2f             <- entry?
        a  3  1: call use
        . 22  2: ret""",
    "a copy in a landing pad is entered": """
        . 21  call use
        . 22  ret
        . 23  mov %rax, %rbx
        a  2  call use          <- entry
        . 23  ud2""",
}

SHAPES = [("gcc", *shape) for shape in GCC.items()] + [("clang", *s) for s in CLANG.items()]


@pytest.mark.parametrize("compiler, rule, sketch", SHAPES, ids=[rule for _, rule, _ in SHAPES])
def test_rule(dwfind, tmp_path, compiler, rule, sketch):
    program, expected = assemble(tmp_path, compiler, sketch)
    sites = dwfind(program, "--json", "-P", "callee").records
    assert expected == [
        (int(site["address"], 16), "entry" + "?" * ("inexact-count" in site["notes"]))
        for site in sites
    ]
