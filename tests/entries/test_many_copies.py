"""Thousands of copies in one caller are not searched one by one, and still get a site each."""

import pytest

COPIES = 3000


@pytest.mark.parametrize("compiler, is_noted", [("gcc", False), ("clang", True)])
def test_each_copy_has_one_site(dwfind, build, tmp_path, compiler, is_noted):
    source = tmp_path / "many.c"
    calls = "".join(f"\tleaf({n});\n" for n in range(COPIES))
    source.write_text(
        "volatile int sink;\n"
        "static inline __attribute__((always_inline)) void leaf(int n)\n{\n\tsink += n;\n}\n"
        f"int main(void)\n{{\n{calls}}}\n"
    )
    sites = dwfind("--json", "-P", "leaf", build(f"{compiler} -O1 -g", source)).records
    assert sorted(site["callers"][0]["line"] for site in sites) == list(range(8, 8 + COPIES))
    assert {"inexact-count" in site["notes"] for site in sites} == {is_noted}
