"""With -fpatchable-function-entry, as in arm64 kernels, GCC's low_pc lies after the symbol."""

import pytest
from support.programs import symbol_addresses


@pytest.fixture(params=["gcc", "aarch64-linux-gnu-gcc"])
def program(request, build):
    command = f"{request.param} -O2 -g -fpatchable-function-entry=2"
    return build(command, "cases/partial_inline/prog.c")


def test_one_site_for_the_copy_and_none_for_its_part(dwfind, program):
    sites = dwfind("--json", "-P", "drain", program).records
    assert sorted(site["symbol"] for site in sites) == ["a", "b", "drain"]


def test_a_return_probe_is_at_the_symbol(dwfind, program):
    (site,) = dwfind("--json", "-P", "drain%return", program).records
    assert int(site["address"], 16) == symbol_addresses(program)["drain"]


def test_an_offset_counts_from_the_symbol(dwfind, build):
    command = "aarch64-linux-gnu-gcc -O2 -g -fpatchable-function-entry=2"
    program = build(command, "cases/partial_inline/prog.c")
    (site,) = dwfind("--json", "-P", "drain+12", program).records
    assert int(site["address"], 16) == symbol_addresses(program)["drain"] + 12
