"""--symbolize, on what programs print as they die. The right lines come from the source."""

import re
import shutil

import pytest
from support.programs import TESTDATA, line_of
from support.running import run

SOURCE = "reports/crash.c"
MARKS = {"poke": "the fault", "fill": "calls poke", "main": "calls fill", "on_fault": "takes the trace"}
PLACES = {name: (name, line_of(SOURCE, text)) for name, text in MARKS.items()}
FAULT = [PLACES[name] for name in ("poke", "fill", "main")]


def own_frames(result):
    frames = (frame for record in result.records for each in record["addresses"] for frame in each["frames"])
    return [(frame["function"], frame["line"]) for frame in frames if (frame["file"] or "").endswith(SOURCE)]


@pytest.fixture
def symbolize(dwfind):
    return lambda text, *more, **options: dwfind("--json", "--symbolize", "-", *more, stdin=text, **options)


@pytest.fixture(scope="module")
def sanitized(build):
    return build("clang -O1 -g -fsanitize=address -Wl,--build-id", SOURCE)


def report_of(program, options=""):
    settings = {"ASAN_OPTIONS": f"symbolize=0:{options}"}
    return run("sh", "-c", '"$0" heap 2>&1', program, env=settings, status=1).out


def backtrace_of(program, *runner, **options):
    return run(*runner, program, "backtrace", status=11, **options).out


def test_a_sanitizer_report(dwfind, symbolize, sanitized):
    report = report_of(sanitized)
    result = symbolize(report)
    assert own_frames(result)[:3] == FAULT and result.err == ""
    assert own_frames(result)[-2:] == FAULT[:2], "the summary"
    assert [record["text"] for record in result.records] == report.splitlines()

    lead, frame = re.search(r"^( +#0 \w+ +)(.*)", report, re.M).groups()
    poke, fill = (f"{name} {TESTDATA / SOURCE}:{line}" for name, line in FAULT[:2])
    assert f"\n{lead}{poke} [inline]\n{lead}{frame} {fill}\n" in dwfind("--symbolize", stdin=report).out


def test_a_report_in_colour_and_through_syslog(symbolize, sanitized):
    report = report_of(sanitized, "color=always")
    assert "\x1b[" in report
    for text in (report, "host prog[7]: " + report.replace("\n", "#012").replace("\x1b", "#033")):
        assert own_frames(symbolize(text))[:3] == FAULT


def test_files_are_found_by_build_id(symbolize, sanitized, build, tmp_path):
    program = shutil.copy(sanitized, tmp_path / "a (b) c")
    report = report_of(program)
    assert own_frames(symbolize(report))[:3] == FAULT
    shutil.copy(build("gcc -O2 -g", SOURCE), program)
    result = symbolize(report)
    assert own_frames(result) == [] and result.err.count("another build") == 1
    assert own_frames(symbolize(report, sanitized))[:3] == FAULT

    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", sanitized).out)[1]
    (tmp_path / ".build-id" / build_id[:2]).mkdir(parents=True)
    run("objcopy", "--only-keep-debug", sanitized, tmp_path / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug")
    assert own_frames(symbolize(report, "--debug-dir", tmp_path))[:3] == FAULT


@pytest.mark.parametrize("flags", ["", "-rdynamic", "-no-pie", "-no-pie -rdynamic"])
def test_a_backtrace_through_a_signal(symbolize, build, flags):
    trace = backtrace_of(build(f"gcc -O2 -g {flags}", SOURCE))
    # backtrace_symbols() has a space, where in older releases backtrace_symbols_fd() has none.
    spaced = re.sub(r"(\) ?)?\[0x", lambda found: ") [0x" if found[1] else "() [0x", trace)
    for text in (trace, spaced):
        result = symbolize(text)
        assert own_frames(result) == [PLACES["on_fault"], *FAULT]
        assert result.err == "" and "no-call-before" not in result.out


def test_a_backtrace_of_aarch64_under_a_sysroot(symbolize, build):
    program = build("aarch64-linux-gnu-gcc -O2 -g", SOURCE)
    trace = backtrace_of(program, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
    result = symbolize(trace, "--sysroot", "/usr/aarch64-linux-gnu", "-x", program)
    assert own_frames(result) == [PLACES["on_fault"], *FAULT]


def test_a_program_counter_with_no_signal_frame_before_it_is_marked(dwfind, build):
    fault = backtrace_of(build("gcc -O2 -g", SOURCE)).splitlines()[2]
    assert f":{FAULT[0][1]} [inline]" in (out := dwfind("--symbolize", stdin=fault).out)
    assert "[no call returns here" in out


def test_a_relative_path_with_blanks_after_a_time(symbolize, build, tmp_path):
    shutil.copy(build("gcc -O2 -g", SOURCE), tmp_path / "my prog")
    trace = re.sub(r"(?m)^(?=.)", "12:00:01 ", backtrace_of("./my prog", cwd=tmp_path))
    assert own_frames(symbolize(trace, cwd=tmp_path))[1:] == FAULT
    assert own_frames(symbolize(trace, tmp_path / "my prog"))[1:] == FAULT
    assert symbolize(trace).err.count("warning") == 1


def test_a_backtrace_of_another_build_is_not_believed(symbolize, build):
    for flags in ("", "-rdynamic"):
        trace = backtrace_of(build(f"gcc -O2 -g {flags}", SOURCE))
        result = symbolize(trace, build(f"gcc -O2 -g {flags} '-DPADDING=tally[0] = tally[3] * 77'", SOURCE))
        assert "probably from another build" in result.err


def test_frames_after_one_that_does_not_fit_are_in_doubt(symbolize, build):
    program = build("gcc -O2 -g", SOURCE)
    sound, misfit = fault_line(program, False), fault_line(program, False, 0x3000)
    result = symbolize(f"{sound}\n{misfit}\n{sound}\n", program)
    assert [record["addresses"][0]["notes"] for record in result.records] == [[], [], ["other-build"]]


def test_a_report_of_thread_sanitizer_names_no_folder(symbolize, build):
    program = build("gcc -O2 -g", SOURCE)
    offset = re.search(r"\[(\w+),", fault_line(program, True))[1]
    assert own_frames(symbolize(f"    #0 <null> <null> (prog+0x{offset})", program)) == FAULT[:2]


@pytest.mark.parametrize("name", ["<null>", "??"])
def test_thread_sanitizers_global_gets_its_name(dwfind, build, name):
    program = build("gcc -O2 -g", SOURCE)
    start, size, variable = re.search(r"(\w+) (\w+) [bBdD] (\w+)$", run("nm", "-S", program).out, re.M).groups()
    line = f"  Location is global '{name}' at 0x000000000000 (prog+{int(start, 16) + int(size, 16) - 1:#x})"
    assert dwfind("--symbolize", "-", program, stdin=line).lines == [f"{line} {variable}"]


@pytest.mark.parametrize(
    "line",
    [
        "  Location is global 'cells' of size 16 at 0x555555558060 (/bin/prog+0x4068)",
        "cells[0x10] and f(x+0x1) and rows[0x100000] = 1",
        "    #0 fill /src/crash.c:31:2 (prog+0x1234) (BuildId: 0123)",
        "    #1 0x7f0000001000  (<unknown module>)",
        " vfs_read+0x10/0x20 (/+0x) [0x",
    ],
)
def test_other_text_is_no_frame(dwfind, line):
    result = dwfind("--symbolize", stdin=line, status=1)
    assert result.lines == [line] and "no unsymbolized frame" in result.err


def fault_line(program, with_offset, size=0x1000):
    listing = run("objdump", "-d", "--disassemble=fill", program).out
    offset = int(re.search(r"(\w+):.*movl +\$0x7,", listing)[1], 16)
    mapping = f"{offset:x}," * with_offset + f"55d0c0de1000+{size:x}"
    return f"prog[7]: segfault at 10 ip {0x55D0C0DE0000 + offset:016x} sp 00007ffc00000000 error 6 in prog[{mapping}]"


@pytest.mark.parametrize("with_offset", [False, True])
def test_a_segfault_line_must_fit_the_file(symbolize, build, with_offset):
    program = build("gcc -O2 -g", SOURCE)
    assert own_frames(symbolize(fault_line(program, with_offset), cwd=program.parent)) == FAULT[:2]
    assert "another build" in symbolize(fault_line(program, with_offset, 0x3000), program, status=1).err
    assert "with -x" in symbolize(fault_line(program, with_offset), status=1).err


def test_a_wild_jump_casts_no_doubt_on_the_file(symbolize, build):
    program = build("gcc -O2 -g", SOURCE)
    wild = "prog[7]: segfault at 0 ip 0000000000000000 sp 00007ffc00000000 error 14 in prog[55d0c0de0000+3000]"
    result = symbolize(f"{wild}\n{fault_line(program, False)}\n", program)
    assert "jumped to 0x0" in result.err and result.records[1]["addresses"][0]["notes"] == []
