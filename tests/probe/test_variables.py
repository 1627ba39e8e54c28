"""-V, with --externs and --range."""

import re

import pytest
from support.known_values import ALL_SET, HIDDEN, SOURCES
from support.running import run


@pytest.fixture(scope="module")
def program(build):
    return build("gcc -O2 -gdwarf-5", *SOURCES)


def variables(dwfind, program, *options):
    (record,) = dwfind(program, "--json", *options).records
    return {variable["name"]: variable for variable in record["variables"]}


def test_text_is_perfs(dwfind, program):
    assert dwfind(program, "-V", "members").lines == [
        "Available variables at members",
        "\t@<members+0>",
        "\t\tchar*\ttext",
        "\t\tchar**\tlist",
        "\t\tint*\tnumbers",
        "\t\tstruct node*\tnode",
    ]


def test_locals_and_their_types(dwfind, program):
    found = variables(dwfind, program, "-V", f"values.c:{ALL_SET}")
    assert list(found) == ["seed", "calls", "below", "above", "middle", "box", "span"]
    assert found["seed"]["kind"] == "parameter" and found["box"]["type"] == "int[3]"
    assert found["span"]["fetch"] is None and found["span"]["missing"] is None


def test_inner_variable_hides_the_outer(dwfind, program):
    (record,) = dwfind(program, "--json", "-V", f"values.c:{HIDDEN}").records
    assert [each["kind"] for each in record["variables"] if each["name"] == "seed"] == ["local"]


def test_inlined_function_has_its_own(dwfind, program):
    assert list(variables(dwfind, program, "-V", "inlined")) == ["inner", "constant"]


def test_externs_and_filter(dwfind, program):
    found = variables(dwfind, program, "--externs", "-V", "host")
    assert {name for name in found if found[name]["kind"] == "global"} == {
        *("elsewhere", "sink", "counter", "table", "banner", "current", "per_thread")
    }
    assert "thread-local" in found["per_thread"]["missing"]
    chosen = variables(dwfind, program, "--externs", "--filter=c* & !current", "-V", "host")
    assert list(chosen) == ["counter"]
    assert "(No matched variables)" in dwfind(program, "--filter=z*", "-V", "host").out


def test_each_listed_variable_can_be_defined(dwfind, program):
    for point in ("scalars", "many", "escapes", "locals", f"values.c:{ALL_SET}"):
        for name, variable in variables(dwfind, program, "-V", point).items():
            result = dwfind(program, "-D", f"{point} {name}", status=0 if variable["fetch"] else 1)
            assert result.out.split()[2:] == (
                [f"{name}={variable['fetch']}"] if variable["fetch"] else []
            )


def test_range_ends_where_only_the_entry_value_is_left(dwfind, build):
    program = build.case("value_layout") / "prog"
    dump = run("llvm-dwarfdump-19", "--name=base", program).out
    start, end = (int(x, 16) for x in re.search(r"\[(\w+), (\w+)\): DW_OP_reg5", dump).groups())
    assert (
        f"\t\t[VAL]\tlong int\tbase\t@<derived+[0-{end - start}]>"
        in dwfind(program, "--range", "-V", "derived").lines
    )
    assert "\t\t[INV]\tlong int\tbase\t" in dwfind(program, "--range", "-V", "derived:4").out


@pytest.mark.parametrize("option", ["--externs", "--range"])
def test_option_needs_vars(dwfind, program, option):
    assert "-V" in dwfind(program, option, "-D", "host", status=2).err
