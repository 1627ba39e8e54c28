"""A size at which work for each pair of copies would pass the cap. bench/scale measures growth."""

from support.capped import capped
from support.running import run

COPIES = 30_000


def test_very_many_copies_in_one_caller(tmp_path):
    (tmp_path / "a.c").write_text(
        "volatile int sink;\n"
        "static inline __attribute__((always_inline)) void leaf(void)\n{\n\tsink = 1;\n}\n"
        "int main(void)\n{\n" + "\tleaf();\n" * COPIES + "}\n"
    )
    run("clang", "-g", "a.c", cwd=tmp_path)
    (listing,) = capped(tmp_path / "a.out", "-L", "leaf", "--json", status=0).records
    assert {"line": 2, "sites": COPIES} in listing["lines"]
