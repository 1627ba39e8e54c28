"""The frames of functions that left by a jump."""

import pytest
from support.programs import line_of
from support.stacks import MACHINES, emulated_core, functions, methods, native_core

SOURCE = "stacks/tails.c"
CHAIN = ["store", "commit", "submit"]
COMPILERS = ["gcc -O2 -g", "clang-19 -O2 -g"]


@pytest.fixture
def crash(dwfind, build, tmp_path):
    def stack(command, *arguments, sources=(SOURCE,)):
        core = native_core(tmp_path, build(command, *sources), *arguments)
        result = dwfind("--stack", core, "--full", "--json")
        assert "stack " not in result.err
        return result.records[0]

    return stack


def gaps(stack):
    return {frame["function"]: frame["gap"] for frame in stack["frames"] if frame["gap"]}


def assert_whole_chain(stack):
    assert (functions(stack), gaps(stack)) == ([*CHAIN, "main"], {})
    assert methods(stack)[1:3] == ["tail-call", "tail-call"]


@pytest.mark.parametrize("compiler", [*COMPILERS, "gcc -O2 -gdwarf-4", "gcc -O2 -g -gsplit-dwarf"])
def test_the_only_chain_is_restored(crash, compiler):
    stack = crash(compiler)
    assert_whole_chain(stack)
    assert [frame["line"] for frame in stack["frames"][1:3]] == [
        line_of(SOURCE, f"the jump in {name}") for name in CHAIN[1:]
    ]
    steps = [frame["values"]["step"] for frame in stack["frames"][:3]]
    assert steps in ([43, 42, 21], [43, None, 21]) and (steps[1] or "clang" in compiler)


def test_symbols_are_enough(crash):
    assert_whole_chain(crash("gcc -O2"))


@pytest.mark.parametrize("machine", ["aarch64", "i386", "ppc64le", "s390x"])
def test_on_each_machine(dwfind, build, tmp_path, machine):
    program = build(f"{MACHINES[machine].gcc} -static -fno-pie", SOURCE)
    assert_whole_chain(*dwfind("--stack", emulated_core(tmp_path, machine, program), "-x", program, "--json").records)


@pytest.mark.parametrize("flags", ["", "-fno-plt", "-fcf-protection -Wl,-z,ibtplt,-z,now", "-no-pie -fuse-ld=lld"])
def test_a_chain_leads_into_a_library(crash, build, flags):
    library = build("gcc -O2 -g -shared -fPIC -DLIBRARY", SOURCE, name="libtails.so")
    assert_whole_chain(crash(f"gcc -O2 -g -DPROGRAM {flags}", sources=(SOURCE, library)))


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "how, certain", [("fork", ["before_fork"]), ("hook", ["through_hook"]), ("either", [])]
)
def test_several_chains_leave_a_gap(crash, compiler, how, certain):
    stack = crash(compiler, how)
    assert (functions(stack), gaps(stack)) == (["store", *certain, "main"], {"store": "tail-calls"})


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_call_through_a_saved_register_has_a_target(crash, compiler):
    assert functions(crash(compiler, "pointer")) == [*CHAIN, "calls_twice", "main"]


def test_functions_that_jump_to_each_other_leave_a_gap(crash):
    stack = crash("gcc -O2 -g", "cycle", sources=["stacks/values.c"])
    assert (functions(stack), gaps(stack)) == (["crash", "ping", "main"], {"ping": "tail-calls"})
