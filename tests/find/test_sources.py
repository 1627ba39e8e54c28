"""Finding sources, telling wrong ones, and listing odd ones as they are."""

import os
import random
import shutil

import pytest
from support.programs import TESTDATA
from support.running import run

SOURCE = b"int sink;\n\nint work(int n)\n{\n\tsink = n; /* note */\n\treturn n + 1;\n\n}\n"
OTHER = b"void other(void)\n{\n" + b"\tcall();\n" * 9 + b"}\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    return path


def compile_source(folder, text=SOURCE, compiler="gcc", name="lib/work.c", flags=()):
    """Builds folder/prog from folder/tree/lib/work.c."""
    write(folder / "tree" / name, text)
    options = ["-gdwarf-5", "-O1", "-w", "-shared", "-fPIC", *flags]
    run(compiler, *options, name, "-o", folder / "prog", cwd=folder / "tree")
    return folder / "prog"


@pytest.fixture
def moved(tmp_path):
    program = compile_source(tmp_path)
    (tmp_path / "tree").rename(tmp_path / "moved")
    return program


def listed_path(dwfind, program, *options):
    (record,) = dwfind("--json", "--strict", "-L", "work", *options, program).records
    assert record["end_line"] == 8
    return record["source"]


@pytest.mark.parametrize(
    "options",
    [
        "-s {0}/moved",
        "-s {0}/moved/lib/",
        "-s {0}/absent -s {0}/moved",
        "--source-map {0}/tree={0}/moved",
        "--source-map {0}/tr={0}/absent --source-map {0}/tree/={0}/moved/",
        "--source-map {0}/tree/lib/work.c={0}/moved/lib/work.c",
    ],
)
def test_a_moved_tree_is_found(dwfind, moved, tmp_path, options):
    found = listed_path(dwfind, moved, *options.format(tmp_path).split())
    assert found == f"{tmp_path}/moved/lib/work.c"


def test_sources_under_a_sysroot(dwfind, moved, tmp_path):
    source = write(tmp_path / f"root{tmp_path}/tree/lib/work.c", SOURCE)
    assert listed_path(dwfind, moved, "--sysroot", tmp_path / "root") == str(source)


def test_relative_recorded_paths(dwfind, tmp_path):
    program = compile_source(tmp_path, flags=[f"-fdebug-prefix-map={tmp_path}/tree=."])
    for options in (["-s", tmp_path / "tree"], ["--source-map", f".={tmp_path}/tree"]):
        assert listed_path(dwfind, program, *options) == f"{tmp_path}/tree/lib/work.c"


def test_without_source_the_numbers_are_still_given(dwfind, moved, tmp_path):
    result = dwfind("-L", "work", "-s", tmp_path / "wrong", moved)
    assert result.lines[0] == f"<work@{tmp_path}/tree/lib/work.c:0>"
    assert {"      0  ", "      2  ", "      3  "} <= set(result.lines)
    for words in (f"{tmp_path}/wrong/lib/work.c", f"{tmp_path}/tree/lib/work.c", "-s DIR"):
        assert words in result.err
    (record,) = dwfind("--json", "-L", "work", moved).records
    assert record["source"] is None and record["end_line"] == record["lines"][-1]["line"] == 6
    assert "-s DIR" in dwfind("-P", "work;sink*", moved, status=1).err


def test_a_namesake_loses_to_the_right_file(dwfind, tmp_path):
    program = compile_source(tmp_path)
    write(tmp_path / "other/work.c", OTHER)
    assert listed_path(dwfind, program, "-s", tmp_path / "other") == f"{tmp_path}/tree/lib/work.c"


@pytest.mark.parametrize("query", ["work", "work.c:5-6"])
def test_a_namesake_is_not_taken_in_silence(dwfind, moved, tmp_path, query):
    write(tmp_path / "other/work.c", OTHER)
    result = dwfind("-L", query, "-s", tmp_path / "other", moved)
    assert "does not match the debuginfo: line 3 does not declare work" in result.err


@pytest.mark.parametrize(
    "compiler, text, words",
    [
        ("gcc", SOURCE[:30], "too short"),
        ("gcc", b"", "too short"),
        ("gcc", b"\n" + SOURCE, "does not declare work"),
        ("clang", SOURCE.replace(b"note", b"NOTE"), "checksum"),
    ],
)
def test_an_edited_source_is_a_warning(dwfind, tmp_path, compiler, text, words):
    program = compile_source(tmp_path, compiler=compiler)
    write(tmp_path / "tree/lib/work.c", text)
    result = dwfind("-L", "work", program)
    assert words in result.err and any(line.startswith("      3  ") for line in result.lines)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path)])
def test_only_regular_files_are_read(dwfind, tmp_path, make):
    program = compile_source(tmp_path)
    shutil.rmtree(tmp_path / "tree/lib")
    (tmp_path / "tree/lib").mkdir()
    make(tmp_path / "tree/lib/work.c")
    assert "not a regular file" in dwfind("-L", "work", program, timeout=20).err


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "text",
    [
        SOURCE.replace(b"\n", b"\r\n"),
        SOURCE.replace(b"\n", b"\r"),
        SOURCE.replace(b"note", b"caf\xe9"),
        SOURCE.replace(b"note", "café 日本".encode()),
        SOURCE.rstrip(),
        b"\xef\xbb\xbf" + SOURCE,
    ],
    ids=["crlf", "cr", "latin-1", "utf-8", "no-final-newline", "bom"],
)
def test_odd_sources_list_as_they_are(dwfind, tmp_path, compiler, text):
    result = dwfind("--strict", "-L", "work", compile_source(tmp_path, text, compiler))
    printed = result.out.encode(errors="surrogateescape").split(b"\n")[1:-1]
    lines = text.split(b"\n") if b"\n" in text else text.split(b"\r")
    assert [line[9:] for line in printed] == lines[2:8]


def test_controls_in_sources_and_paths_stay_text(dwfind, tmp_path):
    text = SOURCE.replace(b"note", b"\x1b[2J \x00 \x9b \xc2\x9b \xe2\x80\xae")
    name = os.fsdecode(b"a b\n\x1b\xff\xc2\x9b.c")
    program = compile_source(tmp_path, text, "clang", name)
    lines = dwfind("-L", "work", program).lines
    assert lines[0] == f"<work@{tmp_path}/tree/a b\\x0a\\x1b\udcff\\xc2\\x9b.c:0>"
    assert lines[3].endswith(r"/* \x1b[2J \x00 \x9b \xc2\x9b \xe2\x80\xae */")
    result = dwfind("--json", "-L", "work", program)
    assert result.records[0]["file"].endswith("a b\n\x1b\ufffd\x9b.c")
    assert result.out[:-1].isprintable()


def test_scrambled_sources_still_list(dwfind, build, tmp_path):
    rng = random.Random(1)
    program = build("gcc -O0 -g -w -shared -fPIC", "listing/braces.c")
    text = (TESTDATA / "listing/braces.c").read_bytes()
    pieces = [*b'{ } ( ) ; \' " /* */ // \\ R"( #if #else #endif \0'.split(b" "), b"\r", b"\n"]
    for _ in range(40):
        scrambled = bytearray(text[: rng.randrange(len(text) // 2, len(text) * 2)])
        for _ in range(30):
            at = rng.randrange(len(scrambled))
            scrambled[at : at + 1] = rng.choice(pieces)
        source = write(tmp_path / "braces.c", scrambled)
        mapping = f"{TESTDATA}/listing/braces.c={source}"
        result = dwfind("--json", "-L", "*@braces.c", "--source-map", mapping, program, timeout=20)
        assert all(r["decl_line"] <= r["end_line"] and r["lines"] for r in result.records)
