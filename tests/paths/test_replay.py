"""The lines of each call, from the branches that it took, against those that gdb steps through."""

import errno
import functools
import re

import pytest
from support.programs import TESTDATA, line_of, symbol_addresses
from support.running import run, run_driver
from support.ways import FUNCTIONS, HELPERS, SOURCE, TEXT, compile_ways, statements, stepped

COMPILERS = ["gcc -O0", "gcc -O2", "gcc -Os", "clang -O0", "clang -O2"]


@functools.cache
def replayed(program, *options, stdin=""):
    records = run_driver("replay", *options, program, *FUNCTIONS, *HELPERS, stdin=stdin).records
    return {name: [r for r in records if r["function"] == name] for name in FUNCTIONS + HELPERS}


def lines_of(call):
    return statements(line for _, line, *_ in call["lines"])


def is_doubted(call):
    return call["gap"] or not all(is_sure for *_, is_sure, _ in call["lines"])


def pairs(build, calls):
    """Each call, with the lines that it really ran."""
    assert all(stepped(build).values())
    for name, truths in stepped(build).items():
        assert len(calls[name]) == len(truths), name
        yield from zip(calls[name], truths)


def check_exact(build, calls, doubted=()):
    """Only the functions named in `doubted` may have other lines, and must then say so."""
    for call, truth in pairs(build, calls):
        if call["function"] in doubted and is_doubted(call):
            continue
        assert (lines_of(call), call["gap"]) == (truth, False), call
        own = statements(line for _, line, depth, *_ in call["lines"] if depth == 0)
        if "return" in TEXT[own[-1]]:
            assert call["exit"] == own[-1], call
        else:
            assert TEXT[call["exit"]] == "}", call


# Nothing in the line table tells some of its cases apart, once they share their code.
MERGES_CASES = {"gcc -Os": ["chosen"], "clang -O2": ["chosen"]}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_lines_are_those_that_gdb_steps_through(build, compiler):
    check_exact(build, replayed(compile_ways(build, compiler)), MERGES_CASES.get(compiler, ()))


def test_the_result_tells_returns_apart_that_have_no_code(build):
    check_exact(build, replayed(compile_ways(build, "clang -O2"), "--results"))


def test_an_inlined_copy_has_the_result_that_its_return_names(build):
    calls = replayed(compile_ways(build, "gcc -O2"))["check_mode"]
    assert {(TEXT[call["exit"]].strip(), call["result"]) for call in calls} == {
        ("return -EROFS;", -errno.EROFS),
        ("return -EACCES;", -errno.EACCES),
        ("return 0;", 0),
    }


@pytest.mark.parametrize(
    ("pattern", "function"), [(r"\tcmov", "moved"), (r"jmp +\*", "chosen"), (r"split\.part", "main")]
)
def test_the_program_has_the_hard_shapes(build, pattern, function):
    code = run("objdump", f"--disassemble={function}", compile_ways(build, "gcc -O2")).out
    assert re.search(pattern, code)


def test_on_aarch64(build):
    program = compile_ways(build, "aarch64-linux-gnu-gcc -O2", "-static")
    addresses = symbol_addresses(program)
    first, end = min(addresses["main"], addresses["use"]), addresses["__libc_start_call_main"]
    # QEMU renamed its option for one instruction at a time.
    logged = {"QEMU_SINGLESTEP": 1, "QEMU_ONE_INSN_PER_TB": 1, "QEMU_LOG": "cpu,nochain"}
    log = run("qemu-aarch64", "-dfilter", f"{first:#x}..{end:#x}", program, env=logged).err
    states = ""
    for address, registers, flags in re.findall(r"PC=(\w+)(.*?)PSTATE=(\w+)", log, re.S):
        states += " ".join([address, flags, *re.findall(r"=(\w+)", registers)]) + "\n"
    check_exact(build, replayed(program, "--states", stdin=states), doubted=["chosen"])


def test_jumps_that_take_no_probe_are_told_by_probes_further_on(build):
    calls = replayed(compile_ways(build, "gcc -O2"), "--blind")
    check_exact(build, calls, doubted=["looped", "split"])


@pytest.mark.parametrize("option", ["--deaf", "--lose=1", "--lose=2"])
def test_what_no_hit_shows_is_a_gap(build, option):
    gaps = 0
    for call, truth in pairs(build, replayed(compile_ways(build, "gcc -O2"), option)):
        sure = statements(line for _, line, _, is_sure, _ in call["lines"] if is_sure)
        assert set(sure) <= set(truth), call
        assert lines_of(call) == truth or is_doubted(call), call
        gaps += call["gap"]
    assert gaps > 20


def test_an_inlined_callee_lies_one_level_deeper(build):
    failure = line_of(SOURCE, "return -EROFS")
    calls = replayed(compile_ways(build, "gcc -O2"))["helped"]
    lines = next(call["lines"] for call in calls if failure in lines_of(call))
    assert [(TEXT[line].strip(), depth) for _, line, depth, *_ in lines] == [
        ("int error = check_all(file, count);", 0),
        ("int error = check_mode(file);", 1),
        ("if (file->mode & 8)", 2),
        ("return -EROFS;", 2),
        ("if (error)", 1),
        ("return error;", 1),
        ("if (error)", 0),
        ("goto out;", 0),
        ("note(error);", 0),
        ("return error;", 0),
    ]


def test_a_switch_shows_the_case_that_it_chose(build):
    calls = replayed(compile_ways(build, "gcc -O2"))["chosen"]
    labels = [TEXT[call["lines"][1][1]].strip() for call in calls]
    assert labels == [f"case {number}:" for number in range(6)] + ["default:"]


def test_a_case_that_may_stand_for_its_twin_is_not_sure(build):
    calls = run_driver("replay", build("gcc -O2 -g -no-pie", "paths/twins.c"), "twins").records
    truths = [line_of("paths/twins.c", mark) for mark in ("// alone", "// first twin", "// second twin")]
    assert not is_doubted(calls[0]) and calls[1]["exit"] == calls[2]["exit"]
    assert all(call["exit"] == truth or is_doubted(call) for call, truth in zip(calls, truths))


def test_a_trace_without_the_source_says_how_to_give_it(dwfind, build):
    program = compile_ways(build, "gcc -O2", f"-fdebug-prefix-map={TESTDATA}=/nowhere")
    assert "--source-map" in dwfind("-n", "-x", program, "--path", "--trace", "guards").err


def test_without_the_source_the_rows_give_the_calls(build):
    program = compile_ways(build, "gcc -O2", f"-fdebug-prefix-map={TESTDATA}=/nowhere")
    assert "path-by-rows" in run_driver("replay", program, "guards").err
    for call, truth in pairs(build, replayed(program)):
        if call["function"] in ("guards", "helped", "chosen"):
            noted = [[n for n in lines if "note(" in TEXT[n]] for lines in (lines_of(call), truth)]
            assert noted[0] == noted[1], call
        assert not call["exit"] and not any(is_sure for *_, is_sure, _ in call["lines"])
