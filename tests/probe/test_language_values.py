"""Values in C++, Rust, Go and a shared library, read from the running program."""

import pytest
from support.programs import TESTDATA, symbol_addresses
from support.replay import replay
from support.running import run

CXX = ["g++ -O2 -g", "clang++-19 -O2 -g", "g++ -O0 -gdwarf-4"]


def recorded(dwfind, program, probe, **options):
    return replay(program, dwfind(program, "--json", "-D", probe).records, **options)


@pytest.mark.parametrize("command", CXX)
def test_base_classes_and_references(dwfind, build, command):
    values = {
        "this->weight": 40,
        "this->count": 3,
        "this->name:string": "crate",
        "this->level": 12,
        "other.weight": 50,
        "other->count": 3,
        "extra": -13,
    }
    program = build(command, "values/classes.cc")
    assert recorded(dwfind, program, "weigh " + " ".join(values)) == {"weigh": [[*values.values()]]}


@pytest.mark.parametrize("command", CXX)
@pytest.mark.parametrize(
    "argument, reason",
    [
        ("this->shared", "virtual base"),
        ("this->total", "static member"),
        ("ambiguous", "2 globals"),
    ],
)
def test_what_has_no_fixed_place_is_refused(dwfind, build, command, argument, reason):
    result = dwfind(build(command, "values/classes.cc"), "-D", f"weigh {argument}", status=1)
    # GCC leaves a static member out of a class where nothing uses it.
    assert reason in result.err or "no member 'total'" in result.err


def test_overloads_of_other_types_get_other_events(dwfind, build):
    program = build(CXX[0], "values/classes.cc")
    assert recorded(dwfind, program, "scale by") == {"scale": [[2]], "scale_1": [[3]]}


@pytest.mark.parametrize("command", ["clang++-19 -O0 -g", "g++ -O2 -g", "g++ -O0 -gdwarf-4"])
def test_parameter_pack(dwfind, build, command):
    program = build(command, "values/classes.cc")
    assert list(recorded(dwfind, program, "pack* $params").values()) == [[[1, 2, 3]]]


def test_a_global_that_lto_removed_is_not_called_imported(dwfind, build, tmp_path):
    user, owner = tmp_path / "user.c", tmp_path / "owner.c"
    user.write_text(
        "extern int level, opterr;\nint main(int count, char **words) { return level + opterr; }\n"
    )
    owner.write_text("int level = 5;\n")
    program = build("gcc -O2 -g -flto -fPIC", user, owner)
    assert "level" not in run("nm", program).out
    assert "optimised out" in dwfind(program, "-D", "main level", status=1).err
    assert "outside this file" in dwfind(program, "-D", "main opterr", status=1).err


@pytest.mark.parametrize("level", [0, 2])
def test_rust(dwfind, build, level):
    program = build(f"rustc -g -Copt-level={level} -Cprefer-dynamic -Crpath", "values/gate.rs")
    probe = "admit ticket.seat ticket->price ticket.span.1 rows.length rows.data_ptr[1] pair.0"
    assert recorded(dwfind, program, probe) == {"admit": [[5, -600, -8, 3, 20, -1]]}


def test_unoptimised_rust_with_a_record_that_comes_by_address(dwfind, build):
    program = build("rustc -g -Cprefer-dynamic -Crpath", "values/gate.rs")
    assert recorded(dwfind, program, "punch holes ticket.price") == {"punch": [[3, -600]]}


def test_go(dwfind, tmp_path):
    program = tmp_path / "prog"
    run("go", "build", "-o", program, TESTDATA / "values/handle.go", env={"GOCACHE": tmp_path})
    probe = "main.handle r.id r.size r.path.len count label.len label.str[0] small"
    assert recorded(dwfind, program, probe, anchor="main.main") == {
        "main_handle": [[7, -8, 6, 9, 5, ord("l"), -10]]
    }
    probe = "e=main.handle main.fallback.size"
    assert recorded(dwfind, program, probe, anchor="main.main") == {"e": [[12]]}
    assert "no NUL" in dwfind(program, "-D", "main.handle label.str:string").err
    result = dwfind(program, "-D", "main.handle $params")
    assert result.out.split()[2:] == ["r=%ax:x64", "count=%bx:s64", "small=%si:s8"]


def test_go_names_are_not_taken_for_clones(dwfind, tmp_path):
    source = tmp_path / "parts.go"
    source.write_text(
        "package main\n"
        "//go:noinline\nfunc part2() {}\n"
        "//go:noinline\nfunc cold() {}\n"
        "//go:noinline\nfunc part() func() { return func() { cold() } }\n"
        "func main() { part2(); part()() }\n"
    )
    program = tmp_path / "prog"
    run("go", "build", "-o", program, source, env={"GOCACHE": tmp_path})
    addresses = symbol_addresses(program)
    for name in ("main.part2", "main.cold", "main.part", "main.part.func1"):
        (record,) = dwfind(program, "--json", "-D", name).records
        assert record["event"] == name.replace(".", "_")
        assert int(record["address"], 16) - record["offset"] == addresses[name]


def test_library_global_is_read_through_the_got(dwfind, build):
    library = build("gcc -O2 -g -shared -fPIC", "values/library.c", name="liblevel.so")
    (relocation,) = (line for line in run("readelf", "-rW", library).lines if " level " in line)
    distance = int(relocation.split()[0], 16) - symbol_addresses(library)["report"]
    assert dwfind(library, "-D", "report level").out.split()[2] == f"level=+0(+{distance}(%ip)):s32"


@pytest.mark.parametrize("command", ["g++ -O0 -g", "g++ -Og -gdwarf-4", "clang++-19 -O0 -g"])
def test_a_name_means_what_it_does_in_the_source(dwfind, build, command):
    probes = {
        "Bin::weigh": {"count": 10, "sizes[1]": 51, "total": 30, "limit": 40, "::count": 1},
        "Bin::room": {"limit": 40, "total": 30},
        "depot::fill": {"level": 20, "::level:s16": 2, "hidden": 21, "Base::total": 30},
        "later::{lambda#1}": {"held": 60, "count": 10},
        "main": {"level": 2, "depot::level": 20, "total": 3},
    }
    program = build(command, "values/scopes.cc")
    for point, values in probes.items():
        hits = recorded(dwfind, program, f"e={point} {' '.join(values)}")
        assert hits == {"e": [[*values.values()]]}
    for probe, reason in {
        "later::{lambda#1} level": "belongs to the function around",
        "Bin::weigh level": "write one in full: ::level, ::depot::level",
        "main pot::level": "no variable 'pot::level'",
    }.items():
        assert reason in dwfind(program, "-D", probe, status=1).err
    listed = dwfind(program, "-V", "main", "--externs", "--filter", "*level").out.split()
    assert sorted(word for word in listed if "level" in word) == ["::depot::level", "::level"]


def test_a_nested_function_does_not_take_a_global_for_its_hosts_local(dwfind, build, tmp_path):
    source = tmp_path / "nested.c"
    source.write_text("int n; int main(int n, char **v) { int in(void) { return n; } return in(); }")
    result = dwfind(build("gcc -O0 -g", source), "-D", "in n", status=1)
    assert "belongs to the function around" in result.err
