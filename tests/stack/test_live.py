"""-p PID --stack, on processes that the tests start."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from support.debug_files import copy
from support.processes import started, thread_states, wait_until, wait_until_asleep
from support.running import DWFIND, run, run_driver
from support.stacks import SIGNAL_FRAME, functions

HUNG = "live/hung.c"
LIBRARIES = "live/libraries.c"


@pytest.fixture(scope="module")
def hung(build):
    return build("gcc -O2 -g -pthread", HUNG)


def own_functions(stack):
    """Those of hung.c, and signal frames."""
    pairs = zip(functions(stack), stack["frames"])
    return [name for name, f in pairs if name == SIGNAL_FRAME or "hung.c" in (f["file"] or "")]


def test_each_thread_has_its_name_and_its_stack(dwfind, hung):
    with started(hung, "varied") as process:
        wait_until(lambda: sorted(thread_states(process.pid).values()) == list("DRSSSS"))
        result = dwfind("-p", process.pid, "--stack", "--json")
        assert [s["tid"] for s in result.records] == list(thread_states(process.pid))
        assert "\x1b" not in dwfind("--stack", "-p", process.pid).out
    assert {s["command"]: own_functions(s) for s in result.records} == {
        "prog": ["serve", "main"],
        "locker": ["take_lock", "locker"],
        "spin\x1b[1m\nner": ["spinner"],
        "handling": ["handler", SIGNAL_FRAME, "on_other_stack"],
        "deep": [*["descend"] * 500, "deep"],
        "unstoppable": ["unstoppable"],
    }
    assert {s["end"] for s in result.records} == {"complete"}
    assert "sleeps in the kernel" in result.err
    assert {s["pid"] for s in result.records} == {process.pid}


@pytest.mark.parametrize("compiler", ["gcc", "i686-linux-gnu-gcc -static"])
def test_the_addresses_are_those_of_eu_stack(dwfind, build, compiler):
    with started(build(f"{compiler} -O2 -g -pthread", HUNG), "plain", 3) as process:
        wait_until_asleep(process.pid)
        peer = run("eu-stack", "-q", "-p", process.pid, status=None).out
        wait_until_asleep(process.pid)
        records = dwfind("-p", process.pid, "--stack", "--json", "--no-inlines").records
    expected = {
        int(tid): [int(word, 16) for word in re.findall(r"0x\w+", frames)]
        for tid, frames in re.findall(r"TID (\d+):\n((?:#.*\n)*)", peer)
    }
    unwound = {
        s["tid"]: [int(f["address"], 16) for f in s["frames"] if f["method"] != "tail-call"]
        for s in records
    }
    # For i386, eu-stack stops at main.
    assert len(expected) == 4 and min(map(len, expected.values())) > 3
    assert {tid: frames[: len(expected[tid])] for tid, frames in unwound.items()} == expected


def test_values_say_when_they_were_read_after_the_stop(dwfind, hung):
    with started(hung, "plain") as process:
        wait_until_asleep(process.pid)
        result = dwfind("-p", process.pid, "--stack", "--full", "--json")
    (frame,) = (f for f in result.records[1]["frames"] if f["function"] == "take_lock")
    assert frame["values"]["ticket"] == 7 and "payroll" in str(frame["values"]["job"])
    assert frame["read_later"] == ["job"]
    assert "read after the process went on" in result.err


def test_a_process_whose_first_thread_has_ended(dwfind, hung):
    with started(hung, "headless") as process:
        wait_until(lambda: sorted(thread_states(process.pid).values()) == list("SSZ"))
        records = dwfind("-p", process.pid, "--stack", "--json").records
        dwfind("-p", process.pid, "-P", "take_lock")
    assert [own_functions(s) for s in records] == [["take_lock", "locker"], ["serve"]]


def test_threads_that_come_and_go(dwfind, hung):
    with started(hung, "churn") as process:
        for _ in range(10):
            records = dwfind("-p", process.pid, "--stack", "--json").records
            # It is often in clone3(), where glibc has no CFI.
            assert own_functions(records[2])[-1:] == ["spawner"]
            assert {s["end"] for s in records} == {"complete"}
    assert process.returncode == 0


def test_a_stopped_process_stays_stopped(dwfind, hung):
    with started(hung, "plain") as process:
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: set(thread_states(process.pid).values()) == {"T"})
        assert "take_lock" in dwfind("-p", process.pid, "--stack").out
        wait_until(lambda: set(thread_states(process.pid).values()) == {"T"})
        process.send_signal(signal.SIGCONT)
    assert process.returncode == 0


@pytest.mark.parametrize(
    "mishap, status",
    [
        ("none", 0),
        ("stop-command", 0),
        ("kill-command", -signal.SIGKILL),
        ("kill-helper", 2),
        ("kill-command kill-helper", -signal.SIGKILL),
    ],
)
def test_the_process_runs_on_and_loses_no_signal(build, hung, mishap, status):
    preload = build("gcc -shared -fPIC", "live/mishap.c", name="mishap.so")
    environment = {**os.environ, "LD_PRELOAD": str(preload), "MISHAP": mishap}
    with started(hung, "signals") as process:
        command = [DWFIND, "-p", str(process.pid), "--stack"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as tool:
            try:
                if mishap == "stop-command":
                    wait_until(lambda: thread_states(tool.pid)[tool.pid] == "T")
                else:
                    tool.wait()
                sent, received = map(int, process.communicate(timeout=60)[0].split())
            finally:
                tool.send_signal(signal.SIGCONT)
    assert sent == received > 0
    assert (process.returncode, tool.returncode) == (0, status)


def test_a_debugger_in_the_way_is_named(dwfind, hung):
    with started(hung, "plain") as process:
        seize = "import ctypes, sys; print(ctypes.CDLL(None).ptrace(0x4206, int(sys.argv[1]), 0, 0))"
        with started("python3", "-uc", f"{seize}; sys.stdin.read()", process.pid) as debugger:
            result = dwfind("-p", process.pid, "--stack", status=2)
        assert f"process {debugger.pid} traces it already" in result.err
        dwfind("-p", process.pid, "--stack")


def test_usage(dwfind, hung):
    assert "-p PID" in dwfind("--stack", status=2).err
    with started(hung, "plain") as process:
        assert "takes no file" in dwfind("-p", process.pid, "--stack", hung, status=2).err
        assert "locker;" in dwfind("-p", process.pid, "--stack", "--format=folded").out


def test_a_program_that_was_replaced(dwfind, build, hung, tmp_path):
    with started(copy(hung, tmp_path / "prog"), "plain") as process:
        wait_until_asleep(process.pid)
        copy(build("gcc -O2 -g", "stacks/crash.c"), tmp_path / "new").replace(tmp_path / "prog")
        records = dwfind("-p", process.pid, "--stack", "--json").records
    assert own_functions(records[1]) == ["take_lock", "locker"]


@pytest.mark.parametrize("flags", ["-g", "-g -gsplit-dwarf"])
def test_more_libraries_than_descriptors(build, tmp_path, flags):
    library = build(f"gcc -O2 {flags} -DLIBRARY -shared -fPIC", LIBRARIES, name="lib.so")
    copies = [copy(library, tmp_path / f"lib{number}.so") for number in range(60)]
    limited = ["sh", "-c", 'ulimit -n 24; exec "$@"', "sh", DWFIND]
    with started(build("gcc -O2 -g -pthread", LIBRARIES), *copies) as process:
        records = run(*limited, "-p", process.pid, "--stack", "--json").records
        assert "printf" in run(*limited, "-p", process.pid, "-P", "printf").out
    frames = [f for s in records for f in s["frames"] if f["function"] == "wait_in_library"]
    assert [Path(f["module"]) for f in frames if f["line"]] == copies
    assert {s["end"] for s in records} == {"complete"}


def test_the_library_follows_its_own_process(build):
    library = build("gcc -O2 -g -DLIBRARY -shared -fPIC", LIBRARIES, name="lib.so")
    assert run_driver("own_process", library, "wait_in_library").lines == [
        "loaded absent",
        "refreshed found",
        "unloaded absent",
        "kept wait_in_library",
        "own thread",
        "children none",
    ]
