"""Where one function ends and the next starts, neither gets the other's lines."""

import pytest
from support.programs import line_of
from support.running import run

SOURCE = "address/borders.c"
FLAGS = "-Os -g -fno-toplevel-reorder -fno-reorder-functions -fpatchable-function-entry=2"
COMPILERS = ["gcc", "aarch64-linux-gnu-gcc"]


def place(record):
    return [(frame["function"], frame["line"]) for frame in record["frames"]]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_padding_at_an_entry_has_the_opening_line(dwfind, build, compiler):
    names = ["gives_up", "follows", "main", "closes"]
    queries = [f"-A{name}+{offset}" for name in names for offset in (0, 1)]
    records = dwfind("--json", *queries, build(f"{compiler} {FLAGS}", SOURCE)).records
    assert [place(record) for record in records] == [
        [(name, line_of(SOURCE, f"{name} opens"))] for name in names for _ in (0, 1)
    ]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_code_with_no_rows_has_no_line(dwfind, build, compiler):
    (record,) = dwfind("--json", "-A", "bare+1", build(f"{compiler} {FLAGS}", SOURCE)).records
    assert place(record) == [("bare", None)] and record["notes"] == ["symbol-only"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_check_takes_padding_for_no_defect(dwfind, build, compiler):
    program = build(f"{compiler} {FLAGS}", SOURCE)
    found = dwfind("--check", "--json", "--only=code-without-*,symbol-mismatch", program).records
    assert [record["function"] for record in found] == ["bare"]


@pytest.fixture
def decode(dwfind, build):
    module = build(f"aarch64-linux-gnu-gcc {FLAGS} -c", SOURCE, name="borders.ko")

    def decode(form, name):
        (size,) = (row.split()[1] for row in run("nm", "-S", module).lines if row.endswith(name))
        line = form.format(f"{name}+0x0/{int(size, 16):#x} [borders]")
        (record,) = dwfind("--json", "--oops", "-m", module, stdin=line).records
        return record["addresses"][0]

    return decode


@pytest.mark.parametrize("form", [" {}", "[ 1.5]  {}\r\n", "kernel:  {}", " => {}", "lr : {}"])
def test_a_trace_names_the_function_after_a_last_call(decode, form):
    record = decode(form, "follows")
    assert place(record) == [("gives_up", line_of(SOURCE, "the last call"))]
    assert record["notes"] == ["last-call"]
    assert place(decode(form, "main")) == [("main", line_of(SOURCE, "main opens"))]


@pytest.mark.parametrize("form", ["pc : {}", "calling  {} @ 1", "func: {}", "hit: ({})"])
def test_a_first_byte_outside_a_trace_is_the_function(decode, form):
    assert place(decode(form, "follows")) == [("follows", line_of(SOURCE, "follows opens"))]
