"""FUNC%exit fires once for each call that returns, and knows the result where that can be known."""

import pytest
from support.hits import hits_of
from support.programs import instructions, line_of
from support.replay import replay
from support.running import run
from support.sketches import assemble

ENDS = "entries/ends.c"

SHAPES = {
    "ways that meet have one site after the copy": """
        a  2  jz 1f
        a  3  call use
        . 22  1: inc %eax       <- inline
        . 22  ret""",
    "also where plain code of the caller's is between": """
        a  2  jz 1f
        a  3  call use
        . 21  mov %eax, %ebx
        . 22  1: inc %eax       <- inline
        . 22  ret""",
    "ways to code that others reach are a branch site and the last call": """
        . 21  js 1f
        a  2  jz 1f             <- inline:taken
        a  3  call use          <- tail-call
        . 22  1: ret""",
    "a branch that leaves both ways is a plain site": """
        . 21  js 1f
        a  2  call use
        a  3  jz 1f             <- inline
        . 22  call use
        . 23  1: ret""",
    "a loop is left once": """
        . 21  jz 2f
        a  2  1: call use
        a  3  jnz 1b            <- inline:not-taken
        . 22  2: ret""",
    "an instruction that sank does not prolong the call": """
        a  2  call use
        . 21  jz 1f             <- inline
        a  3  inc %eax
        . 22  1: ret""",
    "a call of the caller's amid the copy does not end it": """
        a  2  jz 1f
        .  0  call use
        a  3  1: call use
        . 22  ret               <- inline""",
    "a tail that another copy shares comes after the site": """
        . 21  js 2f
        a  1  ROW
        a  2  call use
        a  2  inc %eax          <- shared-tail
        a  3  1: call use
        . 22  ret
        . 23  2: call use
        . 23  jz 1b
        . 24  ret""",
    "the copy's tail call is the caller's": """
        a  2  jz 1f
        a  3  jmp use           <- tail-call
        . 22  1: ret            <- inline""",
    "a way that never returns is no exit": """
        a  2  jz 1f
        . 22  ret               <- inline
        a  3  1: ud2""",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ways_out_of_a_copy(dwfind, tmp_path, shape):
    program, expected = assemble(tmp_path, "gcc" if "ROW" in SHAPES[shape] else "clang", SHAPES[shape])
    sites = dwfind(program, "--json", "--branches", "-P", "callee%exit").records
    assert expected == [
        (int(site["address"], 16), ":".join(filter(None, [site["exit"], site["branch"]])))
        for site in sites
    ]


def test_copies_that_start_together_may_be_one_call(dwfind, tmp_path):
    sketch = """
        a  1  ROW
        b  1  ROW
        b  2  call use
        a  3  nop
        . 22  ret"""
    program, _ = assemble(tmp_path, "gcc", sketch)
    sites = dwfind(program, "--json", "-P", "callee%exit").records
    assert [site["notes"] for site in sites] == [["inexact-count"]] * 2


def test_a_conditional_tail_call_is_a_branch_site(dwfind, tmp_path):
    sketch = """
        . 21  jz use    <- tail-call
        . 22  ret       <- return"""
    program, expected = assemble(tmp_path, "clang", sketch)
    sites = dwfind(program, "--json", "--branches", "-P", "caller%exit").records
    assert [(int(s["address"], 16), s["exit"]) for s in sites] == expected
    assert [(s["branch"], s["line"]) for s in sites] == [("taken", 21), (None, 22)]
    (plain,) = dwfind(program, "--json", "-D", "caller%exit").records
    assert plain["notes"] == ["inexact-count"] and plain["event"] == "caller__exit"


@pytest.mark.parametrize("prologue, notes", [("nop", ["inexact-count"]), ("push %rbx", [])])
def test_an_unknown_jump_may_leave_only_where_there_is_no_frame(dwfind, tmp_path, prologue, notes):
    sketch = f"""
        . 21  {prologue}
        . 21  jmp *%rax
        . 22  inc %eax
        . 22  ret"""
    program, _ = assemble(tmp_path, "clang", sketch)
    (site,) = dwfind(program, "--json", "-P", "caller%exit").records
    assert site["notes"] == notes


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O2", "clang -O2"])
@pytest.mark.parametrize("function, calls", [("two_ways", 2), ("doubled", 1), ("leaf", 3)])
def test_each_call_ends_once(dwfind, build, compiler, function, calls):
    program = build(f"{compiler} -g -no-pie", ENDS)
    sites = dwfind(program, "--json", "--branches", "-P", f"{function}%exit").records
    assert hits_of(program, sites) == calls
    assert {site["kind"] for site in sites} == {"exit"}


def test_symbols_alone_give_the_exits(dwfind, build):
    program = build("gcc -O2", ENDS)
    ways_out = [a for a, _, text in instructions(program, "two_ways") if text.split()[0] in ("ret", "jmp")]
    sites = dwfind(program, "--json", "-P", "two_ways%exit").records
    assert [int(site["address"], 16) for site in sites] == ways_out and len(sites) == 2


def test_a_cold_part_is_followed_without_debuginfo(dwfind, build, tmp_path):
    (tmp_path / "cold.c").write_text(
        "__attribute__((cold)) int rare(int); int g(int);\n"
        "int f(int x) { if (x == 7) return rare(x) * rare(3); return g(x) + 1; }\n"
    )
    library = build("gcc -O2 -shared -fPIC", tmp_path / "cold.c")
    assert "f.cold" in run("nm", library).out
    sites = dwfind(library, "--json", "-P", "f%exit").records
    assert {(site["exit"], *site["notes"]) for site in sites} == {("return",)}


def test_a_function_that_never_returns_has_none(dwfind, build):
    assert "never returns" in dwfind(build("gcc -O2 -g", ENDS), "-P", "stop%exit", status=1).err


def test_the_result_is_known_at_a_return_but_not_at_a_tail_call(dwfind, build):
    program = build("gcc -O2 -g", ENDS)
    records = dwfind(program, "--json", "-D", "two_ways%exit got=$retval:s64 value").records
    by_exit = {record["exit"]: record for record in records}
    assert by_exit["tail-call"]["line"] == line_of(ENDS, "a tail call")
    assert "not yet known" in by_exit["tail-call"]["arguments"][0]["missing"]
    assert not any(record["return"] for record in records)
    assert replay(program, [by_exit["return"]]) == {"two_ways__exit": [[16, 8]]}


def test_an_inlined_copy_has_the_result_that_its_variable_holds(dwfind, build):
    program = build("gcc -O2 -g", ENDS)
    records = dwfind(program, "--json", "-D", "doubled%exit got=$retval:s64").records
    assert replay(program, records) == {"doubled__exit": [[8]]}


def test_an_inlined_result_that_nothing_proves_is_refused(dwfind, build):
    result = dwfind(build("clang -O2 -g", ENDS), "-D", "doubled%exit $retval", status=1)
    assert "inlined" in result.err


def test_a_return_whose_row_lies_after_a_join_proves_no_result(dwfind, build):
    result = dwfind(build("gcc -O2 -g", "entries/joined.c"), "-D", "checked%exit $retval", status=1)
    assert "nothing shows where its result is" in result.err


def test_a_copy_that_clang_merged_from_two_has_a_note(dwfind, build):
    sites = dwfind(build("clang-19 -O2 -g", "entries/joined.c"), "--json", "-P", "rounds").records
    merged = [site for site in sites if not site["callers"][0]["line"]]
    assert merged and all(site["notes"] for site in merged)


def test_bpftrace_tests_the_way_out_of_a_branch(dwfind, tmp_path):
    program, _ = assemble(tmp_path, "clang", SHAPES["a loop is left once"])
    text = dwfind(program, "--format=bpftrace", "-D", "callee%exit").out
    assert 'reg("flags") & 0x40' in text and "uretprobe" not in text


def test_return_points_to_exit(dwfind, build):
    assert "doubled%exit" in dwfind(build("gcc -O2 -g", ENDS), "-P", "doubled%return", status=1).err
    go = build.case("go_entry") / "prog"
    assert "main.serve%exit" in dwfind(go, "-P", "main.serve%return", status=1).err


@pytest.mark.parametrize(
    "file, function, cause",
    [
        ("prog", "parse_digit", "__cxa_throw"),
        ("fiber", "wait_turn", "swapcontext"),
        ("fiber", "first", "swapcontext"),
        ("fiber", "puts", None),
    ],
)
def test_a_uretprobe_that_may_kill_has_a_warning(dwfind, build, file, function, cause):
    (site,) = dwfind(build.case("return_throw") / file, "--json", "-D", f"{function}%return").records
    messages = [c["message"] for c in site["caveats"] if c["code"] == "unsafe-return"]
    assert [cause in text and f"{function}%exit" in text for text in messages] == [True] * bool(cause)
