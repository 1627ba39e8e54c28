"""One small program in every form that dwfind reads, and a command for every action on it."""

import re
import shutil

import pytest
from support.perf_writer import COMM, Pipe
from support.programs import TESTDATA, line_of, symbol_addresses
from support.running import run
from support.stacks import native_core

BLANK = "X" * 12


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder of files in which every name ends in BLANK."""
    folder = tmp_path_factory.mktemp("inputs")
    source = f"{BLANK}.c"
    shutil.copy(TESTDATA / "robust" / source, folder)
    gcc = ["gcc", "-O2", "-g", f"-fdebug-prefix-map={folder}=.", source]
    run(*gcc, "-no-pie", "-o", "prog", cwd=folder)
    run(*gcc, "-c", "-D__KERNEL__", "-fno-pic", "-mcmodel=kernel", "-o", "mod.ko", cwd=folder)
    shutil.copy(folder / "prog", folder / BLANK)
    native_core(folder, folder / BLANK)

    outer = symbol_addresses(folder / "prog")[f"outer_{BLANK}"]
    recording = Pipe()
    recording.add_named(COMM, b"", BLANK.encode(), 0)
    recording.map(folder / BLANK)
    recording.sample(1, outer)
    (folder / "perf.data").write_bytes(recording.bytes)
    (folder / "addresses").write_text(f"{outer:#x}\n{outer + 6:#x}\nmain+1\n")
    size = re.search(r"(\w+) T main\n", run("nm", "-S", folder / "mod.ko").out)[1]
    (folder / "log").write_text(f"[ 1.0] {BLANK} main+0x9/{int(size, 16):#x}\n")
    return folder


@pytest.fixture(scope="session")
def actions(inputs):
    """Each runs in that folder, with the file `addresses` as its input. None spells out BLANK."""
    outer = hex(symbol_addresses(inputs / "prog")[f"outer_{BLANK}"])
    line = line_of(f"robust/{BLANK}.c", "return **where")
    probes = ["-D", "outer* $vars", "-D", "inner* $params"]
    return {
        "lines": ["prog", "-L", "outer*", "-L", "inner*"],
        "file": ["prog", "-L", f"*.c:{line}+1"],
        "sites": ["prog", "-P", "inner*", "-P", "outer*%return", "-P", outer],
        "pattern": ["prog", "-P", "outer*;*return*"],
        "functions": ["prog", "-F", "*er_*"],
        "markers": ["prog", "--markers=*"],
        "variables": ["prog", "-V", "outer*:3", "--externs", "--range"],
        "uprobes": ["prog", *probes, "-D", "%sdt_*:*"],
        "kprobes": ["-m", "./mod.ko", *probes, "-D", "main"],
        "bpftrace": ["prog", *probes, "--format=bpftrace"],
        "bpftrace-kprobes": ["-m", "./mod.ko", *probes, "--format=bpftrace"],
        "bpftrace-markers": ["prog", "-D", "%sdt_*:*", "--format=bpftrace"],
        "add": ["prog", "-n", "-a", "outer* $params"],
        "why": ["prog", "--why", "inner* $params"],
        "check": ["--check", "-v", "prog", "mod.ko"],
        "die": ["prog", "--die", "*er_*"],
        "dot": ["prog", "--die", "*er_*", "--format=dot"],
        "addresses": ["prog", "-A", "-"],
        "module-sites": ["-m", "./mod.ko", "-P", "inner*"],
        "oops": ["-m", "./mod.ko", "--oops", "log"],
        "cfi": ["prog", "--cfi", outer],
        "core": ["--stack", "native.core"],
        "recording": ["--stack", "perf.data"],
        "folded": ["--stack", "native.core", "--stack", "perf.data", "--format=folded"],
    }
