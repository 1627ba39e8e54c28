"""What the kernel accepts, but would mislead, gets a warning."""

import pytest
from support.programs import line_of
from support.replay import replay

SOURCE = "values/doubts.c"


@pytest.mark.parametrize(
    "probe, warning",
    [
        ("nothing%return $retval", "nothing returns nothing"),
        ("real%return $retval", "floating-point"),
        ("big%return $retval", "more than a register holds"),
        ("unheard%return $retval", "is a clone"),
        ("leave%return", "never returns"),
        ("_start%return", "no return address"),
    ],
)
def test_returns(dwfind, build, probe, warning):
    assert warning in dwfind(build("gcc -O2 -g", SOURCE), "-D", probe).err


@pytest.mark.parametrize("command", ["gcc -g", "gcc -g1", "clang-19 -gline-tables-only"])
def test_an_integer_result_gets_none(dwfind, build, command):
    assert dwfind(build(f"{command} -O2", SOURCE), "-D", "plain%return $retval").err == ""


def test_a_function_that_returns_twice(dwfind):
    assert "may crash the program" in dwfind("-x", "libc", "-D", "_setjmp%return").err


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_a_local_before_its_declaration_has_run(dwfind, build, compiler):
    program = build(f"{compiler} -O0 -g", SOURCE)
    for tag in ("before", "declared"):
        probe = f"doubts.c:{line_of(SOURCE, f'/* {tag}')} late"
        assert "yet to run" in dwfind(program, "-D", probe).err
    result = dwfind(program, "--json", "-D", f"e=doubts.c:{line_of(SOURCE, '/* after')} late argc")
    assert result.err == "" and replay(program, result.records) == {"e": [[1, 1]]}


def test_an_object_file_is_no_program(dwfind, build):
    result = dwfind(build("gcc -O2 -g -c", SOURCE), "-D", "plain")
    assert "taken for a kernel module" in result.err


def test_a_site_that_fires_too_often_says_so(dwfind, build, tmp_path):
    source = tmp_path / "spin.c"
    source.write_text(
        'asm(".type spin, @function; spin: dec %edi; jnz spin; ret; .size spin, . - spin");\n'
        "void spin(int); int main(void) { spin(3); }\n"
    )
    program = build("gcc -O2 -g", source)
    result = dwfind(program, "--json", "--strict", "-D", "spin")
    assert len(replay(program, result.records)["spin"]) == 3
    assert "may be inexact at spin+0" in result.err


@pytest.mark.parametrize("form", ["tracefs", "bpftrace"])
def test_each_probe_carries_its_caveats(dwfind, build, form):
    probes = ["-D", "a=nothing%return $retval", "-D", "b=nothing%return $retval"]
    result = dwfind(build("gcc -O2 -g", SOURCE), "--json", f"--format={form}", *probes)
    assert result.err.count("returns nothing") == 1 and len(result.records) == 2
    for record in result.records:
        (caveat,) = record["caveats"]
        assert caveat["code"] == "doubtful-value" and "returns nothing" in caveat["message"]


def test_a_value_that_is_left_out_is_a_caveat(dwfind, build, tmp_path):
    source = tmp_path / "scale.c"
    source.write_text("int scale(int n, double by) { return n * by; }\nint main(void) {}\n")
    (record,) = dwfind(build("gcc -O2 -g", source), "--json", "-D", "scale $params").records
    (caveat,) = record["caveats"]
    assert caveat["code"] == "value-left-out" and "'by'" in caveat["message"]
