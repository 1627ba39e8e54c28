"""Names, refusals and limits of -D."""

import re
import shutil

import pytest
from support.known_values import ALL_SET, SOURCES
from support.programs import line_of


@pytest.fixture(scope="module")
def program(build):
    return build("gcc -O2 -gdwarf-5", *SOURCES)


@pytest.fixture(scope="module")
def limits(build):
    return build("gcc -O0 -g", "values/limits.c")


@pytest.mark.parametrize(
    "probe, head",
    [
        ("scalars", "p:probe_prog/scalars"),
        ("  scalars  tiny ", "p:probe_prog/scalars"),
        ("scalars@values.c:2", "p:probe_prog/scalars_L2"),
        ("scalars%return", "r:probe_prog/scalars__return"),
        ("mine=scalars%return", "r:probe_prog/mine"),
        ("ours:mine=scalars", "p:ours/mine"),
        (f"values.c:{ALL_SET}", "p:probe_prog/locals"),
        ("scal*", "p:probe_prog/scalars"),
    ],
)
def test_event_names(dwfind, program, probe, head):
    assert dwfind(program, "-D", probe).out.split()[0] == head


@pytest.mark.parametrize("event, stem", [("", "members"), ("mine=", "mine")])
def test_each_line_gets_the_event_of_its_number(dwfind, build, event, stem):
    program = build("gcc -O0 -g", *SOURCES)
    records = dwfind(program, "--json", "-D", f"{event}members:*").records
    first = line_of(SOURCES[0], " members(struct")
    assert len({record["line"] for record in records}) > 1
    assert all(record["event"] == f"{stem}_L{record['line'] - first}" for record in records)


def test_glob_gives_each_function_an_event(dwfind, program):
    result = dwfind(program, "--json", "-D", "m[ae][nm]* a")
    found = {record["event"]: [a["name"] for a in record["arguments"]] for record in result.records}
    assert found == {"many": ["a"], "members": []}
    assert "leaving 'a' out of members" in result.err


@pytest.mark.parametrize(
    "arguments, text",
    [
        ("$params", "node=%di:x64 text=%si:x64 numbers=%dx:x64 list=%cx:x64"),
        ("text:string", "text_string=+0(%si):string"),
        ("node->name:string", "name=+0(+16(%di)):string"),
        ("who=text:ustring", "who=+0(%si):ustring"),
        ("numbers[1] numbers[2]", "numbers=+4(%dx):s32 numbers_1=+8(%dx):s32"),
        ("node->id id=text", "id_1=+0(%di):s32 id=%si:x64"),
        ("node->id:b4@2/32", "id=+0(%di):b4@2/32"),
        ("%di +8(%si):u16 $stack2 $comm", "%di +8(%si):u16 $stack2 $comm"),
        (r'n=\-7:s8 t=\"x":string', r'n=\-7:s8 t=\"x":string'),
        ("%si:string", "+0(%si):string"),
    ],
)
def test_argument_text(dwfind, program, arguments, text):
    assert dwfind(program, "-D", f"members {arguments}").out.split()[2:] == text.split()


@pytest.mark.parametrize(
    "probe",
    [
        "",
        "1a=members",
        "a.b=members",
        "a:b:c=members",
        "e" * 64 + "=members",
        "members " + "n" * 33 + "=text",
        "members =text",
        "members a=",
        "members a=text a=node",
        "members common_pid=text",
        "members arg2=text %di",
        "members node->",
        "members node[",
        "members node[x]",
        "members node+1",
        "members text:char8",
        "members text:u7",
        "members text:x8[65]",
        "members text:b9@0/8",
        "members all=$params",
        "members $bogus",
        "members +8(%di",
        "members %di#",
        "members text@user",
        "members " + "+0(" * 15 + "%di" + ")" * 15,
        "members" + " %di" * 129,
    ],
)
def test_bad_usage(dwfind, program, probe):
    assert dwfind(program, "-D", probe, status=2).out == ""


@pytest.mark.parametrize(
    "probe, reason",
    [
        ("members nod", "no variable 'nod'.*node, text"),
        ("members node->idd", "no member 'idd'.*id, next"),
        ("members node.id", "use '->'"),
        ("members node->flags->kind", "use '.'"),
        ("members node->id.x", "no members"),
        ("members node->id[0]", "neither an array nor a pointer"),
        ("members node->grid[2][0]", "out of bounds"),
        ("members node[0]", "name a member"),
        ("members node->grid", "give an index"),
        ("members node:string", "not a pointer to characters"),
        ("scalars per_thread", "thread-local"),
        ("members%return node", "gone when the function returns"),
        ("members%return counter", "return probe no longer has"),
        ("members $retval", "%return"),
        ("members $arg1", "uprobe has no"),
        ("members @counter", "without the '@'"),
        ("members %rdi", "like %di"),
        ("members %xmm0", "no register"),
        ("members $comm:u8", "only type is string"),
        ("locals box", "not filled.*can be had at values.c"),
    ],
)
def test_refusal(dwfind, program, probe, reason):
    result = dwfind(program, "-D", probe, status=1)
    assert result.out == "" and re.search(reason, result.err)


@pytest.mark.parametrize(
    "argument, caveat", [("node->flags.delta", "as unsigned"), ("node->id:s64", "cast is wider")]
)
def test_value_that_may_be_shown_wrongly_is_warned_of(dwfind, program, argument, caveat):
    assert caveat in dwfind(program, "--strict", "-D", f"members {argument}", status=1).err


def test_params_leaves_out_what_cannot_be_fetched(dwfind, build):
    result = dwfind(build.case("value_layout") / "prog", "-D", "by_value $params")
    assert result.out.split()[2:] == ["after=%dx:s32"]
    assert re.search("leaving 'ratio' out.*xmm0", result.err)


def test_filler_is_never_silent(dwfind, build):
    result = dwfind(build.case("cxx_names") / "prog", "--json", "-D", "fill units")
    arguments = {record["symbol"]: record["arguments"][0] for record in result.records}
    assert arguments.pop("_ZN5depot3Bin4fillEi")["missing"] is None
    assert [(a["fetch"], a["type"]) for a in arguments.values() if a["missing"]] == [
        ("\\0", "s32")
    ] * 2
    assert "no value at 2 of the 3 sites" in result.err and "filler" in result.err


def test_long_and_reserved_names_are_made_valid(dwfind, limits):
    (record,) = dwfind(limits, "--json", "-D", "named $params").records
    names = [argument["name"] for argument in record["arguments"]]
    assert len(set(names)) == 4 and max(map(len, names)) == 32 and "common_pid" not in names
    (record,) = dwfind(limits, "--json", "-D", "a_function_*%return").records
    assert len(record["event"]) == 63 and record["event"].endswith("__return")


def test_vars_stops_at_the_kernels_count(dwfind, build):
    program = build("clang-19 -O0 -g", "values/limits.c")
    result = dwfind(program, "-D", "crowded $vars")
    assert len(result.out.split()[2:]) == 128
    assert result.err.count("leaving") == 150 - 128


@pytest.mark.parametrize(
    "path, limit", [("->n" * 20, "dereferences"), ("->f" * 7, "63 characters")]
)
def test_fetch_past_a_limit(dwfind, limits, path, limit):
    assert limit in dwfind(limits, "-D", f"named link{path}", status=1).err


@pytest.mark.parametrize("name", ["a b", "a#b", "a\np:evil", "a\tb"])
def test_path_that_tracefs_would_cut_is_refused(dwfind, program, tmp_path, name):
    copy = shutil.copy(program, tmp_path / name)
    result = dwfind(copy, "-D", "members", status=1)
    assert result.out == "" and "hard link" in result.err


def test_names_from_the_input_add_nothing(dwfind, program, tmp_path):
    hostile = tmp_path / "1-x.so"
    contents = program.read_bytes().replace(b"negative\0", b'a=1 "\n%s\0')
    hostile.write_bytes(contents.replace(b"scalars\0", b'sc "}\n/\0'))
    assert re.fullmatch(
        r"p:probe_1/sc \S+ tiny=\S+ small=\S+ a_1_s=%dx:s32 big=\S+\n",
        dwfind(hostile, "-D", "sc* $params").out,
    )
    script = dwfind(hostile, "--format=bpftrace", "-D", "sc* $params").lines
    assert re.fullmatch(r'uprobe:"[^"]+":0x\w+', script[0]) and script[2] == (
        '\tprintf("sc: tiny=%d small=0x%lx a_1_s=%d big=%ld\\n",'
    )


def test_site_options_apply(dwfind, build):
    program = build.case("inline_and_outline") / "prog"
    assert len(dwfind(program, "--no-inlines", "-D", "meter amount").lines) == 1
    assert "4 sites" in dwfind(program, "--max-probes=3", "-D", "meter", status=1).err


def test_variable_needs_debuginfo(dwfind, build):
    bare = build("gcc -O2", *SOURCES)
    assert dwfind(bare, "-D", "members %di").out.split()[2:] == ["%di"]
    for action, query in ("-D", "members node"), ("-D", "members $params"), ("-V", "members"):
        assert dwfind(bare, action, query, status=1).out == ""


def test_bpftrace_warns_of_a_uprobe_inside_a_function(dwfind, program):
    assert dwfind(program, "--format=bpftrace", "-D", "members text").err == ""
    assert "0.17" in dwfind(program, "--format=bpftrace", "-D", "inlined").err


@pytest.mark.parametrize("quote", "'\"")
def test_names_may_be_quoted_as_for_perf(dwfind, build, quote):
    program = build("gcc -O2 -g", "kernel/awkward.c")
    for quoted in ("e='fill' unused", "'fill'@'awkward.c'%return", "'awkward.c':26", "'ma*'+0"):
        plain = dwfind(program, "-D", quoted.replace("'", "")).out
        assert dwfind(program, "-D", quoted.replace("'", quote)).out == plain
    assert "a:b c" in dwfind(program, "-D", f"{quote}a:b c{quote}", status=1).err
