"""What --oops adds for the Code: line and the registers, and logs with frames of several modules."""

import re

import pytest
from support.running import run

SOURCE = "reports/faulty.c"
X86_DUMP = """\
RIP: 0010:{place}
Code: {code}
RSP: 0018:ffffc90000013e38 EFLAGS: 00010246
RAX: 0000000000000011 RBX: 0000000000000012 RCX: 0000000000000020
RDX: ffff888000001000 RSI: 0000000000000002 RDI: 00000000fffffffb
RBP: 0000000000000013 R08: 0000000000000014 R09: 0000000000000015
R10: 0000000000000016 R11: 0000000000000017 R12: 0000000000000018
R13: 0000000000000019 R14: 000000000000001a R15: 000000000000001b
"""
ARM64_DUMP = """\
pc : {place}
sp : ffff800008003e10
x5 : 0000000000000015 x4 : 0000000000000014 x3 : 0000000000000020
x2 : ffff888000001000 x1 : 0000000000000002 x0 : 00000000fffffffb
Call trace:
Code: {code}
"""
# By the calling conventions, those registers are the arguments.
VALUES = {
    ("peek", "slot"): "0x20",
    ("fetch", "count"): -5,
    ("fetch", "mode"): "MODE_WRITE",
    ("fetch", "name"): "0xffff888000001000",
    ("fetch", "table"): "0x20",
}


class Fault:
    """The module for one machine, and an oops at the first instruction that loads."""

    def __init__(self, build, machine):
        self.module = build(f"{machine}-linux-gnu-gcc -O2 -g -c -fpatchable-function-entry=2", SOURCE, name="faulty.ko")
        listing = run(f"{machine}-linux-gnu-objdump", "-dw", self.module).out
        self.rows = [(int(at, 16), code.strip(), text) for at, code, text in re.findall(r"^ +(\w+):\t(.*?)\t(.*)", listing, re.M)]
        self.offset = next(at for at, _, text in self.rows if re.search(r"\(%rcx\)|\[x3\]", text))
        size = next(int(row.split()[1], 16) for row in run("nm", "-S", self.module).lines if row.endswith(" fetch"))
        dump, mark = (X86_DUMP, r"<\g<0>>") if machine == "x86_64" else (ARM64_DUMP, r"(\g<0>)")
        code = " ".join(re.sub(r"^\w+", mark, code) if at == self.offset else code for at, code, _ in self.rows)
        self.log = dump.format(place=f"fetch+{self.offset:#x}/{size:#x} [faulty]", code=code)


@pytest.fixture(scope="module")
def x86(build):
    return Fault(build, "x86_64")


def details(dwfind, module, log, key):
    records = dwfind("--json", "--oops", "-m", module, stdin=log, status=None).records
    return [item for record in records for item in record.get(key, [])]


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_code_and_variables(dwfind, build, machine):
    fault = Fault(build, machine)
    for log in (fault.log, "kernel: " + fault.log.replace("\n", "#012")):
        variables = details(dwfind, fault.module, log, "variables")
        assert {(each["function"], each["name"]): each["value"] for each in variables} == VALUES
        code = details(dwfind, fault.module, log, "code")
        assert [(each["place"], each["distance"], each["bytes"]) for each in code] == [
            (f"fetch+{at:#x}", at - fault.offset, data) for at, data, _ in fault.rows
        ]
        for each, (_, _, text) in zip(code, fault.rows):
            assert each["text"][0] == text[0]
            if branch := re.match(r"(?:jn?e|cbn?z)\s.*<(fetch\+\w+)>", text):
                assert each["target"] == branch[1]


def test_the_added_lines_are_set_off_and_can_be_left_out(dwfind, x86):
    log = re.sub(r"(?m)^(?=.)", "[ 1.5] ", x86.log)
    lines = dwfind("--oops", "-m", x86.module, stdin=log).lines
    added = [line for line in lines if line.startswith("[ 1.5]   | ")]
    assert "[ 1.5]   | fetch: count = -5 [rdi]" in added
    assert [line for line in added if re.search(rf"=> fetch\+{x86.offset:#x} .* movq \(%rcx\), %r", line)]
    brief = dwfind("--oops", "--format=lines", "-m", x86.module, stdin=log).lines
    assert brief == [line for line in lines if line not in added] and brief[2:] == log.splitlines()[1:]


def test_the_file_tells_where_the_first_whole_instruction_starts(dwfind, x86):
    """The last byte of the load would decode together with the test after it."""
    load, test, jump = [row for row in x86.rows if row[0] >= x86.offset][:3]
    place = re.search(r"fetch\+\w+(/.*)", x86.log)[1]
    log = f"RIP: 0010:fetch+{jump[0]:#x}{place}\nCode: {load[1][3:]} {test[1]} <{jump[1][:2]}>{jump[1][2:]} 48\n"
    code = details(dwfind, x86.module, log, "code")
    assert [(each["bytes"], bool(each["text"])) for each in code] == [(load[1][3:], False), (test[1], True), (jump[1], True), ("48", False)]


@pytest.mark.parametrize(
    "spoil, lost",
    [
        (lambda log: log.replace("RDI: 00000000fffffffb", "RDI: 00000000ff"), {"count"}),
        (lambda log: re.sub(r"RDX.*\n", "", log), {"count", "mode", "name"}),
        (lambda log: re.sub(r"RAX.*\n", r"\g<0>\g<0>", log), None),
        (lambda log: "RIP: 0010:other+0x1/0x2\n" + log, None),
        (lambda log: log.replace("RSP:", "RIP: 0033:0x4a1b2c\nRSP:"), None),
    ],
    ids=["cut", "dropped", "repeated", "two processors", "a program's"],
)
def test_registers_in_doubt_give_no_value(dwfind, x86, spoil, lost):
    names = {each["name"] for each in details(dwfind, x86.module, spoil(x86.log), "variables")}
    assert names == ({name for _, name in VALUES} - lost if lost else set())


@pytest.mark.parametrize("before", ["RIP: 0033:0x4a1b2c", "a[1]: segfault at 0 ip 1 sp 2 error 4"])
def test_the_code_of_a_program_is_left_alone(dwfind, x86, before):
    assert len(details(dwfind, x86.module, "Code: 90 <c3>\n", "code")) == 2
    assert details(dwfind, x86.module, f"{before}\nCode: 90 <c3>\n", "code") == []


def test_several_modules_and_one_warning_for_a_missing_one(dwfind, build, x86):
    other = build("gcc -Os -g -c", "address/twin.c", name="twins.ko")
    size = next(int(row.split()[1], 16) for row in run("nm", "-S", other).lines if row.endswith(" caller"))
    log = f"{x86.log} caller+0x1/{size:#x} [twins]\n caller+0x1/{size:#x}\n a+0x1/0x2 [gone]\n b+0x1/0x2 [gone]\n"
    result = dwfind("--oops", "-m", x86.module, "-m", other, stdin=log)
    assert "faulty.c:" in result.out and len(re.findall(r"caller\+.*twin\.c:", result.out)) == 2
    assert result.err.count("warning") == 1 and "gone" in result.err
    assert "-m is given twice" in dwfind("-F", "-m", x86.module, "-m", other, status=2).err
