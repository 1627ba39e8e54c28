"""Code that is made at run time, and named in perf-PID.map."""

import re
import subprocess
from pathlib import Path

import pytest
from support.perf_writer import KERNEL_MODE, KSYMBOL, MMAP, PID, Pipe
from support.processes import started
from support.programs import TESTDATA
from support.running import run
from support.stacks import functions, record

JIT_STACK = ["called_back", "made at run time", "main"]
CODE = 0x7F0000000000


@pytest.fixture
def jit(build):
    return build("gcc -O2 -g -fno-omit-frame-pointer", "live/jit.c")


def test_node_has_the_frames_of_perf_script(dwfind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # node leaves a log there.
    node = ["node", "--perf-basic-prof", TESTDATA / "live/busy.js"]
    data = record(tmp_path, *node, options=("--call-graph", "fp", "-F", "500"))
    records = dwfind("--stack", data, "--json", "--no-inlines").records
    script = run("perf", "script", "-i", data, "-F", "tid,ip,sym,dso", env={"HOME": tmp_path}).out
    jit_map = Path(f"/tmp/perf-{records[0]['pid']}.map")
    jit_map.unlink()

    samples = script.strip("\n").split("\n\n")
    named = re.compile(rf"^\s+(\w+) (?!\[unknown\])(.*) \({jit_map}\)$", re.M)
    expected = [[(int(at, 16), name) for at, name in named.findall(text)] for text in samples]
    assert expected == [
        [(int(f["address"], 16), f["function"]) for f in s["frames"] if f["module"] == str(jit_map)]
        for s in records
    ]
    assert sum("most" in name for frames in expected for _, name in frames) > 10


def test_a_running_process(dwfind, jit):
    with started(jit) as process:
        (stack,) = dwfind("-p", process.pid, "--stack", "--json").records
    assert (functions(stack)[-3:], stack["end"]) == (JIT_STACK, "complete")


@pytest.mark.namespaces
def test_a_container_has_its_own_map_and_id(dwfind, jit, tmp_path):
    data = tmp_path / "perf.data"
    perf = ["perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "--call-graph", "fp", "-o", data]
    # The shell ends, and with it the recording, while the container runs on.
    script = 'exec 3<&0; { unshare -Urmpf "$0" contained <&3 & } | head -n 1'
    with started(*perf, "--", "sh", "-c", script, jit, stderr=subprocess.DEVNULL) as recorder:
        recorder.wait()
        stacks = dwfind("--stack", data, "--json").records
        spinning = [s for s in stacks if s["frames"][0]["function"] == "called_back"]
        assert spinning and all(functions(s) == JIT_STACK for s in spinning)
        (live,) = dwfind("-p", spinning[0]["pid"], "--stack", "--json").records
    assert functions(live)[-3:] == JIT_STACK


@pytest.fixture
def frames_with(dwfind, tmp_path):
    def frames(text, *offsets):
        (tmp_path / "tmp").mkdir(exist_ok=True)
        (tmp_path / f"tmp/perf-{PID}.map").write_bytes(text)
        pipe = Pipe()
        pipe.add_named(MMAP, pipe.pack("QQQ", CODE, 4096, 0), b"//anon", 0)
        pipe.sample(1, *(CODE + offset for offset in offsets))
        result = dwfind("--stack", "-", "--json", "--sysroot", tmp_path, stdin=pipe.bytes)
        return result.records[0]["frames"], result.err

    return frames


@pytest.mark.parametrize(
    "text",
    [
        f"{CODE:x} 10 one\n{CODE + 16:x} 10 two words\n",
        f"\ufeff{CODE:#x} 0x10 one\r\n\r\n{CODE + 16:#018x}\t0x10\ttwo words\r\n",
        f"{CODE + 16:x} 10 two words\n{CODE:x} 10 one\n{CODE + 32:x} 1",
    ],
)
def test_maps_as_runtimes_write_them(frames_with, text):
    """A return address at the very end of a function is still that function's."""
    frames, err = frames_with(text.encode(), 16, 16, 33)
    assert [(f["function"], f["offset"]) for f in frames[:2]] == [("two words", 0), ("one", 16)]
    assert frames[2]["function"] is None and "left out" not in err


def test_an_address_that_was_used_again(frames_with):
    (frame,), _ = frames_with(f"{CODE + 4:x} 10 old\n{CODE:x} 20 new\n".encode(), 8)
    assert (frame["function"], frame["notes"]) == ("new", ["reused-code"])


@pytest.mark.parametrize("text", [b"what is this\n", f"{CODE:x} 10 one\n".encode("utf-16")])
def test_a_map_that_is_none_gets_a_warning(frames_with, text):
    (frame,), err = frames_with(text, 8)
    assert frame["function"] is None and "left out" in err


def test_a_bpf_program_has_its_name_while_it_is_loaded(dwfind):
    start, pipe = 0xFFFFFFFFC0001000, Pipe()
    for time, flags in ((1, 0), (3, 1)):
        body = pipe.pack("QIHH16s", start, 64, 1, flags, b"bpf_prog_ab_tick")
        pipe.add_timed(KSYMBOL, body + bytes(8), time, mode=KERNEL_MODE)
        pipe.kernel_sample(time + 1, start + 5)
    records = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert [functions(s) for s in records] == [["bpf_prog_ab_tick"], [None]]
    assert records[0]["frames"][0]["offset"] == 5
