"""Where BTF puts each parameter, against the values that a run passes, for random prototypes."""

import os
import random

import pytest
from support.btf import with_only_btf
from support.programs import TESTDATA
from support.replay import replay

# The types of testdata/btf/passed.h. Each has the paths of its integers, and those of its floats.
TYPES = {
    "char": ([""], []),
    "int": ([""], []),
    "long": ([""], []),
    "float": ([], [""]),
    "double": ([], [""]),
    "long double": ([], [""]),
    "struct empty": ([], []),
    "struct bytes": ([".a", ".b[1]"], []),
    "struct ints": ([".a", ".b", ".c"], []),
    "struct longs": ([".a", ".b"], []),
    "struct real_first": ([".b"], [".a"]),
    "struct shared_word": ([".b"], [".a", ".c"]),
    "struct floats": ([], [".a", ".b[1]"]),
    "struct doubles": ([], [".a[0]", ".a[3]"]),
    "struct extended": ([], [".a"]),
    "struct bits": ([".a", ".b", ".c"], []),
    "struct packed": ([".a", ".b"], []),
    "struct big": ([".a", ".b[2]"], []),
    "struct aligned_big": ([".b"], []),
    "union either": ([".b"], []),
    "union wide": ([".halves[0]", ".halves[1]"], []),
}
BUILDS = [
    ("gcc -O2 -g", "x86-64", ()),
    ("clang-19 -O2 -gdwarf-4", "x86-64", ("--btf_gen_floats",)),
    ("aarch64-linux-gnu-gcc -O2 -g", "aarch64", ("--btf_gen_floats",)),
    ("clang-19 --target=aarch64-linux-gnu -O2 -gdwarf-4", "aarch64", ()),
]


def make_program(count, dice):
    """Gives the source, and by function the value of each expression."""
    functions, calls, passed = [], [], {}
    for name in (f"f{number}" for number in range(count)):
        kinds = dice.choices([*TYPES, *["long"] * 4, *["double"] * 2], k=dice.randint(1, 12)) + ["int"]
        result = dice.choice(["void", *TYPES])
        values = passed[name] = {}
        setup = []
        for index, kind in enumerate(kinds):
            integers, floats = TYPES[kind]
            values |= {f"p{index}{path}": 1 + len(values) + each for each, path in enumerate(integers)}
            setup += [f"static {kind} p{index};", *(f"p{index}{path} = 0.5;" for path in floats)]
        setup += [f"{path} = {value};" for path, value in values.items()]
        parameters = [f"{kind} p{index}" for index, kind in enumerate(kinds)]
        arguments = [f"p{index}" for index in range(len(kinds))]
        if dice.random() < 0.2:
            parameters, arguments = [*parameters, "..."], [*arguments, "1.5", "99"]
        body = "" if result == "void" else f"static {result} none; return none;"
        functions.append(f"KEPT {result} {name}({', '.join(parameters)}) {{ USED; {body} }}")
        calls.append(f"{{ {' '.join(setup)} CALL({name})({', '.join(arguments)}); }}")
    return "\n".join(['#include "passed.h"', *functions, "int main(void) {", *calls, "}"]), passed


@pytest.mark.parametrize("command, machine, pahole_options", BUILDS)
def test_random_prototypes(dwfind, build, tmp_path, command, machine, pahole_options):
    source, passed = make_program(int(os.environ.get("DWFIND_SAMPLE", 60)), random.Random(1))
    (tmp_path / "calls.c").write_text(source)
    command += f" -w -I{TESTDATA}/btf"
    program = with_only_btf(build, command, [tmp_path / "calls.c"], tmp_path / "calls", *pahole_options)
    # Newer paholes omit some functions that take a packed struct.
    names = program.with_suffix(".btf").read_bytes().split(b"\0")
    omitted = [name for name in passed if name.encode() not in names]
    assert len(omitted) <= len(passed) / 8
    passed = {name: values for name, values in passed.items() if name not in omitted}
    probes = [word for name, values in passed.items() for word in ("-D", " ".join([name, *values]))]
    records = dwfind(program, "--json", *probes).records
    assert replay(program, records, machine) == {name: [[*values.values()]] for name, values in passed.items()}
