"""Instruction sizes and control flow, against each machine's objdump."""

import re

import pytest
from support.running import run, run_driver

# The tools' prefix, compiler flags, the driver's arguments, and what objdump shows for a return.
MACHINES = {
    "x86-64": ("", "", (62, 8, "little"), r"ret"),
    "i386": ("i686-linux-gnu-", "", (3, 4, "little"), r"ret"),
    "aarch64": ("aarch64-linux-gnu-", "", (183, 8, "little"), r"ret"),
    "arm": ("arm-linux-gnueabihf-", "-marm", (40, 4, "little"), r"bx\w*\s+lr|pop.*pc"),
    "thumb": ("arm-linux-gnueabihf-", "-mthumb", (40, 4, "thumb"), r"bx\w*\s+lr|(pop|ldm).*pc"),
    "ppc64le": ("powerpc64le-linux-gnu-", "", (21, 8, "little"), r"b\w*lr\b"),
    "s390x": ("s390x-linux-gnu-", "", (22, 8, "big"), r"b\w*r\s+%r14$"),
}
CALL = r"(call|bl|blx|blr|bctrl|brasl|basr)\b"
DIRECT = r"(?:call|j|b|cb|tb|c\w*j)\S*\s+(?:[^#*]*[ ,])?([0-9a-f]+) <"


def disassemble(tools, file, words_are_swapped, *options):
    for line in run(tools + "objdump", "-d", "--insn-width=16", *options, file).lines:
        match = re.fullmatch(r" *([0-9a-f]+):\t([0-9a-f ]+)\t([^.].*)", line)
        if match:
            words = (bytes.fromhex(word) for word in match[2].split())
            code = b"".join(word[::-1] if words_are_swapped else word for word in words)
            yield int(match[1], 16), code, match[3].strip()


def decode(arguments, rows):
    """Padding follows each instruction, so that a size that is too large shows."""
    lines = (f"{address:x} {(code + bytes(8)).hex(' ')}\n" for address, code, _ in rows)
    answers = run_driver("decode", *arguments, stdin="".join(lines)).lines
    return [(*row, *answer.split()) for row, answer in zip(rows, answers, strict=True)]


@pytest.mark.parametrize("machine", MACHINES)
def test_agrees_with_objdump(build, machine):
    tools, flags, arguments, returns = MACHINES[machine]
    command = f"{tools}gcc {flags} -O2 -fPIC -shared -nostdlib -fvisibility=hidden"
    rows = list(disassemble(tools, build(command, "kernel/flow.c"), arguments[2] != "big"))
    flows = set()
    for _, code, text, size, flow, _, target in decode(arguments, rows):
        if flow == "undecodable":
            continue
        flows.add(flow)
        assert int(size) == len(code), text
        assert (flow == "return") == bool(re.match(returns, text)), text
        if flow != "return":
            assert (flow == "call") == bool(re.match(CALL, text)), text
        direct = re.match(DIRECT, text)
        assert target == (direct[1] if direct else "-"), text
    assert flows >= {"plain", "call", "jump", "branch", "indirect", "return"}


def test_no_size_in_libc_is_guessed():
    libc = run("gcc", "-print-file-name=libc.so.6").out.strip()
    rows = list({row[1]: row for row in disassemble("", libc, False, "-j.text")}.values())
    decoded = [row for row in decode(MACHINES["x86-64"][2], rows) if row[4] != "undecodable"]
    assert len(decoded) > 0.98 * len(rows)
    assert [text for _, code, text, size, *_ in decoded if int(size) != len(code)] == []


@pytest.mark.parametrize(
    ("code", "answers"),
    [
        ("e8 00 00", {"0 undecodable 0 -"}),
        ("0f 0b", {"2 trap 0 -"}),
        ("67 0f b9 40 02", {"0 undecodable 0 -", "5 trap 0 -"}),  # ud1 2(%eax),%eax
        ("e2 fe", {"2 branch 1 1000"}),
        ("3e ff e0", {"3 indirect 0 -"}),  # notrack jmp *%rax
        ("f3 c3", {"2 return 0 -"}),
        ("0f 05", {"2 plain 0 -"}),
    ],
)
def test_odd_x86_instructions(code, answers):
    assert run_driver("decode", 62, 8, "little", stdin=f"1000 {code}\n").out.strip() in answers


def test_a_machine_with_no_decoder_is_named():
    assert "cannot decode code for 9999" in run_driver("decode", 9999, 8, "little", status=1).out
