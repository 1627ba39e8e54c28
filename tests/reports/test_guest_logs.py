"""What real kernels log of faults in programs, and of an oops in a module."""

import re

import pytest
from support.guest import Guest
from support.programs import instructions, line_of
from support.running import run

pytestmark = pytest.mark.guest

SOURCE = "reports/crash.c"
LINKS = {"plain": "", "fixed": "-no-pie", "by-lld": "-fuse-ld=lld"}


class Oops:
    """dummy_change_carrier() gets an undefined instruction for its test of `new_carrier`."""

    def __init__(self, guest, machine):
        self.vmlinux = guest.corpus("vmlinux")
        self.module = guest.corpus("modules") / "kernel/drivers/net/dummy.ko"
        copy = guest.folder / "dummy.ko"
        run(f"{machine}-linux-gnu-objcopy", "--strip-debug", self.module, copy)
        code = instructions(copy, "dummy_change_carrier", f"{machine}-linux-gnu-objdump")
        address, position, _ = next(each for each in code if re.search(r"%sil|w1\b", each[2]))
        self.place = f"dummy_change_carrier+{address - code[0][0]:#x}"
        self.bytes = "0f 0b" if machine == "x86_64" else "00000000"
        with copy.open("r+b") as file:
            file.seek(position)
            file.write(bytes.fromhex(self.bytes))
        guest.add(copy, "dummy.ko")
        guest.step("load", "dmesg -c; insmod dummy.ko; ip link set dummy0 up")
        guest.step("fault", "echo 1 >/sys/class/net/dummy0/carrier")
        guest.step("oops", "dmesg")

    def assert_is_read(self, dwfind, log):
        result = dwfind("--json", "--oops", "-k", self.vmlinux, "-m", self.module, stdin=log)
        assert result.err == ""

        def items(key):
            return [each for record in result.records for each in record.get(key, [])]

        functions = {frame["function"] for each in items("addresses") for frame in each["frames"]}
        assert {"dummy_change_carrier", "carrier_store", "vfs_write"} <= functions
        faults = {(each["place"], each["bytes"]) for each in items("code") if each["distance"] == 0}
        assert faults == {(self.place, self.bytes)}
        first_argument = "0x" + re.search(r"(?:RDI|x0 ): (\w+)", log)[1]
        values = {(each["name"], each["value"]) for each in items("variables")}
        assert values == {("dev", first_argument), ("new_carrier", True)}


def test_segfaults_and_an_oops_of_x86(dwfind, build, kernel, tmp_path):
    guest = Guest(tmp_path, kernel=kernel)
    programs = [build(f"gcc -O2 -g {flags}", SOURCE, name=name) for name, flags in LINKS.items()]
    for program in programs:
        guest.add_program(program, program.name)
    guest.step("segfaults", "".join(f"./{name}; " for name in LINKS) + "dmesg")
    oops = Oops(guest, "x86_64")
    logs = guest.boot()

    records = dwfind("--json", "--symbolize", "-", *programs, stdin=logs["segfaults"].out).records
    frames = [frame for record in records for each in record["addresses"] for frame in each["frames"]]
    fault = [("poke", line_of(SOURCE, "the fault")), ("fill", line_of(SOURCE, "calls poke"))]
    assert [(frame["function"], frame["line"]) for frame in frames] == fault * len(LINKS)
    oops.assert_is_read(dwfind, logs["oops"].out)


def test_an_oops_of_arm64(dwfind, tmp_path):
    guest = Guest(tmp_path, "arm64")
    oops = Oops(guest, "aarch64")
    oops.assert_is_read(dwfind, guest.boot()["oops"].out)
