"""A program that runs its code from a copy in anonymous memory."""

from collections import Counter

import pytest
from support.perf_writer import MMAP, Pipe
from support.processes import started
from support.programs import line_of, symbol_addresses
from support.stacks import functions, native_core, record

MOVED = "live/moved.c"
STACK = ["inner", "outer", "main"]


@pytest.fixture(params=["-pie", "-no-pie", "-fuse-ld=lld", "-Wl,-z,noseparate-code"])
def program(build, request):
    return build(f"gcc -O2 -g {request.param}", MOVED)


def test_core(dwfind, program, tmp_path):
    result = dwfind("--stack", native_core(tmp_path, program, "crash"), "--json")
    (stack,) = result.records
    assert (functions(stack), stack["end"]) == (STACK, "complete")
    assert stack["frames"][0]["line"] == line_of(MOVED, "(volatile int *)0")
    assert "anonymous memory lies in place of the code" in result.err


def test_process(dwfind, program):
    with started(program, "wait") as process:
        target = ("-p", process.pid)
        (stack,) = dwfind(*target, "--stack", "--json").records
        assert functions(stack)[-3:] == STACK
        (answer,) = dwfind(*target, "-A", process.first_line, "--json").records
        assert (answer["symbol"], answer["offset"]) == ("inner", 0)
        assert "cannot fire" in dwfind(*target, "-D", "inner", status=1).err


def test_recording(dwfind, build, tmp_path):
    data = record(tmp_path, build("gcc -O2 -g -pie", MOVED), "spin")
    stacks = Counter(tuple(functions(s)) for s in dwfind("--stack", data, "--json").records)
    assert stacks.most_common(1)[0][0] == tuple(STACK)


def test_memory_where_a_library_once_was_is_not_its_code(dwfind, build):
    program = build("gcc -O2 -g -no-pie", MOVED)
    inner = symbol_addresses(program)["inner"]
    pipe = Pipe()
    pipe.map(program)
    pipe.add_named(MMAP, pipe.pack("QQQ", inner & -4096, 4096, 0), b"//anon", 1)
    pipe.sample(2, inner)
    (stack,) = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert functions(stack) == [None]
