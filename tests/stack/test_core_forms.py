"""The signal that a core names, and the forms in which cores are kept."""

import os
import pty
import struct
import subprocess
from pathlib import Path

import pytest
from support.running import DWFIND
from support.stacks import emulated_core, functions, native_core

SIGNALS = "stacks/signals.c"
COMPRESSORS = ["zstd", "lz4", "xz -0", "gzip -1"]


@pytest.fixture(scope="module")
def core(build, tmp_path_factory):
    return native_core(tmp_path_factory.mktemp("core"), build("gcc -O2 -g", "stacks/crash.c"))


def compressed(compressor, data):
    return subprocess.run([*compressor.split(), "-c"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    "how, name, code, address",
    [
        ("read-only", "SIGSEGV", "SEGV_ACCERR", "0x70000000"),
        ("empty-file", "SIGBUS", "BUS_ADRERR", "0x70000000"),
        ("malformed", "SIGSEGV", "SI_KERNEL", None),
        ("divide", "SIGFPE", "FPE_INTDIV", "pc"),
        ("abort", "SIGABRT", "SI_TKILL", None),
    ],
)
def test_signal(dwfind, build, tmp_path, how, name, code, address):
    (stack,) = dwfind("--stack", native_core(tmp_path, build("gcc -O2 -g", SIGNALS), how), "--json").records
    assert (stack["signal_name"], stack["signal_code"]) == (name, code)
    assert stack["fault_address"] == (stack["frames"][0]["address"] if address == "pc" else address)
    assert stack["signal_sender"] == (stack["pid"] if how == "abort" else None)


def test_a_core_with_no_siginfo_has_no_address(dwfind, build, tmp_path):
    program = build("aarch64-linux-gnu-gcc -O2 -g -static ", "stacks/crash.c")
    lines = dwfind("--stack", emulated_core(tmp_path, "aarch64", program), "-x", program).lines
    assert lines[0].endswith(" signal 11 (SIGSEGV)")


def test_a_terminal_gets_the_long_heading(core):
    ours, theirs = pty.openpty()
    subprocess.run([DWFIND, "--stack", core, "--color=never"], stdout=theirs, check=True)
    assert b" signal 11 (SIGSEGV at 0x0): nothing is mapped there\r\n" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


def test_only_start_up_code_may_return_to_zero(dwfind, build, tmp_path):
    (stack,) = dwfind("--stack", native_core(tmp_path, build("gcc -O2 -g", SIGNALS), "restart"), "--json").records
    assert (functions(stack), stack["end"]) == (["restart_service", None], "unmapped")


@pytest.mark.parametrize("compressor", COMPRESSORS)
def test_compressed(dwfind, core, tmp_path, compressor):
    whole, path = core.read_bytes(), tmp_path / "packed"
    expected = dwfind("--stack", core, "--full")
    path.write_bytes(compressed(compressor, whole))
    assert dwfind("--stack", path, "--full") == expected
    two_streams = compressed(compressor, whole[:5000]) + compressed(compressor, whole[5000:])
    assert dwfind("--stack", "-", "--full", stdin=two_streams) == expected

    assert "neither a core nor" in dwfind("--stack", "-", stdin=compressed(compressor, bytes(999)), status=2).err
    packed = path.read_bytes()
    assert "cut off" in dwfind("--stack", "-", stdin=packed[: len(packed) // 2], status=None).err
    damaged = packed[:-6] + bytes(byte ^ 0xFF for byte in packed[-6:])
    assert "data is damaged" in dwfind("--stack", "-", stdin=damaged, status=2).err


def test_the_copy_is_sparse_and_under_tmpdir(dwfind, core, tmp_path):
    zeros = 64 << 20
    command = [DWFIND, "--stack", "-", "--json"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        process.stdin.write(core.read_bytes() + bytes(zeros) + b"x" * (1 << 20))
        process.stdin.flush()
        (copy,) = (fd for fd in Path(f"/proc/{process.pid}/fd").iterdir() if str(tmp_path) in os.readlink(fd))
        size, used = copy.stat().st_size, copy.stat().st_blocks * 512
        assert not list(tmp_path.iterdir())
        assert b'"main"' in process.communicate()[0]
    assert size > zeros and used < zeros // 8

    result = dwfind("--stack", "-", stdin=core.read_bytes(), env={"TMPDIR": tmp_path / "absent"}, status=2)
    assert f"{tmp_path}/absent" in result.err and "set TMPDIR" in result.err


def kernel_core():
    """As /proc/vmcore starts: a CPU's registers, and the kernel's own note."""
    notes = b""
    for owner, kind, body in [(b"CORE\0\0\0\0", 1, bytes(336)), (b"VMCOREINFO\0\0", 0, b"OSRELEASE=6.1.0\n")]:
        notes += struct.pack("<III", len(owner.rstrip(b"\0")) + 1, len(body), kind) + owner + body
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack("<HHIQQQIHHHHHH", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    return header + struct.pack("<IIQQQQQQ", 4, 0, 120, 0, 0, len(notes), len(notes), 0) + notes


@pytest.mark.parametrize("data", [kernel_core(), b"KDUMP   ".ljust(4096, b"\0"), b"makedumpfile".ljust(4096, b"\0")], ids=["elf", "kdump", "flat"])
def test_a_vmcore_is_refused_by_name(dwfind, tmp_path, data):
    (tmp_path / "dump").write_bytes(data)
    for result in (dwfind("--stack", tmp_path / "dump", status=2), dwfind("--stack", "-", stdin=data, status=2)):
        assert "a kernel's vmcore" in result.err and "drgn" in result.err
