"""Names and source lines that try to be more than text, in every action and format."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support.running import run

BLANK = "X" * 12
LIBC = Path("/usr/lib/x86_64-linux-gnu/libc.so.6")
# Wherever one of these gets out of its place, "evil" stands alone.
HOSTILE = [
    b"\np:evil x:1\n",
    b" evil=%di ",
    b'");evil();//',
    b'\\"];evil;\\',
    b";evil;",
    b"\x1b[2J\r\x07\x08\x7f",
    b"\xff\xc0\x80\xed\xa0\x80\x9b\xe2",
    "\u202e\u2028\x85\x9b".encode(),
    b"%n%s#'`{}\t",
]
UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202e\udc80-\udc9f]")
DEFINITION = re.compile(
    r"[pr]:\w+/\w+ ([\w/.-]+:0x\w+|\w+:[\w.]+\+\d+)(\(0x\w+\))?( \w+=[-+@%$\\\w()]+(:\w+)?)*"
)
BPFTRACE = re.compile(
    r"""(\w+:"[^"\\\s]+"(:"[^"\\\s]+"|:0x\w+|\+\d+)?\n\{\n"""
    r"""(\tprintf\("[\w :=%?]*(\\n)?"(,\n\t\t([-+*\w ()]|reg\("\w+"\))+)*\);\n)+\}\n)*"""
)


@pytest.fixture(scope="module", params=HOSTILE, ids=range(len(HOSTILE)))
def hostile(request, inputs, tmp_path_factory):
    """A copy of the inputs with every name changed, also of the files."""
    folder = tmp_path_factory.mktemp("hostile")
    payload = request.param.replace(b"/", b"|").ljust(len(BLANK), b"_")
    assert len(payload) == len(BLANK)
    for file in inputs.iterdir():
        # In a source, a newline would only make it another source.
        new = payload.replace(b"\n", b"\f") if file.suffix == ".c" else payload
        name = file.name.replace(BLANK, os.fsdecode(payload))
        (folder / name).write_bytes(file.read_bytes().replace(BLANK.encode(), new))
    return folder


def answer(dwfind, inputs, folder, *arguments):
    if "--stack" in arguments and folder != inputs:
        # A core and a recording name their program by its whole path.
        mirror = folder / "root" / inputs.relative_to("/")
        if not mirror.exists():
            mirror.mkdir(parents=True)
            libc = folder / "root" / LIBC.relative_to("/")
            libc.parent.mkdir(parents=True)
            shutil.copy(LIBC, libc)
            for program in folder.iterdir():
                if len(os.fsencode(program.name)) == len(BLANK):
                    shutil.copy(program, mirror)
        arguments = (*arguments, "--sysroot", folder / "root")
    stdin = (folder / "addresses").read_text()
    result = dwfind(*arguments, cwd=folder, stdin=stdin, status=None)
    assert result.status in (0, 1), result.err
    return result


def test_no_action_passes_on_a_control_or_starts_a_line(dwfind, inputs, actions, hostile):
    for name, arguments in actions.items():
        result = answer(dwfind, inputs, hostile, "-v", *arguments)
        assert result.status == 0 or "kprobes" in name or name == "bpftrace-markers", result.err
        assert not UNSAFE.search(result.out + result.err), name
        # A log is lines already, so its newlines are its own.
        assert name == "oops" or not re.search("^p:evil", result.out + result.err, re.M), name


def test_json_is_valid(dwfind, inputs, actions, hostile):
    for name, arguments in actions.items():
        if name not in ("dot", "folded"):
            result = answer(dwfind, inputs, hostile, "--json", *arguments)
            assert not UNSAFE.search(result.out), name
            records = [json.loads(line.encode()) for line in result.out.split("\n")[:-1]]
            assert records or result.status == 1 or name == "check", name


def test_definitions_gain_no_line_and_no_argument(dwfind, inputs, actions, hostile):
    def shape(folder, name):
        lines = answer(dwfind, inputs, folder, *actions[name]).out.split("\n")[:-1]
        assert all(DEFINITION.fullmatch(line) for line in lines), lines
        return [len(line.split()) for line in lines]

    assert shape(hostile, "uprobes")[:2] == shape(inputs, "uprobes")[:2] != []
    assert len(shape(hostile, "uprobes")) == len(shape(inputs, "uprobes"))
    assert shape(inputs, "kprobes") and not shape(hostile, "kprobes")


def test_a_module_with_a_plain_name_gains_none_either(dwfind, actions, hostile, tmp_path):
    module = (hostile / "mod.ko").read_bytes()
    (tmp_path / "mod.ko").write_bytes(re.sub(rb"(?s)(?<=name=mod_).{12}", b"a" * 12, module))
    lines = dwfind(*actions["kprobes"], cwd=tmp_path, status=1).out.split("\n")[:-1]
    assert [line.split()[1] for line in lines] == [f"mod_{'a' * 12}:main+0"]


def test_bpftrace_gains_no_code(dwfind, inputs, actions, hostile):
    for name in ("bpftrace", "bpftrace-kprobes", "bpftrace-markers"):
        result = answer(dwfind, inputs, hostile, *actions[name])
        assert BPFTRACE.fullmatch(result.out.replace("}\n\n", "}\n")), result.out
        assert result.out or re.search("(bpftrace|tracefs) can", result.err)


def test_a_graph_gains_no_node(dwfind, inputs, actions, hostile):
    def nodes_and_edges(folder):
        graph = answer(dwfind, inputs, folder, *actions["dot"]).out
        drawn = run("dot", "-Tjson", stdin=graph.encode(errors="surrogateescape"))
        assert drawn.err == ""
        drawn = json.loads(drawn.out, strict=False)
        return [node["name"] for node in drawn["objects"]], len(drawn["edges"])

    assert nodes_and_edges(hostile) == nodes_and_edges(inputs)


def test_folded_stacks_gain_no_frame(dwfind, inputs, actions, hostile):
    def depths(folder):
        lines = answer(dwfind, inputs, folder, *actions["folded"]).out.split("\n")[:-1]
        assert all("outer_" in line and line.endswith(" 1") for line in lines)
        return sorted(line.count(";") for line in lines)

    assert depths(hostile) == depths(inputs)


@pytest.mark.parametrize("name", ["a b", "a\tb", "a\nb", "a#b", "a\udca0b"])
def test_a_path_works_unless_tracefs_cannot_take_it(dwfind, inputs, tmp_path, name):
    folder = shutil.copytree(inputs, tmp_path / name)
    assert "return outer_" in dwfind(folder / "prog", "-s", folder, "-L", "main").out
    (site,) = dwfind(folder / "prog", "-P", "main", "--json").records
    assert site["symbol"] == "main"
    for action in (["-D", "main"], ["-n", "-a", "main"], ["-D", "main", "--format=bpftrace"]):
        refused = dwfind(folder / "prog", *action, status=1)
        assert "path" in refused.err and not refused.out


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)])
def test_no_action_waits_for_a_source_that_is_no_file(dwfind, inputs, actions, tmp_path, make):
    folder = shutil.copytree(inputs, tmp_path / "copy")
    (folder / f"{BLANK}.c").unlink()
    make(folder / f"{BLANK}.c")
    for name, arguments in actions.items():
        assert answer(dwfind, inputs, folder, *arguments).status == (name == "pattern"), name
