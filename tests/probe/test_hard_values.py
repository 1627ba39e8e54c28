"""Values that compilers describe in unusual ways, read from the running program."""

import pytest
from support.programs import TESTDATA, instructions, line_of
from support.replay import replay
from support.running import run


def recorded(dwfind, program, probe, **options):
    return replay(program, dwfind(program, "--json", "-D", "e=" + probe).records, **options)["e"]


@pytest.mark.parametrize("flags", ["", "-fno-omit-frame-pointer"])
def test_a_stack_argument_at_each_stage_of_a_late_prologue(dwfind, build, flags):
    """main passes 6, and the frame is made only in the second call."""
    program = build(f"clang-19 -O2 -g {flags}", "cases/stack_argument/prog.c")
    assert recorded(dwfind, program, "seven a g") == [[-1, 6], [0, 6]]
    code = instructions(program, "seven")
    last = max(number for number, (*_, text) in enumerate(code) if text.startswith("pop"))
    probes = [f"-De=seven+{address - code[0][0]} g" for address, *_ in code[: last + 1]]
    hits = replay(program, dwfind(program, "--json", *probes).records)["e"]
    assert len(hits) > last and all(hit == [6] for hit in hits)


def test_a_bool_is_the_low_bit_of_its_register(dwfind, build):
    program = build.case("bool_parameter") / "prog"
    assert dwfind(program, "-D", "set on").out.split()[2] == "on=%di:b1@0/8"
    assert recorded(dwfind, program, "cond k on") == [[1, 1]]


def test_sites_with_a_whole_bool_and_with_one_bit_share_an_event(dwfind, build, tmp_path):
    source = tmp_path / "mixed.cc"
    source.write_text(
        "volatile long sink;\nvoid set(bool on) { sink = on; }\n"
        "void (*volatile call)(bool) = set;\nint main() { set(true); call(true); }\n"
    )
    program = build("clang++-19 -O2 -g", source)
    result = dwfind(program, "--json", "-D", "set on")
    assert {record["arguments"][0]["type"] for record in result.records} == {"u8", "b1@0/8"}
    assert replay(program, result.records) == {"set": [[1], [1]]}


def test_fortran_counts_from_one_and_by_column(dwfind, build):
    program = build.case("fortran_array") / "prog"
    assert run(program).out.split() == ["2", "4"]
    assert recorded(dwfind, program, "grid g[2][1] g[1][2] g[3][2]") == [[2, 4, 6]]
    for element in ("g[0][1]", "g[4][1]", "g[1][3]"):
        assert "out of bounds" in dwfind(program, "-D", f"grid {element}", status=1).err
    assert "give an index" in dwfind(program, "-D", "grid g[1]", status=1).err


def test_a_fortran_array_with_a_descriptor_is_refused(dwfind, build, tmp_path):
    source = tmp_path / "shape.f90"
    source.write_text(
        "program p\ninteger :: g(3) = [4,5,6]\ncall show(g)\ncontains\n"
        "subroutine show(g)\ninteger :: g(:)\nprint *, g(1)\nend subroutine\nend program\n"
    )
    result = dwfind(build("gfortran -g", source), "-D", "shape.f90:7 g[1]", status=1)
    assert "layout is not fixed" in result.err


def test_go_variables_on_the_heap(dwfind, tmp_path):
    program = tmp_path / "prog"
    run("go", "build", "-o", program, TESTDATA / "values/heap.go", env={"GOCACHE": tmp_path})
    captured, changed = (line_of("values/heap.go", tag) for tag in ("is captured", "has changed"))
    for probe, values in {
        f"heap.go:{captured} t": [1000],
        f"heap.go:{captured} $vars": [1, 1000],
        "main.keep n": [40],
        f"heap.go:{changed} n": [45],
    }.items():
        assert recorded(dwfind, program, probe, anchor="main.main") == [values]


def test_optimised_rust_is_not_called_unoptimised(dwfind, build):
    program = build("rustc -g -O -Cprefer-dynamic -Crpath", "values/borrowed.rs")
    assert recorded(dwfind, program, "show first second") == [[7, 9]]
    assert "optimised" not in dwfind(program, "--json", "-D", "show first").out


def test_the_innermost_of_many_nested_blocks(dwfind, build, tmp_path):
    source = tmp_path / "deep.c"
    blocks = "".join(f"{{ volatile int v = {depth}; " for depth in range(300))
    source.write_text(f"int main(void) {{ {blocks}\nv += 0;\n{'}' * 300} }}\n")
    assert recorded(dwfind, build("gcc -g", source), "deep.c:2 v") == [[299]]


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_a_global_in_a_namespace_is_found_from_any_unit(dwfind, build, tmp_path, compiler):
    owner, stranger = tmp_path / "owner.cc", tmp_path / "stranger.cc"
    owner.write_text("namespace depot { int stock = 77; }\nint take() { return depot::stock; }\n")
    stranger.write_text("int take();\nint main() { return take() == 0; }\n")
    program = build(f"{compiler} -g", owner, stranger)
    for site in ("take", "main"):
        assert recorded(dwfind, program, f"{site} stock depot::stock") == [[77, 77]]
