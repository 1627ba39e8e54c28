"""Where a uretprobe would kill the program, probes at the exits see each result and do no harm."""

import re

import pytest
from support.guest import Guest

pytestmark = pytest.mark.guest

# The case, its file, the probe, and from the source what it prints and the results of its calls.
PROGRAMS = {
    "go": ("go_entry", "prog", "main.serve", "calls 10\n", [2 * n for n in range(10)]),
    "throw": ("return_throw", "prog", "parse_digit", "sum 6 bad 1\n", [4, 2]),
    "fiber": ("return_throw", "fiber", "wait_turn", "first 0\nsecond 1\ndone\n", [0, 1]),
}


@pytest.fixture(scope="module")
def steps(dwfind, build, kernel, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("exits"), kernel=kernel)
    for name, (case, file, function, _, _) in PROGRAMS.items():
        program = build.case(case) / file
        guest.add(program)
        probes = ["-D", f"t:in={function}", "-D", f"t:out={function}%exit got=$retval:s32"]
        guest.write(name, dwfind(program, *probes).out)
        guest.step(name, f"cat {name} >$T/uprobe_events; echo 1 >$T/events/t/enable; {program}")
        guest.step(f"{name} trace", "echo 0 >$T/events/t/enable; cat $T/trace; : >$T/trace")
    probes = ["-Dk:out=vfs_write%exit got=$retval:s64", "-Dk:call=ksys_write%call(vfs_write) count"]
    guest.write("kernel", dwfind("-k", kernel.vmlinux, *probes).out)
    write = "dd if=/dev/zero of=/dev/null bs=4321 count=1"
    guest.step("kernel", f"cat kernel >$T/kprobe_events; echo 1 >$T/events/k/enable; {write}")
    guest.step("kernel trace", "echo 0 >$T/events/k/enable; cat $T/trace")
    return guest.boot()


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_program_runs_on_and_each_result_is_seen(steps, name):
    *_, output, results = PROGRAMS[name]
    assert (steps[name].status, steps[name].out) == (0, output), steps[name].err
    assert [int(n) for n in re.findall(r" got=(\d+)", steps[f"{name} trace"].out)] == results


def test_go_is_entered_once_though_its_stack_grows(steps):
    assert steps["go trace"].out.count(" in: ") == 10


def test_a_call_and_an_exit_in_the_kernel(steps):
    trace = steps["kernel trace"].out
    assert (trace.count(f"count={4321:#x}\n") + trace.count("count=4321\n"), trace.count("got=4321\n")) == (1, 1)
