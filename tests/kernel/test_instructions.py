"""Instructions: sizes and flow against each machine's objdump, and the rest against its manual."""

import itertools
import operator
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
        assert target == (direct[1] if direct and flow != "trap" else "-"), text
    assert flows >= {"plain", "call", "jump", "branch", "indirect", "return"}


def test_no_size_in_libc_is_guessed():
    libc = run("gcc", "-print-file-name=libc.so.6").out.strip()
    rows = list({row[1]: row for row in disassemble("", libc, False, "-j.text")}.values())
    decoded = [row for row in decode(MACHINES["x86-64"][2], rows) if row[4] != "undecodable"]
    assert len(decoded) == len(rows)
    assert [text for _, code, text, size, *_ in decoded if int(size) != len(code)] == []


@pytest.mark.parametrize(
    ("code", "answers"),
    [
        ("e8 00 00", {"0 undecodable 0 -"}),
        ("0f 0b", {"2 trap 0 -"}),
        ("67 0f b9 40 02", {"5 trap 0 -"}),  # ud1 2(%eax),%eax
        ("e2 fe", {"2 branch 1 1000"}),
        ("3e ff e0", {"3 indirect 0 -"}),  # notrack jmp *%rax
        ("f3 c3", {"2 return 0 -"}),
        ("0f 05", {"2 plain 0 -"}),
    ],
)
def test_odd_x86_instructions(code, answers):
    assert run_driver("decode", 62, 8, "little", stdin=f"1000 {code}\n").out.strip() in answers


@pytest.mark.parametrize(
    ("code", "answer"),
    [("a7 f4 00 01", "4 trap 0 -"), ("c0 f4 00 00 00 01", "6 trap 0 -"), ("a7 84 00 01", "4 plain 0 -")],
)
def test_an_s390x_jump_into_itself_is_a_trap(code, answer):
    assert run_driver("decode", *MACHINES["s390x"][2], stdin=f"1000 {code}\n").out.strip() == answer


def test_a_machine_with_no_decoder_is_named():
    assert "cannot decode code for 9999" in run_driver("decode", 9999, 8, "little", status=1).out


def details(tmp_path, machine, lines):
    tools, _, arguments, _ = MACHINES[machine]
    run(tools + "as", "-o", tmp_path / "code.o", stdin="\n".join(lines) + "\n")
    rows = disassemble(tools, tmp_path / "code.o", True)
    text = "".join(f"1000 {code.hex(' ')}\n" for _, code, _ in rows)
    records = run_driver("decode", *arguments, "details", stdin=text).records
    return dict(zip(lines, records, strict=True))


# The registers that an instruction reads and writes, and its flags and accesses as letters:
# t tests flags, f sets them, l loads, s stores.
EFFECTS = {
    "x86-64": {
        "mov 8(%rdi,%rsi,4), %eax": ("rdi rsi", "rax", "l"),
        "mov %ah, (%rbx)": ("rax rbx", "", "s"),
        "lea 1(%rcx), %r9": ("rcx", "r9", ""),
        "cmp %rdx, %r8": ("rdx r8", "", "f"),
        "cmovl %esi, %edi": ("rsi rdi", "rdi", "t"),
        "adc $1, (%r15)": ("r15", "", "tfls"),
        "push %rbp": ("rbp rsp", "rsp", "s"),
        "div %rcx": ("rax rdx rcx", "rax rdx", "f"),
        "syscall": ("", "rax rcx r11", "f"),
        "nopl 0(%rax)": ("", "", ""),
    },
    "i386": {
        "add 4(%esp), %ecx": ("esp ecx", "ecx", "fl"),
        "xchg %bl, %dh": ("ebx edx", "ebx edx", ""),
    },
    "aarch64": {
        "cmp x1, x2": ("x1 x2", "", "f"),
        "ccmp w1, #3, #4, ne": ("x1", "", "tf"),
        "subs w3, w4, #1": ("x4", "x3", "f"),
        "csel x0, x1, xzr, lt": ("x1", "x0", "t"),
        "movk x5, #1, lsl #16": ("x5", "x5", ""),
        "ldp x29, x30, [sp], #16": ("sp", "x29 x30 sp", "l"),
        "stp x29, x30, [sp, #-16]!": ("x29 x30 sp", "sp", "s"),
        "str w1, [x2, x3, lsl #2]": ("x1 x2 x3", "", "s"),
        "stxr w0, x1, [x2]": ("x1 x2", "x0", "s"),
        "mrs x7, tpidr_el0": ("", "x7", ""),
        "msr tpidr_el0, x7": ("x7", "", ""),
        "tbz w9, #3, .": ("x9", "", ""),
        "blr x8": ("x8", "x30", ""),
        "svc #0": ("", "x0", ""),
        "ldpsw x1, x2, [x3]": ("x3", "x1 x2", "l"),
        "ld1 {v0.16b}, [x4], #16": ("x4", "x4", "l"),
        "ret": ("x30", "", ""),
    },
}
DWARF_NUMBERS = {
    "x86-64": "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15".split(),
    "i386": "eax ecx edx ebx esp ebp esi edi".split(),
    "aarch64": [f"x{number}" for number in range(31)] + ["sp"],
}


@pytest.mark.parametrize("machine", EFFECTS)
def test_what_is_read_and_written(tmp_path, machine):
    def mask(names):
        return sum(1 << DWARF_NUMBERS[machine].index(name) for name in names.split())

    for line, got in details(tmp_path, machine, list(EFFECTS[machine])).items():
        read, written, letters = EFFECTS[machine][line]
        facts = (got["flags_read"], got["flags_written"], got["loads"], got["stores"])
        shown = "".join(letter for letter, fact in zip("tfls", facts) if fact)
        assert (got["read"], got["written"], shown) == (mask(read), mask(written), letters), line


@pytest.mark.parametrize(
    ("machine", "line", "last"),
    [
        ("x86-64", "movswl -8(%rdi,%rsi,2), %eax", ["m", 5, 4, 1, -8, 2]),
        ("x86-64", "mov 0x20(%rip), %rax", ["m", -1, -1, 0, 0x1027, 8]),
        ("aarch64", "ldrh w0, [x1, w2, uxtw #1]", ["m", 1, 2, 1, 0, 2]),
        ("aarch64", "add x0, x1, w2, sxtb #2", ["r", 2, -1, 2, 0, 1]),
        ("aarch64", "cmp x0, #5, lsl #12", ["i", -1, -1, 0, 5 << 12, 0]),
    ],
)
def test_operands(tmp_path, machine, line, last):
    assert details(tmp_path, machine, [line])[line]["operands"][-1] == last


def holds(got, word):
    return any(word & mask == value for mask, value in got["cases"]) != bool(got["negated"])


COMPARISONS = {
    "x86-64": ("e ne b ae be a", "e ne l ge le g", ["j{} .", "cmov{} %eax, %ebx", "set{} %al"]),
    "aarch64": (
        "eq ne lo hs ls hi",
        "eq ne lt ge le gt",
        ["b.{} .", "csinc x0, x1, x2, {}", "cset w0, {}"],
    ),
}


@pytest.mark.parametrize("machine", COMPARISONS)
def test_conditions_mean_their_comparisons(tmp_path, machine):
    """The flags are those of a subtraction of three-bit numbers."""
    unsigned, signed, forms = COMPARISONS[machine]
    relations = [operator.eq, operator.ne, operator.lt, operator.ge, operator.le, operator.gt]
    codes = sorted({*unsigned.split(), *signed.split()})
    got = details(tmp_path, machine, [form.format(code) for form in forms for code in codes])
    for a, b, form in itertools.product(range(-4, 4), range(-4, 4), forms):
        borrow, zero, sign, overflow = a % 8 < b % 8, a == b, (a - b) % 8 > 3, not -4 <= a - b < 4
        if machine == "aarch64":
            flags = sign << 31 | zero << 30 | (not borrow) << 29 | overflow << 28
        else:
            flags = borrow | zero << 6 | sign << 7 | overflow << 11
        for relation, plain, with_sign in zip(relations, unsigned.split(), signed.split()):
            assert holds(got[form.format(plain)], flags) == relation(a % 8, b % 8)
            assert holds(got[form.format(with_sign)], flags) == relation(a, b)


@pytest.mark.parametrize(
    ("machine", "line", "register", "taken", "not_taken"),
    [
        ("x86-64", "jrcxz .", 2, 0, 1 << 40),
        ("aarch64", "cbz w3, .", 3, 1 << 40, 1),
        ("aarch64", "cbnz x4, .", 4, 1 << 40, 0),
        ("aarch64", "tbnz x5, #40, .", 5, 1 << 40, 1 << 8),
    ],
)
def test_branches_on_a_register(tmp_path, machine, line, register, taken, not_taken):
    got = details(tmp_path, machine, [line])[line]
    assert (got["tested"], holds(got, taken), holds(got, not_taken)) == (register, True, False)
