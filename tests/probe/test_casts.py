"""Casts, &, * and container_of(), read from the running program."""

import pytest
from support.corpus import corpus
from support.replay import replay

SOURCE = "values/casts.cc"
COMMANDS = ["g++ -O2 -fno-ipa-cp -g", "clang++-19 -O0 -g", "g++ -O0 -gdwarf-4 -fdebug-types-section"]

VALUES = {
    "((struct parcel *)common)->weight": 900,
    "(( const parcel* const ) common)->weight": 900,
    "((parcel_ref)common)->label:string": "fragile",
    "container_of(node, struct parcel, chain[1])->weight": 900,
    "container_of(common,parcel,common)->common.family": 7,
    "((post::stamp *)opaque)->price": -25,
    "((post::stamp::ink *)opaque)->colour": -25,
    "*(unsigned short *)opaque": 65536 - 25,
    "(*common).family": 7,
    "(&common->family)[0]": 7,
    "*names:string": "first",
    "*(&names[1]):string": "second",
    "**names": ord("f"),
    "(unsigned char)negative": -300 % 256,
    "(long)negative": -300,
    "(enum level)urgency": 300,
    "((both *)half)->c": 3,
    "((left *)(both *)half)->a": 1,
    "((right *)&pair)->b": 2,
}


@pytest.fixture(scope="module")
def program(build):
    return build(COMMANDS[0], SOURCE)


def recorded(dwfind, program, probe):
    return replay(program, dwfind(program, "--json", "-D", "e=" + probe).records)["e"]


@pytest.mark.parametrize("command", COMMANDS)
def test_values(dwfind, build, command):
    (hit,) = recorded(dwfind, build(command, SOURCE), "sort " + " ".join(VALUES))
    assert dict(zip(VALUES, hit)) == VALUES


@pytest.mark.parametrize("command", COMMANDS[:2])
def test_a_register_is_cast_as_it_is_at_the_entry(dwfind, build, command):
    assert recorded(dwfind, build(command, SOURCE), "sort ((parcel *)%di)->weight") == [[900]]


def test_a_result_has_its_functions_type(dwfind, program):
    line = dwfind(program, "-D", "pick%return $retval->weight ((head *)$retval)->family").out
    assert line.split()[2:] == ["weight=+8($retval):s64", "family=+0($retval):s32"]


@pytest.mark.parametrize(
    "argument, reason",
    [
        ("((struct crate *)common)->weight", "no unit describes a type 'struct crate *'"),
        ("(enum parcel)negative", "no unit describes"),
        ("(parcel)common", "an integer or a pointer type"),
        ("(long)*common", "'*common' has type struct head, neither an integer nor a pointer"),
        ("*opaque", "its type is void"),
        ("*negative", "neither an array nor a pointer"),
        ("&negative", "not in memory here"),
        ("&((parcel *)common)->weight", "--format=bpftrace"),
        ("container_of(node, parcel, chains)", "no member 'chains'"),
        ("container_of(node, parcel, common)", "does not point to that member"),
        ("container_of(node, parcel, chain[0].next->next)", "behind a pointer"),
    ],
)
def test_refusals(dwfind, program, argument, reason):
    assert reason in dwfind(program, "-D", f"sort {argument}", status=1).err
    explanation = dwfind(program, "--why", f"sort {argument}", status=1).out
    assert reason.replace("--format=bpftrace", "computed") in " ".join(explanation.split())


@pytest.mark.parametrize(
    "argument",
    ["(parcel *)", "(parcel *", "&", "(*)node", "container_of(node, parcel)", "(" * 500 + "node", "$comm->x"],
)
def test_bad_grammar(dwfind, program, argument):
    assert "^" in dwfind(program, "-D", f"sort {argument}", status=2).err


def test_an_ampersand_that_stands_alone_belongs_to_the_point(dwfind, build, tmp_path):
    source = tmp_path / "take.cc"
    source.write_text(
        "struct Bin { int level; int take() & { return level; } int take() && { return 0; } };\n"
        "int main() { Bin bin{4}; return bin.take() + Bin{5}.take(); }\n"
    )
    program = build("g++ -g", source)
    assert recorded(dwfind, program, "take() & this->level") == [[4]]
    records = dwfind(program, "--json", "-D", "take() &this->level").records
    assert [record["arguments"][0]["expression"] for record in records] == ["&this->level"] * 2


def test_the_sites_own_unit_comes_first(dwfind, build, tmp_path):
    sources = {
        "a.c": "struct s { int x, y; } a = {1, 2}; int f(void *p) { return !p; } int g(void *);\n"
        "int main(void) { return f(&a) + g(&a); }\n",
        "b.c": "struct s { int y, x, z; } b; int h(void *); int g(void *p) { return h(p); }\n",
        "c.c": "int h(void *p) { return !p; }\n",
    }
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    program = build("gcc -g", *(tmp_path / name for name in sources))
    assert recorded(dwfind, program, "f ((struct s *)p)->y") == [[2]]
    assert recorded(dwfind, program, "g ((struct s *)p)->y") == [[1]]
    assert "different types" in dwfind(program, "-D", "h ((struct s *)p)->y", status=1).err


@pytest.mark.corpus
def test_a_kernel_type_of_another_unit(dwfind):
    """A struct tcp_sock starts with its struct sock, so the two ways must meet."""
    vmlinux = corpus("vmlinux")
    probe = "vfs_read a=((struct tcp_sock *)file)->inet_conn.icsk_inet.sk.sk_mark b=((struct sock *)file)->sk_mark"
    first, second = dwfind(vmlinux, "--json", "-D", probe).records[0]["arguments"]
    assert first["fetch"] == second["fetch"] != "+0(%di)"
