"""A site where a function has no line row does not get a line of the function before."""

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
