"""A site that is named by its address has a line of its own function."""

import pytest
from support.programs import line_of, symbol_addresses

SOURCE = "address/borders.c"
FLAGS = "-Os -g -fno-toplevel-reorder -fno-reorder-functions -fpatchable-function-entry=2"


@pytest.mark.parametrize("compiler, nop_size", [("gcc", 1), ("aarch64-linux-gnu-gcc", 4)])
def test_sites_in_padding(dwfind, build, compiler, nop_size):
    program = build(f"{compiler} {FLAGS}", SOURCE)
    addresses = symbol_addresses(program)
    for name in ("gives_up", "follows", "main", "closes"):
        sites = dwfind("--json", f"-P{name}+{nop_size}", f"-P{addresses[name]:#x}", program).records
        assert [site["line"] for site in sites] == [line_of(SOURCE, f"{name} opens")] * 2
    (site,) = dwfind("--json", f"-Pbare+{nop_size}", program).records
    assert not site["line"]


def test_an_offset_into_inlined_code_has_the_line_of_the_call(dwfind, build, tmp_path):
    source = tmp_path / "call.c"
    source.write_text(
        'static inline void rest(void) { asm volatile("nop; nop"); }\n'
        "int main(void) {\n"
        "rest(); }\n"
    )
    (site,) = dwfind("--json", "-Pmain+1", build("gcc -O2 -g -fcf-protection=none", source)).records
    assert (site["function"], site["line"]) == ("main", 3)
