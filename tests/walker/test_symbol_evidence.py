"""Functions that their symbols tell of: aliases, versions, IFUNCs, folding and assembly."""

import pytest
from support.programs import symbol_addresses


def addresses(result):
    return [int(site["address"], 16) for site in result.records]


@pytest.mark.parametrize(
    "point, symbol",
    [
        ("nick_open", "real_open"),
        ("*_open", "real_open"),
        ("seek", "seek_new"),
        (r"seek\@V1", "seek_old"),
        (r"seek\@\@V2", "seek_new"),
        ("bare", "bare"),
    ],
)
def test_aliases_and_versions(dwfind, build, point, symbol):
    library = build.case("alias_versions") / "lib.so"
    result = dwfind("--json", "-P", point, library)
    assert addresses(result) == [symbol_addresses(library)[symbol]]
    assert result.err == ""


def test_a_wrong_version_is_shown_a_right_one(dwfind, build):
    library = build.case("alias_versions") / "lib.so"
    assert r"seek\@V2" in dwfind("-P", r"seek\@V9", library, status=1).err


@pytest.mark.parametrize("compiler", ["gcc", "gcc -no-pie -fno-pie", "aarch64-linux-gnu-gcc"])
def test_an_ifunc_is_its_resolver(dwfind, build, compiler):
    program = build(f"{compiler} -O2 -g", "cases/ifunc/prog.c")
    result = dwfind("--json", "-P", "sum", program)
    assert addresses(result) == [symbol_addresses(program)["pick_sum"]]
    assert "resolver" in result.err and "sum_plain, sum_wide" in result.err


@pytest.mark.parametrize("linker", ["lld", "gold"])
@pytest.mark.parametrize("name, twin, line", [("pears", "apples", 9), ("apples", "pears", 3)])
def test_folded_by_the_linker(dwfind, build, linker, name, twin, line):
    program = build.case("icf") / f"prog-{linker}"
    result = dwfind("--json", "-P", name, program)
    assert addresses(result) == [symbol_addresses(program)[name]]
    assert (result.records[0]["line"], result.records[0]["notes"]) == (line, ["folded"])
    assert f"calls of {twin}" in result.err


def test_assembly_takes_its_file_from_its_rows(dwfind, build):
    program = build("aarch64-linux-gnu-gcc -g -shared -nostdlib", "stacks/bad_cfi.S")
    result = dwfind("--json", "-P", "nocfi@bad_cfi.S", program)
    assert addresses(result) == [symbol_addresses(program)["nocfi"]]
    assert "bad_cfi.S" in dwfind("-P", "nocfi@other.S", program, status=1).err
