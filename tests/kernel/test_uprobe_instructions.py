"""A uprobe on any instruction either fires or is refused beforehand."""

import re
from pathlib import Path

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.running import ROOT, run

HITS = "awk '{print $2, $3}' $T/uprobe_profile"
RUN = """
while read -r line; do echo "$line" >>$T/uprobe_events; done <{lines}
echo 1 >$T/events/{group}/enable
{program} >&2
"""
AWKWARD = ["a:add=add counter", "a:back=add%return", "a:fill=fill unused", "a:join=join tag"]
VECTOR_ESCAPES = b"\x62\xc4\xc5"


@pytest.fixture(scope="module")
def awkward(build):
    return build("gcc -O2 -g -static -fcf-protection=none", "kernel/awkward.c")


def test_a_site_moves_off_a_locked_instruction(dwfind, awkward):
    [record] = dwfind("-x", awkward, "--json", "-D", "add counter").records
    listing = run("objdump", "-d", "--no-show-raw-insn", "--disassemble=add", awkward).out
    locked, second = re.findall(r"(?m)^ *([0-9a-f]+):\t(.*)", listing)[:2]
    assert locked[1].startswith("lock")
    assert int(record["address"], 16) == int(second[0], 16)
    assert "moved" in record["notes"]


def test_a_value_that_the_instruction_overwrites_is_not_read(dwfind, awkward):
    assert "changes between" in dwfind("-x", awkward, "-D", "add %si", status=1).err


def test_an_address_is_not_moved(dwfind, awkward):
    address = re.search(r"(\w+) T add\n", run("nm", awkward).out)[1]
    assert "lock prefix" in dwfind("-x", awkward, "-D", f"0x{address}", status=1).err


@pytest.mark.parametrize(
    ("tools", "taken", "refused"),
    [
        ("aarch64-linux-gnu-", "ldar x0, [x1]", ["svc #0", "ldr x0, .", "ldxr x0, [x1]", "nop"]),
        ("powerpc64le-linux-gnu-", "mflr 0", ["sc", "trap", "twi 4, 3, 0"]),
        ("s390x-linux-gnu-", "lgr %r1, %r2", ["ex %r1, 0(%r2)", "exrl %r1, ."]),
        ("riscv64-linux-gnu-", "add a0, a1, a2", ["ecall", "fence", "frflags a0"]),
    ],
)
def test_other_machines(dwfind, tmp_path, tools, taken, refused):
    """These follow each arch_uprobe_analyze_insn(). The nop is inside an atomic sequence."""
    lines = [f"at{number}: {line}" for number, line in enumerate([taken, *refused])]
    source = ".globl f\n.type f, %function\nf:\n" + "\n".join(lines) + "\n.size f, .-f\n"
    file = tmp_path / "library"
    run(tools + "gcc", "-shared", "-nostdlib", "-xassembler", "-", "-o", file, stdin=source)
    for address, number in re.findall(r"(\w+) t at(\d+)", run(tools + "nm", file).out):
        result = dwfind("-x", file, "-D", f"0x{address}", status=int(number != "0"))
        assert number == "0" or "cannot probe" in result.err, lines[int(number)]


def instruction_kinds(library):
    """One of each mnemonic with its prefixes and the classes of its operands."""
    kinds = {}
    for line in run("objdump", "-d", "--insn-width=16", "-j.text", library).lines:
        if not (match := re.fullmatch(r" *[0-9a-f]+:\t([0-9a-f ]+)\t([^#<(][^#<]*).*", line)):
            continue
        code, text = bytes.fromhex(match[1]), " ".join(match[2].split())
        if re.fullmatch(r"(j|call|xbegin)\w* [0-9a-f]+", text):
            distance = 1 if len(code) == 2 else 4
            code, text = code[:-distance] + bytes(distance), f"{text.split()[0]} {distance}"
        text = re.sub(r"\S*\(.*\)", "memory", re.sub(r"\$\w+", "number", text))
        kinds.setdefault(re.sub(r"%([xyz]mm|k)?\w+", r"%\1", text), code)
    return kinds


def program_of(kinds, folder):
    stubs = (
        f".type s{n}, @function\ns{n}: nop\n"
        f".byte {', '.join(map(str, code))}\nud2\n.size s{n}, .-s{n}\n"
        for n, code in enumerate(kinds.values())
    )
    table = "".join(f".quad s{n}\n" for n in range(len(kinds)))
    data = f".data\n.globl stubs\nstubs:\n{table}.quad 0\n"
    (folder / "stubs.s").write_text("".join(stubs) + data)
    sources = (ROOT / "testdata/kernel/each_stub.c", folder / "stubs.s")
    run("gcc", "-O1", "-static", "-Wl,-z,noexecstack", *sources, "-o", folder / "stubs")
    return folder / "stubs"


@pytest.fixture(scope="module")
def outcome(kernel, dwfind, awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    root = corpus("sid-root") if kernel.name == "sid" else Path("/")
    kinds = instruction_kinds(root / "usr/lib/x86_64-linux-gnu/libc.so.6")
    program = program_of(kinds, folder)
    flags = (word for n in range(len(kinds)) for word in ("-D", f"k:s{n}=s{n}+1"))
    defined = dwfind("-x", program, *flags, status=1)

    guest = Guest(folder, kernel=kernel)
    guest.add(program)
    guest.add(awkward)
    guest.write("kinds", defined.out)
    guest.write("moved", dwfind("-x", awkward, *(f"-D{probe}" for probe in AWKWARD)).out)
    guest.step("moved", RUN.format(lines="moved", group="a", program=awkward) + "cat $T/trace")
    guest.step("kinds", RUN.format(lines="kinds", group="k", program=program) + HITS)
    return {"kinds tried": kinds, "refusals": defined.err, **guest.boot("-cpu", "max")}


@pytest.mark.guest
def test_each_kind_in_libc_fires_or_is_refused(outcome):
    hits = dict(line.split() for line in outcome["kinds"].lines)
    refused = set(re.findall(r"cannot probe (s\d+)\+1", outcome["refusals"]))
    kinds = outcome["kinds tried"]
    print(f"{len(kinds)} kinds, {len(refused)} refused")
    for number, (kind, code) in enumerate(kinds.items()):
        if f"s{number}" in refused:
            assert code[0] in VECTOR_ESCAPES or re.match("lock|rep|notrack|cs|data16|hlt", kind)
        else:
            assert hits[f"s{number}"] == "1", kind
    assert len(kinds) - len(refused) > 300


@pytest.mark.guest
def test_moved_sites_fire_once_and_do_no_harm(outcome):
    trace = outcome["moved"].out
    assert outcome["moved"].err == "60 31\n"
    assert len(re.findall(r" add: ", trace)) == 5
    assert len(re.findall(r" back: ", trace)) == 5
    assert re.findall(r"unused=(\d+)", trace) == ["20", "21", "22", "23", "24"]
    assert re.findall(r"tag=(\d+)", trace) == ["30", "31", "32", "33", "34"]
