"""Cores of programs whose stacks are known from their source."""

import shutil

import pytest
from support.programs import line_of
from support.running import run
from support.stacks import (
    CRASH_STACK,
    MACHINES,
    SIGNAL_FRAME,
    emulated_core,
    functions,
    methods,
    native_core,
)

ACCIDENTS = "stacks/accidents.c"
UNDER_VICTIM = ["victim", "outer", "main"]
INLINE_STACK = ["descend", "inner_inline", "outer_inline", *UNDER_VICTIM]
WALKED_IN_FULL = ["x86-64", "i386", "aarch64", "ppc64le", "s390x"]


@pytest.fixture
def crash(dwfind, build, tmp_path):
    def stacks(machine, source, *arguments, flags=""):
        program = build(f"{MACHINES[machine].gcc} -static {flags}", source)
        core = emulated_core(tmp_path, machine, program, *arguments)
        result = dwfind("--stack", core, "-x", program, "--json")
        assert result.err.count("dwfind: ") <= 5
        return result.records

    return stacks


@pytest.fixture(scope="module")
def plain(build, tmp_path_factory):
    program = build("gcc -O2 -g", "stacks/crash.c")
    return program, native_core(tmp_path_factory.mktemp("plain"), program)


@pytest.mark.parametrize("machine", WALKED_IN_FULL)
def test_recursion_is_kept_on_each_machine(crash, machine):
    (stack,) = crash(machine, "stacks/crash.c")
    assert (functions(stack), stack["end"], stack["signal"]) == (CRASH_STACK, "complete", 11)
    leaf_caller = "cfi" if machine in ("x86-64", "i386") else "link-register"
    assert methods(stack)[:3] == ["registers", leaf_caller, "cfi"]
    assert not any(frame["gap"] for frame in stack["frames"])


def test_thumb_code_is_walked_as_far_as_it_has_cfi(crash):
    (stack,) = crash("arm", "stacks/crash.c")
    assert (functions(stack), stack["end"]) == (CRASH_STACK, "no-cfi")


def test_signed_return_addresses(crash):
    (stack,) = crash("aarch64", "stacks/crash.c", flags="-mbranch-protection=pac-ret")
    assert (functions(stack), stack["end"]) == (CRASH_STACK, "complete")


@pytest.mark.parametrize("machine", WALKED_IN_FULL)
def test_signal_frame(crash, machine):
    (stack,) = crash(machine, "stacks/crash.c", "signal")
    assert functions(stack) == ["handler_leaf", "handler", SIGNAL_FRAME, *CRASH_STACK]
    assert (methods(stack)[3], stack["end"]) == ("signal", "complete")
    assert stack["frames"][3]["line"] == line_of("stacks/crash.c", "*nowhere = 1")


@pytest.mark.parametrize("machine", WALKED_IN_FULL)
def test_null_call_caught_on_another_stack(crash, machine):
    (stack,) = crash(machine, ACCIDENTS, "null,caught")
    assert functions(stack) == ["handler", SIGNAL_FRAME, None, *UNDER_VICTIM]


@pytest.mark.parametrize("machine", WALKED_IN_FULL)
def test_call_through_a_null_pointer(crash, machine):
    (stack,) = crash(machine, ACCIDENTS, "null")
    assert functions(stack) == [None, *UNDER_VICTIM]
    assert stack["frames"][0]["address"] == "0x0"


@pytest.mark.parametrize("machine", WALKED_IN_FULL)
def test_all_threads(crash, machine):
    first, second = crash(machine, ACCIDENTS, "thread")
    assert functions(first) == INLINE_STACK
    assert functions(second)[:3] == ["park", "worker", "start_thread"]
    assert first["tid"] != second["tid"] and second["signal"] is None
    assert second["end"] == "complete"


def test_a_stack_overwritten_with_zeros_is_not_complete(crash):
    (stack,) = crash("x86-64", ACCIDENTS, "smash", flags="-fno-stack-protector")
    assert (functions(stack), stack["end"]) == (["smash", None], "unmapped")


def test_deep_recursion_is_whole(crash):
    (stack,) = crash("aarch64", ACCIDENTS, "deep")
    assert functions(stack) == ["descend"] * 3001 + UNDER_VICTIM


@pytest.mark.parametrize("flags", ["-pie", "-no-pie", "-fuse-ld=lld", "-fuse-ld=lld -no-pie"])
def test_lines_do_not_depend_on_the_layout(dwfind, build, tmp_path, flags):
    core = native_core(tmp_path, build(f"gcc -O2 -g {flags}", ACCIDENTS), "inline")
    (stack,) = dwfind("--stack", core, "--json").records
    callers = INLINE_STACK[1:]
    assert [(f["function"], f["line"], f["inlined"]) for f in stack["frames"][1:6]] == [
        (name, line_of(ACCIDENTS, f"the call in {name} "), "inline" in name) for name in callers
    ]


def test_no_inlines_keeps_the_outermost_function(dwfind, build, tmp_path):
    core = native_core(tmp_path, build("gcc -O2 -g -pie", ACCIDENTS), "inline")
    (stack,) = dwfind("--stack", core, "--json", "--no-inlines").records
    assert [(f["function"], f["line"]) for f in stack["frames"][1:4]] == [
        (name, line_of(ACCIDENTS, f"the call in {name} ")) for name in UNDER_VICTIM
    ]


def test_fault_in_the_vdso(dwfind, build, tmp_path):
    core = native_core(tmp_path, build("gcc -O2 -g -pie", ACCIDENTS), "vdso")
    (stack,) = dwfind("--stack", core, "--json").records
    assert stack["frames"][0]["module"] == "[vdso]"
    assert functions(stack)[-3:] == UNDER_VICTIM
    assert set(methods(stack)) == {"registers", "cfi"}


@pytest.mark.parametrize("machine", ["aarch64", "s390x"])
def test_libraries_come_from_the_loader_where_the_core_names_none(dwfind, build, tmp_path, machine):
    program = build(MACHINES[machine].gcc, ACCIDENTS)
    core = emulated_core(tmp_path, machine, program, "qsort")
    result = dwfind("--stack", core, "-x", program, "--sysroot", MACHINES[machine].root, "--json")
    (stack,) = result.records
    assert functions(stack)[0] == "compare" and functions(stack)[-3:] == UNDER_VICTIM
    assert stack["frames"][1]["module"].endswith("/libc.so.6")
    assert stack["end"] == "complete" and "frame-pointer" not in methods(stack)


def test_core_that_names_no_files_needs_the_right_program(dwfind, build, tmp_path):
    compiler = f"{MACHINES['aarch64'].gcc} -static "
    core = emulated_core(tmp_path, "aarch64", build(compiler, "stacks/crash.c"))
    assert "with -x" in dwfind("--stack", core, status=1).err
    assert "no build ID" in dwfind("--stack", core, "-x", build(compiler, "stacks/crash.c")).err
    dynamic = build(MACHINES["aarch64"].gcc, ACCIDENTS)
    assert "is not the" in dwfind("--stack", core, "-x", dynamic, status=1).err
    native = build("gcc -O2 -g", "stacks/crash.c")
    assert "another machine" in dwfind("--stack", core, "-x", native, status=1).err


def test_file_of_another_build_is_not_used(dwfind, build, plain, tmp_path):
    program, core = plain
    other = build("gcc -O1 -g", "stacks/crash.c")
    impostor = tmp_path / program.relative_to("/")
    impostor.parent.mkdir(parents=True)
    shutil.copy(other, impostor)
    result = dwfind("--stack", core, "--sysroot", tmp_path, "--json")
    (stack,) = result.records
    assert (functions(stack), stack["end"]) == ([None], "missing-file")
    assert f"1 stack stops in {program}" in result.err
    assert "build ID" in dwfind("--stack", core, "-x", other, status=1).err

    shutil.copy(program, tmp_path / "moved")
    (stack,) = dwfind("--stack", core, "--sysroot", tmp_path, "-x", "/moved", "--json").records
    assert functions(stack) == CRASH_STACK


def test_a_program_that_was_deleted_as_it_ran(dwfind, build, tmp_path):
    program, copy = build("gcc -O2 -g", ACCIDENTS), tmp_path / "gone"
    shutil.copy(program, copy)
    core = native_core(tmp_path, copy, "unlink")
    assert "deleted or replaced" in (err := dwfind("--stack", core).err) and "with -x" in err
    shutil.copy(build("gcc -O1 -g", ACCIDENTS), copy)
    assert dwfind("--stack", core, "--json").records[0]["end"] == "missing-file"
    shutil.copy(program, copy)
    assert functions(dwfind("--stack", core, "--json").records[0]) == INLINE_STACK


@pytest.mark.parametrize("machine", ["x86-64", "aarch64"])
def test_a_coroutine_ends_where_its_context_starts(crash, machine):
    (stack,) = crash(machine, ACCIDENTS, "coroutine")
    assert [name.replace("_", "") for name in functions(stack)] == ["coroutine", "startcontext"]
    assert stack["end"] == "complete"


def test_debug_file_is_no_program(dwfind, plain, tmp_path):
    run("objcopy", "--only-keep-debug", plain[0], tmp_path / "debug")
    assert "holds no code" in dwfind("--stack", plain[1], "-x", tmp_path / "debug", status=1).err


def test_text(dwfind, plain):
    lines = dwfind("--stack", plain[1]).lines
    assert lines[0].startswith("prog ") and lines[0].endswith(" signal 11 (SIGSEGV at 0x0)")
    fault = line_of("stacks/crash.c", "*nowhere = 1")
    assert lines[1].endswith(f"crash.c:{fault} [registers]")
    assert [(line.split()[0], line.split()[3]) for line in lines[1:8]] == [
        (f"#{number}", name) for number, name in enumerate(CRASH_STACK)
    ]
    assert lines[-2:] == ["end: complete", ""]


def test_core_through_a_pipe(dwfind, plain):
    (stack,) = dwfind("--stack", "-", "--json", stdin=plain[1].read_bytes()).records
    assert functions(stack) == CRASH_STACK


def test_core_that_is_cut_off(dwfind, build, tmp_path):
    program = build(f"{MACHINES['aarch64'].gcc} -static ", "stacks/crash.c")
    core = emulated_core(tmp_path, "aarch64", program)
    core.write_bytes(core.read_bytes()[:8192])
    result = dwfind("--stack", core, "-x", program, "--json")
    (stack,) = result.records
    assert (functions(stack), stack["end"]) == (["leaf", "mid"], "stack-exhausted")
    assert "is cut off" in result.err and "--call-graph" not in result.err


def test_the_program_may_come_before_its_core_as_for_gdb(dwfind, plain):
    (stack,) = dwfind("--json", "--stack", *plain).records
    assert functions(stack) == CRASH_STACK


def test_inputs_that_hold_no_stacks(dwfind, plain, tmp_path):
    run("mkfifo", tmp_path / "fifo")
    (tmp_path / "text").write_text("some text of no use at all")
    for path, cause in [
        (plain[0], "no core"),
        (tmp_path / "fifo", "empty"),
        (tmp_path / "text", "neither a core nor"),
        (tmp_path, "a folder, but no perf recording"),
        ("/dev/null", "neither a file, a folder nor"),
        (tmp_path / "absent", "No such file"),
    ]:
        assert cause in dwfind("--stack", path, status=2, timeout=20).err
