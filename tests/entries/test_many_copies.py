"""Copies that follow one another in one caller get a site each, however many there are."""

import pytest

FIRST_CALL_LINE = 8


def write_calls(folder, count):
    source = folder / "many.c"
    calls = "".join(f"\tleaf({n + 1});\n" for n in range(count))
    source.write_text(
        "volatile int sink;\n"
        "static inline __attribute__((always_inline)) void leaf(int n)\n{\n\tsink += n;\n}\n"
        f"int main(void)\n{{\n{calls}}}\n"
    )
    return source


def calls_with_sites(sites):
    return sorted(site["callers"][0]["line"] - FIRST_CALL_LINE for site in sites)


@pytest.mark.parametrize("compiler, is_noted", [("gcc", False), ("clang", True)])
def test_thousands_are_not_searched_one_by_one(dwfind, build, tmp_path, compiler, is_noted):
    program = build(f"{compiler} -O1 -g", write_calls(tmp_path, 3000))
    sites = dwfind("--json", "-P", "leaf", program).records
    assert calls_with_sites(sites) == list(range(3000))
    assert {"inexact-count" in site["notes"] for site in sites} == {is_noted}


@pytest.mark.parametrize("compiler", ["gcc", "clang", "clang-19"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("point", ["leaf:2", "many.c:4"])
def test_copies_that_share_a_line_row(dwfind, build, tmp_path, compiler, level, point):
    program = build(f"{compiler} {level} -g", write_calls(tmp_path, 4))
    assert calls_with_sites(dwfind("--json", "-P", point, program).records) == [0, 1, 2, 3]
