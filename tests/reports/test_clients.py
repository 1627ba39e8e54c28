"""Programs that run addr2line or llvm-symbolizer print the same with dwfind in their place."""

import os
import re
import shutil

import pytest
from support.corpus import Kernel
from support.running import DWFIND, run

TRACE = ["vfs_read", "tcp_sendmsg_locked"]


def first_on_path(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}", "HOME": folder}


def without_tip(result):
    """perf ends with a random one."""
    return [line for line in result.lines if not line.startswith("# (Tip")]


@pytest.fixture
def through_both(tmp_path):
    """Runs a client with each addr2line. A wrapper proves that dwfind's was the one called."""
    (tmp_path / "link").mkdir()
    (tmp_path / "link/addr2line").symlink_to(DWFIND)
    wrapper = tmp_path / "addr2line"
    wrapper.write_text(f'#!/bin/sh\n: >{tmp_path}/called\nexec {tmp_path}/link/addr2line "$@"\n')
    wrapper.chmod(0o755)

    def compare(*command, **options):
        ours = run(*command, env=first_on_path(tmp_path), **options)
        (tmp_path / "called").unlink()
        assert without_tip(ours) == without_tip(run(*command, env={"HOME": tmp_path}, **options))
        return ours.out

    return compare


@pytest.mark.parametrize("tool, real", [("llvm-symbolizer", "llvm-symbolizer-19"), ("addr2line", "addr2line")])
def test_address_sanitizer(links, build, tool, real):
    program = build("clang -O1 -gdwarf-4 -fsanitize=address", "reports/crash.c")

    def frames(path):
        settings = {"ASAN_SYMBOLIZER_PATH": path, "ASAN_OPTIONS": "allow_addr2line=1"}
        report = run("sh", "-c", f"{program} heap 2>&1", env=settings, status=1).out
        lines = re.findall(r"^ +#\d+ 0x\w+ (.*)|^(SUMMARY.*)", report, re.M)
        # binutils 2.40 may give the wrong file of libc, whose debuginfo is DWARF 5.
        return [line for line in map("".join, lines) if tool != "addr2line" or "libc" not in line]

    ours = frames(links / tool)
    assert ours == frames(shutil.which(real))
    assert [frame.split()[1] for frame in ours[:3]] == ["poke", "fill", "main"]


def test_perf_report(through_both, build, tmp_path):
    program = build("gcc -O2 -g -no-pie", "reports/spin.c")
    data = tmp_path / "perf.data"
    run("perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "-o", data, program)
    # Newer versions read the debuginfo themselves, unless they are told not to.
    (tmp_path / ".perfconfig").write_text("[addr2line]\nstyle = addr2line\n")
    assert "spin.c:" in through_both("perf", "report", "-i", data, "--stdio", "--dsos", "prog", "--sort", "srcline")


def frames_of(file, names):
    """The middle of each function, as an oops would give it."""
    rows = [line.split() for line in run("nm", "-n", file).lines if line[17] in "tT"]
    sizes = {row[2]: int(after[0], 16) - int(row[0], 16) for row, after in zip(rows, rows[1:])}
    return [f"{name}+{sizes[name] // 2:#x}/{sizes[name]:#x}" for name in names]


@pytest.mark.corpus
@pytest.mark.parametrize("source", ["6.1", pytest.param("sid", marks=pytest.mark.sid)])
def test_the_kernel_scripts(through_both, source):
    scripts, vmlinux = Kernel(source).corpus("linux-source") / "scripts", Kernel("6.1").vmlinux
    frames = frames_of(vmlinux, TRACE)
    assert "fs/read_write.c:" in through_both("bash", scripts / "faddr2line", vmlinux, *frames)
    log = "".join(f"[    2.5]  {frame}\n" for frame in frames)
    assert "fs/read_write.c:" in through_both("bash", scripts / "decode_stacktrace.sh", vmlinux, stdin=log)
