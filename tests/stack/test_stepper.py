"""The stepper where CFI is missing, wrong or unusual, and at every instruction of a function."""

import re

import pytest
from support.programs import instructions
from support.running import run_driver
from support.stacks import MACHINES, emulated_core, functions, methods, native_core

ARM64_GCC = f"{MACHINES['aarch64'].gcc} -static"
STEPS = "stacks/steps.c"
WITHOUT_CFI = "-g0 -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-omit-frame-pointer"


def call_path(machine, program, function):
    """The instructions that a local call runs, as far as the return."""
    objdump = f"{MACHINES[machine].triplet}-objdump"
    for address, offset, text in instructions(program, function, objdump):
        if re.match(r"(lis|addis?) +r2,", text):
            continue  # ppc64's global entry, which a local call skips.
        yield address, offset, text
        if re.match(r"ret|blr$", text):
            return


@pytest.fixture
def stop_everywhere(dwfind, tmp_path):
    """Puts a trap on each instruction in turn, and reads the core with the program as it was."""

    def stacks(machine, program, function, *arguments, count=None):
        code, trap = program.read_bytes(), MACHINES[machine].trap
        patched = tmp_path / "patched"
        for address, offset, text in list(call_path(machine, program, function))[:count]:
            patched.write_bytes(code[:offset] + trap + code[offset + len(trap) :])
            patched.chmod(0o755)
            core = emulated_core(tmp_path, machine, patched, *arguments)
            (stack,) = dwfind("--stack", core, "-x", program, "--json").records
            assert int(stack["frames"][0]["address"], 16) == address
            yield text, stack

    return stacks


def test_debug_frame_with_no_rule_for_the_link_register(build, stop_everywhere):
    program = build(f"{ARM64_GCC} -DSTEPPED_ELSEWHERE", STEPS, "stacks/debug_frame.S")
    stops = list(stop_everywhere("aarch64", program, "stepped"))
    assert [text.split()[0] for text, _ in stops[-2:]] == ["ldp", "ret"]
    for text, stack in stops:
        assert (functions(stack), stack["end"]) == (["stepped", "caller", "main"], "complete"), text
        assert "frame-pointer" not in methods(stack), text


@pytest.mark.parametrize(
    "machine, compiler",
    [
        *((name, MACHINES[name].gcc) for name in ("x86-64", "i386", "ppc64le")),
        ("aarch64", f"{ARM64_GCC} -mbranch-protection=pac-ret"),
        # Debian 12's clang, 14, describes no epilogue, and a prologue only once it is over.
        ("aarch64", "clang --target=aarch64-linux-gnu -O2 -g"),
    ],
)
def test_every_instruction_of_compiled_code(build, stop_everywhere, machine, compiler):
    stops = list(stop_everywhere(machine, build(f"{compiler} -static", STEPS), "stepped"))
    assert len(stops) > 10
    for text, stack in stops:
        assert functions(stack) == ["stepped", "caller", "main"], text


@pytest.mark.parametrize("machine", ["x86-64", "aarch64"])
def test_every_instruction_with_frame_pointers_alone(build, stop_everywhere, machine):
    program = build(f"{MACHINES[machine].gcc} -static -O1 {WITHOUT_CFI}", STEPS)
    for text, stack in stop_everywhere(machine, program, "stepped"):
        assert functions(stack) == ["stepped", "caller", "main"], text
        assert (methods(stack)[2], stack["frames"][1]["gap"]) == ("frame-pointer", "no-cfi")


@pytest.mark.parametrize(
    "level, function, above", [("-O2", "stepped", []), ("-O0", "callee", ["callee"])]
)
def test_every_instruction_with_the_back_chain_alone(build, stop_everywhere, level, function, above):
    program = build(f"{MACHINES['ppc64le'].gcc} -static {WITHOUT_CFI} {level}", STEPS)
    for text, stack in stop_everywhere("ppc64le", program, function):
        assert functions(stack) == [*above, "stepped", "caller", "main"], text
        assert stack["end"] == "complete" and not any(f["gap"] for f in stack["frames"]), text


@pytest.fixture
def bad_cfi(build):
    return build(ARM64_GCC, "stacks/bad_cfi_main.c", "stacks/bad_cfi.S")


@pytest.mark.parametrize(
    "name, above, fault",
    [
        ("nocfi", [], "no-cfi"),
        ("badcfi", [], "bad-cfi"),
        ("nocfi_mid", ["leaf"], "no-cfi"),
        ("badcfi_mid", ["leaf"], "bad-cfi"),
    ],
)
def test_bad_cfi_is_named_and_repeats_nothing(dwfind, bad_cfi, tmp_path, name, above, fault):
    core = emulated_core(tmp_path, "aarch64", bad_cfi, name)
    result = dwfind("--stack", core, "-x", bad_cfi, "--json")
    (stack,) = result.records
    assert functions(stack) == [*above, name, "caller", "main"]
    assert [(f["function"], f["gap"]) for f in stack["frames"] if f["gap"]] == [(name, fault)]
    assert methods(stack)[len(above) + 1] == "frame-pointer"
    assert "CFI" in result.err


@pytest.mark.parametrize("name", ["nocfi", "badcfi", "nocfi_mid", "badcfi_mid"])
def test_bad_cfi_in_the_prologue(bad_cfi, stop_everywhere, name):
    for text, stack in stop_everywhere("aarch64", bad_cfi, name, name, count=3):
        assert functions(stack) == [name, "caller", "main"], text


@pytest.mark.parametrize(
    "name", ["roundabout", "endless_expression", "division_by_zero", "empty_stack", "same_return"]
)
def test_cfi_expressions(dwfind, build, tmp_path, name):
    program = build(f"gcc -DFUNCTION={name}", "stacks/hostile_cfi.S")
    (stack,) = dwfind("--stack", native_core(tmp_path, program), "--json", timeout=20).records
    expected = ([name, "main"], "complete") if name == "roundabout" else ([name], "bad-cfi")
    assert (functions(stack), stack["end"]) == expected


def test_c_api_agrees_with_the_compiler():
    lines = [line.split() for line in run_driver("unwind_self", 1 << 20).lines]
    returns = [words[-1] for words in reversed(lines) if words[0] == "returns"]
    frames = [words[1:] for words in lines if words[0] == "frame"]
    assert [address for address, _, _ in frames[1:5]] == returns
    assert [name for _, _, name in frames[:5]] == ["print_own_stack", *["recurse"] * 3, "main"]
    assert [words[2] for words in lines if words[:2] == ["value", "level"]] == ["0", "1", "2"]
    assert lines[-1] == ["end", "complete"]


def test_c_api_says_when_memory_runs_out():
    lines = [line for line in run_driver("unwind_self", 0).lines if not line.startswith("value ")]
    assert lines[-2].endswith("registers print_own_stack")
    assert lines[-1] == "end stack-exhausted"
