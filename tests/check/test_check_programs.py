"""--check on what compilers and linkers really write."""

import os
import re
import shutil

import pytest
from support.programs import line_of, symbol_addresses
from support.running import run

SOURCES = ("check/caller.c", "check/hooks.c", "check/names.c")


def of_rule(result, code):
    return [record for record in result.records if record["code"] == code]


def prototype_offsets(program):
    """By readelf: the function DIEs that are marked as declarations."""
    dies = re.split(r"\n <\d+><", run("readelf", "--debug-dump=info", program).out)
    marked = (die for die in dies if "(DW_TAG_subprogram)" in die and "DW_AT_declaration" in die)
    return {"0x" + die.split(">")[0] for die in marked}


def test_every_unmarked_prototype_is_found_and_no_definition(dwfind, healthy, broken):
    found = of_rule(dwfind("--check", "--json", broken, status=1), "unmarked-declaration")
    assert {record["die"] for record in found} == prototype_offsets(healthy)
    by_name = {record["function"]: record for record in found}
    assert set(by_name) == {"get_name", "count_names", "on_update", "in_assembly", "puts"}
    assert by_name["get_name"]["file"].endswith("names.h")
    assert f"names.c:{line_of('check/names.c', 'int get_name')}" in by_name["get_name"]["message"]
    assert by_name["get_name"]["producer"].startswith("GNU C")


def test_a_folded_weak_function_is_no_prototype(dwfind, healthy):
    dump = run("llvm-dwarfdump-19", "--name=on_update", healthy).out
    (bare,) = (die for die in dump.split("DW_TAG_subprogram") if "hooks.c" in die)
    assert "DW_AT_low_pc" not in bare and "DW_AT_declaration" not in bare
    assert of_rule(dwfind("--check", "--json", healthy), "unmarked-declaration") == []


@pytest.mark.parametrize(
    "compiler",
    ["gcc -O0 -g", "gcc -O2 -gdwarf-2", "gcc -O2 -g -flto", "gcc -O2 -g3 -gz"]
    + ["gcc -O2 -gdwarf-4 -fdebug-types-section", "gcc -O2 -g -gsplit-dwarf", "gcc -O2 -g -r"]
    + [
        "clang-19 -O2 -g",
        "clang-19 -O2 -gdwarf-4 -flto -fuse-ld=lld",
        "clang-19 -O2 -g -gsplit-dwarf",
    ],
)
def test_healthy_builds_have_no_errors(dwfind, build, compiler):
    program = build(compiler, "cases/inline_and_outline/one.c", "cases/inline_and_outline/two.c")
    text = dwfind("--check", "--strict", program).out
    assert "0 errors, 0 warnings" in text


@pytest.mark.parametrize("case", ["cxx_names", "rust_names", "arm_thumb", "module_sections"])
def test_other_languages_and_targets_have_no_errors(dwfind, build, case):
    files = [path for path in build.case(case).iterdir() if path.read_bytes()[:4] == b"\x7fELF"]
    assert files and all(
        r["severity"] != "error" for r in dwfind("--check", "--json", *files).records
    )


def test_lost_and_stale_dwo_files(dwfind, build, tmp_path):
    folder = build.case("split_dwarf")
    assert of_rule(dwfind("--check", "--json", folder / "prog-dwo"), "missing-debug-file") == []
    (finding,) = dwfind("--check", "--json", folder / "prog-lost", status=1).records
    assert finding["code"] == "missing-debug-file" and "lost.dwo" in finding["message"]

    (tmp_path / "a.c").write_text("int main(void) { return 0; }")
    run("gcc", "-g", "-gsplit-dwarf", "-c", "a.c", cwd=tmp_path)
    run("gcc", "a.o", "-o", "prog", cwd=tmp_path)
    (tmp_path / "a.c").write_text("int other; int main(void) { return other; }")
    run("gcc", "-g", "-gsplit-dwarf", "-c", "a.c", cwd=tmp_path)
    (finding,) = dwfind("--check", "--json", tmp_path / "prog", status=1).records
    assert finding["code"] == "missing-debug-file" and "a.dwo" in finding["message"]


def test_lost_dwz_file_is_one_finding(dwfind, healthy, tmp_path):
    first, second = (shutil.copy(healthy, tmp_path / name) for name in ("first", "second"))
    run("dwz", "-m", tmp_path / "shared.dwz", first, second)
    dwfind("--check", "--only=error", first)
    (tmp_path / "shared.dwz").unlink()
    (finding,) = dwfind("--check", "--json", "--only=error", first, status=1).records
    assert finding["code"] == "missing-debug-file" and "shared.dwz" in finding["message"]


def test_debug_file_from_another_build(dwfind, build, healthy, tmp_path):
    program, debug = tmp_path / "prog", tmp_path / "prog.debug"
    run("objcopy", "--only-keep-debug", healthy, debug)
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={debug}", healthy, program)
    dwfind("--check", program)
    run("objcopy", "--only-keep-debug", build("gcc -O0 -g", *SOURCES), debug)
    (finding,) = dwfind("--check", "--json", "--only=error", program, status=1).records
    assert finding["code"] == "missing-debug-file" and "prog.debug" in finding["message"]


@pytest.mark.parametrize("size, expected", [(20000, ["unused"]), (16, [])])
def test_gc_sections_leaves_a_range_over_live_code(dwfind, build, size, expected):
    command = f"""gcc -O2 -g -pie -fPIE -ffunction-sections -Wl,--gc-sections '-DSIZE="{size}"'"""
    found = of_rule(
        dwfind("--check", "--json", build(command, "check/unused.c")), "discarded-over-live"
    )
    assert [record["function"] for record in found] == expected


@pytest.mark.parametrize("name", ["prog-lld", "prog-gold"])
def test_what_a_linker_folded_is_what_nm_shows_at_one_address(dwfind, build, name):
    program = build.case("icf") / name
    address_of = symbol_addresses(program)
    found = of_rule(dwfind("--check", "--json", program), "folded-function")
    assert found
    for record in found:
        other = record["message"].split()[-1]
        assert address_of[record["function"]] == address_of[other] == int(record["address"], 16)


def test_unreadable_files_do_not_stop_the_rest(dwfind, healthy, broken, tmp_path):
    (tmp_path / "text").write_text("no ELF")
    os.mkfifo(tmp_path / "fifo")
    bad = [tmp_path / name for name in ("text", "absent", "fifo")]
    result = dwfind("--check", bad[0], healthy, *bad[1:], broken, status=2)
    assert all(str(path) in result.err for path in bad)
    assert result.out.index(f"{healthy}\n") < result.out.index(f"{broken}\n")
    assert "In all 2 files: 5 errors" in result.out


def test_output_does_not_depend_on_jobs(dwfind, healthy, broken):
    for files in ([broken], [broken, healthy] * 20):
        one, many = (dwfind("--check", "--json", "-j", jobs, *files, status=1) for jobs in (1, 7))
        assert one.out == many.out


def test_a_target_option_names_the_file_too(dwfind, broken):
    assert dwfind("--check", "-x", broken, status=1).out == dwfind("--check", broken, status=1).out
