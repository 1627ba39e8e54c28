"""Parameters whose stack slot is still empty at the entry come from the calling convention."""

import pytest
from support.replay import replay

PASSED = {
    "after_floats": {"point.x": 1, "point.y": 2, "mixed.whole": 3, "pair.first": 4, "pair.second": 5, "last": 6},
    "with_result": {"owner.held": 7, "point.y": 9, "last": 10},
}
BUILDS = [
    ("g++ -O2 -g", "x86-64"),
    ("clang++-19 -O2 -g", "x86-64"),
    ("clang-19 --target=aarch64-linux-gnu -fno-exceptions -O2 -g", "aarch64"),
]


@pytest.mark.parametrize("command, machine", BUILDS)
def test_records_and_what_follows_them(dwfind, build, command, machine):
    program = build(command, "values/passed.cc")
    passed = PASSED | ({"after_others": {"big.c": 13, "last": 14}} if machine == "x86-64" else {})
    records = []
    for function, values in passed.items():
        records += dwfind(program, "--json", "-D", " ".join([function, *values])).records
    expected = {function: [[*values.values()]] for function, values in passed.items()}
    assert replay(program, records, machine) == expected


@pytest.mark.parametrize("command, machine", BUILDS[:2])
def test_a_record_is_never_half_in_registers(dwfind, build, command, machine):
    program = build(command, "values/passed.cc")
    result = dwfind(program, "--json", "-D", "no_room pair.second", status=None)
    assert result.status == 1 or replay(program, result.records) == {"no_room": [[16]]}
    dwfind(program, "-D", "after_floats mixed.real", status=1)
