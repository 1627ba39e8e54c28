"""Recordings written byte by byte, for what perf on this machine cannot be made to write."""

import re
import struct

import pytest
from support.programs import symbol_addresses
from support.running import run
from support.stacks import MACHINES, functions, methods

MMAP, LOST, COMM, SAMPLE, ATTR, FINISHED_ROUND = 1, 2, 3, 9, 64, 68
IP, TID, TIME, CALLCHAIN, REGS_USER = 1, 2, 4, 32, 4096
USER_MODE, USER_CONTEXT, ABI_64, ARM64_LR = 2, 2**64 - 512, 2, 30
PID = 7


class Pipe:
    """A recording in pipe mode, of `--call-graph fp`, that does not name its machine."""

    def __init__(self, order="<"):
        self.order = order
        self.bytes = self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16)
        sample_id_all = 1 << (18 if order == "<" else 63 - 18)
        fields = IP | TID | TIME | CALLCHAIN | REGS_USER
        self.add(ATTR, self.pack("II16xQ8xQ32xQ8x", 1, 96, fields, sample_id_all, 1 << ARM64_LR))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, body=b""):
        self.bytes += self.pack("IHH", kind, USER_MODE, 8 + len(body)) + body

    def add_named(self, kind, fields, name, time):
        padded = name + bytes(8 - len(name) % 8)
        self.add(
            kind, self.pack("II", PID, PID) + fields + padded + self.pack("IIQ", PID, PID, time)
        )

    def map(self, program, time=0):
        segments = run("readelf", "-lW", program).lines
        start = next(int(line.split()[2], 16) for line in segments if "LOAD" in line)
        self.add_named(MMAP, self.pack("QQQ", start, 1 << 20, 0), bytes(program), time)

    def sample(self, time, *chain, link=0):
        words = [time, len(chain) + 1, USER_CONTEXT, *chain, ABI_64, link]
        self.add(SAMPLE, self.pack(f"QII{len(words)}Q", chain[0], PID, PID, *words))


@pytest.fixture
def arm64(build):
    sources = ("stacks/steps.c", "stacks/debug_frame.S")
    program = build(f"{MACHINES['aarch64'].gcc} -static -DSTEPPED_ELSEWHERE", *sources)
    return program, symbol_addresses(program)


def return_address(program, caller, callee):
    lines = run("aarch64-linux-gnu-objdump", f"--disassemble={caller}", program).lines
    (call,) = (line for line in lines if "\tbl\t" in line and line.endswith(f"<{callee}>"))
    return int(call.split(":")[0], 16) + 4


def test_link_register_is_used_exactly_while_the_record_is_not_in_the_chain(dwfind, arm64):
    program, symbols = arm64
    in_stepped = return_address(program, "stepped", "callee")
    in_caller = return_address(program, "caller", "stepped")
    in_main = return_address(program, "main", "caller")
    signed = in_caller | 0x2A << 48
    # The link register and the chain at each instruction: stp, mov, str, bl, ldr, ldp, ret.
    states = [
        *[(signed, [in_main])] * 2,
        *[(signed, [in_caller, in_main])] * 2,
        *[(in_stepped, [in_caller, in_main])] * 2,
        (signed, [in_main]),
    ]
    pipe = Pipe()
    pipe.map(program)
    for index, (link, chain) in enumerate(states):
        pipe.sample(1 + index, symbols["stepped"] + 4 * index, *chain, link=link)
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes)
    assert [functions(s) for s in result.records] == [["stepped", "caller", "main"]] * len(states)
    assert [methods(s)[1] for s in result.records] == [
        "link-register" if len(chain) == 1 else "frame-pointer" for _, chain in states
    ]
    assert result.err == ""


def test_time_order_across_rounds(dwfind, arm64):
    program, symbols = arm64
    pipe = Pipe()
    for time in (30, 40):
        pipe.sample(time, symbols["main"])
    pipe.add(FINISHED_ROUND)
    pipe.sample(10, symbols["main"])
    pipe.map(program, time=20)
    pipe.add(FINISHED_ROUND)
    records = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert [(s["time"], *functions(s)) for s in records] == [(10, None), (30, "main"), (40, "main")]


@pytest.mark.parametrize(
    "machine, flags", [("x86-64", ""), ("x86-64", "-Wl,-z,ibtplt"), ("aarch64", "")]
)
def test_stubs_have_the_names_that_objdump_gives(dwfind, build, machine, flags):
    program = build(f"{MACHINES[machine].gcc} -no-pie {flags}", "stacks/accidents.c")
    listing = run(f"{MACHINES[machine].triplet}-objdump", "-d", program).out
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", listing, re.M)
    assert len(stubs) > 5
    pipe = Pipe()
    pipe.map(program)
    for address, _ in stubs:
        pipe.sample(1, int(address, 16) + 4)
    records = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert [functions(s) for s in records] == [[name] for _, name in stubs]


def test_big_endian(dwfind, build):
    program = build(f"{MACHINES['s390x'].gcc} -static", "stacks/steps.c")
    pipe = Pipe(">")
    pipe.sample(2, symbol_addresses(program)["callee"])
    pipe.map(program, time=1)
    (stack,) = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert (stack["tid"], functions(stack)) == (PID, ["callee"])


def test_damage_and_loss_are_each_told_once(dwfind):
    pipe = Pipe()
    for time in (1, 2):
        pipe.sample(time, 0x1000)
        pipe.add(SAMPLE, bytes(8))
        pipe.add(LOST, pipe.pack("QQIIQ", 0, 21, PID, PID, time))
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes + pipe.pack("IHH", SAMPLE, 0, 0))
    assert len(result.records) == 2
    for message in ("damaged after 2 samples", "2 damaged samples", "lost 42 records"):
        assert result.err.count(message) == 1


def test_names_stay_text(dwfind):
    pipe = Pipe()
    pipe.add_named(COMM, b"", b"a;b\n\x1b[2J\xff", 0)
    pipe.sample(1, 0x1000)
    folded = dwfind("--stack", "-", "--format=folded", stdin=pipe.bytes)
    assert len(folded.lines) == 1 and folded.out.count(";") == 1
    assert "\x1b" not in folded.out + dwfind("--stack", "-", stdin=pipe.bytes).out
    (stack,) = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert stack["command"] == "a;b\n\x1b[2J\ufffd"
