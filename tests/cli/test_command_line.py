"""Options, exit statuses, and the streams that answers and messages go to."""

import os
import pty
import re
import subprocess

import pytest
from support.running import DWFIND, run


@pytest.fixture
def program(build):
    return build("gcc -O2 -g", "listing/gauge.c", "listing/scale.c")


@pytest.fixture
def sourceless(build):
    return build("gcc -O2 -g -fdebug-prefix-map=/=/absent/", "listing/gauge.c", "listing/scale.c")


def test_help_and_version(dwfind):
    assert re.fullmatch(r"dwfind \d+\.\d+\.\d+\n", dwfind("--version").out)
    text = dwfind("--help").out
    assert text == dwfind("-h").out
    assert all(words in text for words in ("--line=LINES", "--symfs", "Examples:", "Exit status"))


def test_the_help_starts_with_examples_and_gives_an_option_one_line(dwfind):
    lines = dwfind("--help").lines
    assert "Examples:" in lines[:6]
    assert [line for line in lines if line.startswith(" " * 20)] == []


@pytest.mark.parametrize(
    "arguments, words",
    [
        ("", "no action"),
        ("--nonsense", "--nonsense"),
        ("-L", "requires an argument"),
        ("-L f -P f", "different actions"),
        ("-L f a b", "one target"),
        ("-L f -x a b", "one target"),
        ("-L f -k a -x b", "one target"),
        ("-L f -x a -x b", "twice"),
        ("-L f --cache", "--cache"),
        ("-L f --bootconfig", "--bootconfig"),
        ("-L f --format=bpftrace", "takes no --format"),
        ("-D f --format=xml", "tracefs, bpftrace"),
        ("-L f --filter=x", "takes no --filter"),
        ("-F a --filter=b", "one filter"),
        ("-L f --color=blue", "auto, always or never"),
        ("-L f -j 0", "-j takes a number"),
        ("-L f -j 2x", "-j takes a number"),
        ("-L f -p -1", "-p takes a number"),
        ("-L f --max-probes 99999999999999999999", "--max-probes takes a number"),
        ("-L f --source-map old", "OLD=NEW"),
        ("-L f --sysroot /dev/null", "folder"),
        ("-L f --target-ns 1", "-x"),
    ],
)
def test_bad_usage(dwfind, arguments, words):
    result = dwfind(*arguments.split(), status=2)
    assert words in result.err and not result.out


@pytest.mark.parametrize(
    "action, query", [("-L", "main:3-x"), ("-P", "main+12x"), ("-F", "mai | (|")]
)
def test_bad_grammar_is_pointed_at(dwfind, program, action, query):
    echo, caret = dwfind(action, query, program, status=2).err.split("\n")[1:3]
    assert echo.strip() == query and caret == " " * (len(echo) - 1) + "^"


@pytest.mark.parametrize("action", ["-L", "-P", "-F"])
def test_each_unreadable_input_has_its_message(dwfind, program, tmp_path, action):
    (tmp_path / "text").write_text("int main;\n" * 20)
    (tmp_path / "cut").write_bytes(program.read_bytes()[:5000])
    for name, words in [("absent", "no such file"), ("text", "not an elf"), ("cut", "truncated")]:
        result = dwfind(action, "main", tmp_path / name, status=2)
        assert words in result.err.lower() and name in result.err and not result.out


def test_stripped_programs(dwfind, program, tmp_path):
    run("strip", "--strip-debug", program, "-o", tmp_path / "symbols")
    run("strip", program, "-o", tmp_path / "bare")
    assert "-P 'measure'" in dwfind("-L", "measure", tmp_path / "symbols", status=1).err
    assert "warning" in dwfind("-P", "measure", tmp_path / "symbols").err
    assert dwfind("-F", "meas*", tmp_path / "symbols").lines == ["measure"]
    for action in ("-L", "-P"):
        assert "debug" in dwfind(action, "measure", tmp_path / "bare", status=1).err


@pytest.mark.parametrize("action", ["-L", "-P"])
def test_each_function_without_code_has_its_message(dwfind, build, action):
    program = build(
        "gcc -O2 -g -shared -fPIC -ffunction-sections -Wl,--gc-sections", "listing/absent.c"
    )
    for name, words in [
        ("elsewhere", "declared|prototype"),
        ("nothing", "inlined|optimised away"),
        ("unused", "linker"),
        ("presnt", "present"),
    ]:
        assert re.search(words, dwfind(action, name, program, status=1).err), name


def test_the_word_after_funcs(dwfind, program):
    names = ["main", "measure"]
    assert dwfind("-F", "m*", program).lines == names
    assert dwfind(program, "-F", "m*").lines == names
    assert dwfind("-x", program, "--funcs=m*").lines == names
    assert dwfind("-F", program, "--filter", "m*").lines == names
    everything = dwfind("-F", program.name, cwd=program.parent).lines
    assert everything == sorted(set(everything)) and {"helper", "record"} < set(everything)
    assert dwfind("-F", "-x", program).lines == everything
    assert not dwfind("-F", program.name, "-x", program, cwd=program.parent, status=1).out
    assert dwfind("-F", "record|scale", "--no-inlines", program).lines == ["scale"]


def test_a_failed_query_does_not_stop_the_next(dwfind, program):
    assert " measure+0 " in dwfind("-P", "absent", "-P", "measure", program, status=1).out


def test_site_options(dwfind, program):
    assert len(dwfind("--json", "-P", "record", "--max-probes=3", program).records) == 3
    refused = dwfind("-P", "record", "--max-probes=2", program, status=1)
    assert "3" in refused.err and not refused.out
    assert not dwfind("-P", "record", "--no-inlines", program, status=1).out


def test_warnings(dwfind, sourceless):
    assert dwfind("-L", "main", sourceless).err.startswith("dwfind: warning: ")
    assert dwfind("-L", "main", "-q", sourceless).err == ""
    strict = dwfind("-L", "main", "-q", "--strict", sourceless, status=1)
    assert strict.out and not strict.err
    assert dwfind("-L", "absent", "-q", sourceless, status=1).err.startswith("dwfind: error: ")


def test_messages_escape_what_they_quote(dwfind, program):
    assert r"\x1b[2J" in dwfind("-L", "main", "-j", "\033[2J", status=2).err
    assert "\033" not in dwfind("-L", "a\033c", program, status=1).err


def on_terminal(*arguments, **environment):
    reader, writer = pty.openpty()
    subprocess.run(
        [DWFIND, *arguments], stdout=writer, env={"TERM": "xterm", **environment}, check=True
    )
    text = os.read(reader, 4096).decode()
    os.close(reader)
    os.close(writer)
    return text


def test_colour(dwfind, program):
    query = ["-L", "main", program]
    assert "\033[" in on_terminal(*query)
    assert "\033" not in on_terminal(*query, NO_COLOR="1") + on_terminal(*query, TERM="dumb")
    assert "\033" not in on_terminal(*query, "--color=never") + on_terminal(*query, "--json")
    coloured = dwfind(*query, "--color=always").out
    assert coloured != re.sub("\033\\[[0-9;]*m", "", coloured) == dwfind(*query).out


def write_to(stdout, *arguments):
    done = subprocess.run([DWFIND, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("repeats", [1, 2000])
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(program, repeats):
    query = ["-Lmain"] * repeats + [program]
    reader, writer = os.pipe()
    os.close(reader)
    assert write_to(writer, *query) == (0, "")
    os.close(writer)
    with open("/dev/full", "w") as full:
        status, message = write_to(full, *query)
    assert status == 2 and "No space left" in message
