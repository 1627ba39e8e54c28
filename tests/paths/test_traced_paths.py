"""--path on programs and a module, in a real kernel. All tests read the results of one boot."""

import errno

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.programs import TESTDATA, line_of
from support.running import run
from support.traces import add_dwfind, run_steps
from support.ways import FUNCTIONS, HELPERS, SOURCE, TEXT, compile_ways, statements, stepped

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

HARD, GRADES, MSR = "paths/hard.cc", "paths/grades.go", "arch/x86/kernel/msr"
PATHS = "dwfind --path --json"
STEPS = {
    "ways": f"{PATHS} -x ways {' '.join(f'--trace {name}' for name in FUNCTIONS + HELPERS)} -- ./ways",
    "picked": f"{PATHS} -x ways --trace 'guards count if count > 0 && $retval == -EINVAL' -- ./ways",
    "short": "dwfind --path -x ways --trace 'looped if count == 6' -- ./ways",
    "whole": "dwfind --path -x ways --trace 'looped if count == 6' -v -- ./ways",
    "hard": f"{PATHS} -x hard --trace 'rounds count depth' --trace 'falls depth' -- ./hard",
    "cause": "dwfind --path -x hard --trace passes_on -- ./hard",
    "long": f"{PATHS} -x hard --trace spins -- ./hard spin",
    "go": f"{PATHS} -x grades --trace 'main.grade score' -- ./grades",
    "module": f"insmod msr.ko; {PATHS} -m msr.debug -s . --trace 'msr_read count' -- "
    "sh -c 'dd if=/dev/cpu/0/msr bs=3 count=1; true'",
}


@pytest.fixture(scope="module")
def steps(tmp_path_factory, build):
    folder = tmp_path_factory.mktemp("guest")
    guest = Guest(folder)
    add_dwfind(guest)
    guest.add_program(compile_ways(build, "gcc -O2"), "ways")
    guest.add_program(build("g++ -O2 -g -pthread", HARD), "hard")
    run("go", "build", "-o", folder / "grades", TESTDATA / GRADES, env={"GOCACHE": folder.parent / "go-cache"})
    guest.add(folder / "grades", "grades")
    for source in (SOURCE, HARD, GRADES):
        guest.add(TESTDATA / source)
    guest.add_module(f"{MSR}.ko", "msr.ko")
    guest.add(corpus("modules") / f"kernel/{MSR}.ko", "msr.debug")
    guest.add(corpus("linux-source") / f"{MSR}.c", f"{MSR}.c")
    return run_steps(guest, STEPS, "-smp", 2)


def calls_of(step, function):
    return [call for call in step.records if call["function"] == function]


def lines_of(call):
    return [line["line"] for line in call["lines"]]


def test_all_end_well_and_leave_nothing(steps):
    assert {name: (step.status, step.left) for name, step in steps.items()} == dict.fromkeys(STEPS, (0, ""))


@pytest.mark.parametrize("function", FUNCTIONS + HELPERS)
def test_lines_are_those_that_gdb_steps_through(steps, build, function):
    calls = calls_of(steps["ways"], function)
    assert [statements(lines_of(call)) for call in calls] == stepped(build)[function]
    assert all(call["exit"] and call["duration"] and not call["gap"] for call in calls)


def test_a_tail_call_has_its_result(steps):
    assert [call["result"] for call in calls_of(steps["ways"], "forwards")] == [-errno.ERANGE] * 4 + [4, 5, 6]


def test_a_function_of_type_void_has_no_result(steps):
    assert {call["result"] for call in calls_of(steps["ways"], "plain")} == {None}


def test_a_condition_sees_the_arguments_and_the_result(steps):
    too_long = line_of(SOURCE, "unlikely(count > file->size)") + 1
    found = [(call["values"], call["exit"]["line"]) for call in steps["picked"].records]
    assert found == [({"count": 5}, too_long)] * 3


def test_the_text_has_the_last_decisions_or_all_lines(steps, build):
    truth = [TEXT[line].strip() for line in stepped(build)["looped"][6]]
    short, whole = ([line.split(None, 1)[1] for line in steps[name].lines[1:]] for name in ("short", "whole"))
    assert whole == truth
    assert short[-5:] == truth[-5:] and len(short) < 8 < len(truth)


def test_the_text_has_the_line_that_last_set_the_result(steps):
    setters = [line.split(None, 1)[1] for line in steps["cause"].lines if "result = " in line]
    assert setters == ["result = close(-count); // cause"]


def test_calls_of_other_threads_and_depths_are_kept_apart(steps):
    calls = calls_of(steps["hard"], "rounds")
    assert sorted(call["result"] for call in calls) == [3, 4, 6, 7, 9, 10]
    assert len({call["tid"] for call in calls}) == 3
    for call in calls:
        counts = [lines_of(call).count(line_of(HARD, mark)) for mark in ("// round", "// deeper")]
        assert (counts, call["gap"]) == ([call["values"]["count"], call["values"]["depth"]], False)


def test_an_exception_leaves_a_gap_only_in_the_call_that_catches_it(steps):
    calls = calls_of(steps["hard"], "falls")
    assert [(call["values"]["depth"], call["gap"]) for call in calls] == [(2, True), (3, False)]
    assert [line_of(HARD, "// caught") in lines_of(call) for call in calls] == [True, False]
    assert {call["exit"]["line"] for call in calls} == {line_of(HARD, "// lands")}


def test_a_long_call_loses_its_middle(steps):
    (call,) = steps["long"].records
    assert call["gap"] and call["exit"]["line"] == line_of(HARD, "// long")


def test_go_is_read_by_its_rows(steps):
    assert "line table alone" in steps["go"].err
    results = {call["values"]["score"]: call["result"] for call in steps["go"].records}
    assert results == dict(enumerate([-1, -1, 20, 10, 20, 10]))
    for call in steps["go"].records:
        assert (call["exit"]["line"], call["gap"]) == (line_of(GRADES, f"return {call['result']}"), False)


def test_a_module(steps):
    (call,) = steps["module"].records
    assert (call["values"], call["result"]) == ({"count": 3}, -errno.EINVAL)
    text = (corpus("linux-source") / f"{MSR}.c").read_text()
    assert call["exit"]["line"] == text.count("\n", 0, text.index("return -EINVAL")) + 1
