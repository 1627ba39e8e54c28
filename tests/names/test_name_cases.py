"""-D by source name, in the small programs that are modelled on bug reports."""

import re

import pytest
from support.programs import symbol_addresses


def symbols_probed(dwfind, program, probe):
    records = dwfind("--json", "-P", probe, program).records
    assert {int(r["address"], 16) for r in records} <= set(symbol_addresses(program).values())
    lines = dwfind("-D", probe, program).lines
    assert [line.rpartition(":")[2] for line in lines] == [r["file_offset"] for r in records]
    assert all(re.match(r"p:\w+/[A-Za-z_]\w* ", line) for line in lines)
    return sorted(record["symbol"] for record in records)


@pytest.mark.parametrize("program", ["prog", "prog-clang"])
def test_cxx(dwfind, build, program):
    program = build.case("cxx_names") / program
    assert symbols_probed(dwfind, program, "depot::Bin::fill") == [
        "_ZN5depot3Bin4fillEPKc",
        "_ZN5depot3Bin4fillEi",
    ]
    assert symbols_probed(dwfind, program, "twice") == [
        "_ZN5depot5twiceIiEET_S1_",
        "_ZN5depot5twiceIlEET_S1_",
    ]


@pytest.mark.parametrize("probe, word, count", [("yard::gate::admit", "5admit", 1), ("echo", "4echo", 2)])
def test_rust(dwfind, build, probe, word, count):
    symbols = symbols_probed(dwfind, build.case("rust_names") / "libyard.so", probe)
    assert len(set(symbols)) == count and all(f"4yard4gate{word}" in name for name in symbols)


def test_a_function_of_which_clang_left_no_trace(dwfind, build):
    result = dwfind("-D", "ring_id r", build.case("empty_inline") / "prog-clang", status=1)
    assert "clang records no instance" in result.err
