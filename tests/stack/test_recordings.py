"""Real recordings, made here by perf, of programs whose stacks are known."""

import os
import shlex
import shutil
from collections import Counter

import pytest
from support.corpus import corpus
from support.programs import TESTDATA, line_of
from support.running import DWFIND, run
from support.stacks import (
    MACHINES,
    SPIN_STACK,
    assert_true_spin_stacks,
    functions,
    record,
    spin_samples,
)

SPIN = "stacks/spin.c"
TWINS = "stacks/twins.c"
ROUNDS = 4000
DWARF = ("--call-graph", "dwarf,2048")


@pytest.fixture(scope="module")
def spin(build):
    return build("gcc -O2 -g", SPIN, name="spin")


@pytest.fixture(scope="module")
def recording(spin, tmp_path_factory):
    return record(tmp_path_factory.mktemp("spin"), spin, ROUNDS)


def perf_script(data, fields, *options):
    return run("perf", "script", "-i", data, "-F", fields, *options, env={"HOME": data.parent})


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -O2 -g -pie",
        "gcc -O2 -g -no-pie",
        "gcc -O2 -g -fuse-ld=lld",
        "gcc -O2 -g -fno-asynchronous-unwind-tables",
        f"{MACHINES['i386'].gcc} -static",
    ],
)
def test_stacks_and_lines(dwfind, build, tmp_path, compiler):
    result = dwfind("--stack", record(tmp_path, build(compiler, SPIN), ROUNDS), "--json")
    assert_true_spin_stacks(result.records)
    assert result.err.count("dwfind: ") <= 5
    calls = [line_of(SPIN, call) for call in ("leaf(n)", "early(n)", "dist(n)", "outer(10000)")]
    for stack in spin_samples(result.records):
        assert stack["end"] == "complete"
        if stack["frames"][0]["function"] == "leaf":
            assert [frame["line"] for frame in stack["frames"][1:5]] == calls


def test_samples_are_those_that_perf_lists(dwfind, recording):
    expected = [line.split() for line in perf_script(recording, "comm,tid,time", "--ns").lines]
    assert [
        [s["command"], str(s["tid"]), f"{s['time'] // 10**9}.{s['time'] % 10**9:09}:"]
        for s in dwfind("--stack", recording, "--json").records
    ] == expected


def test_folded(dwfind, recording):
    counts = Counter(
        s["frames"][0]["function"] for s in dwfind("--stack", recording, "--json").records
    )
    lines = dwfind("--stack", recording, "--format=folded").lines
    (leaf,) = (line for line in lines if ";leaf " in line)
    assert leaf.startswith("spin;_start;")
    assert leaf.endswith(f";{';'.join(reversed(SPIN_STACK))} {counts['leaf']}")
    assert sum(int(line.split()[-1]) for line in lines) == counts.total()


@pytest.mark.parametrize("options", [("-z", "-m", "64"), ("--buildid-mmap",), ("-d", "-W", "-R")])
def test_other_layouts(dwfind, spin, tmp_path, options):
    data = record(tmp_path, spin, ROUNDS, options=(*DWARF, *options))
    records = dwfind("--stack", data, "--json").records
    assert_true_spin_stacks(records)
    assert len(records) == len(perf_script(data, "tid").lines)


@pytest.mark.parametrize("options", ["", "-z"])
def test_pipe_mode(spin, options):
    perf = f"perf record --no-bpf-event -e cpu-clock:u {shlex.join(DWARF)} {options} -o -"
    result = run("sh", "-c", f"{perf} {spin} {ROUNDS} | {DWFIND} --stack - --json")
    assert_true_spin_stacks(result.records)
    assert {s["event"] for s in result.records} == {"cpu-clock:u"}
    assert "cut off" not in result.err


def test_file_through_a_pipe(dwfind, recording):
    piped = dwfind("--stack", "-", stdin=recording.read_bytes())
    assert piped.out == dwfind("--stack", recording).out != ""


def test_cut_off_recording_gives_what_it_has(dwfind, recording, tmp_path):
    whole = dwfind("--stack", recording, "--json").records
    cut = tmp_path / "cut.data"
    cut.write_bytes(recording.read_bytes()[: recording.stat().st_size // 2])
    result = dwfind("--stack", cut, "--json")
    assert len(whole) // 3 < len(result.records) < len(whole)
    assert f"cut off after {len(result.records)} samples" in result.err
    assert_true_spin_stacks(result.records, least=10)
    dwfind("--stack", cut, "--strict", status=1)


def test_several_events(dwfind, spin, tmp_path):
    events = ("cpu-clock/call-graph=dwarf,stack-size=2048/u", "task-clock/call-graph=no/u")
    data = record(tmp_path, spin, ROUNDS, options=(), events=events)
    records = dwfind("--stack", data, "--json").records
    expected = Counter(line.strip().rstrip(":") for line in perf_script(data, "event").lines)
    assert Counter(s["event"] for s in records) == expected
    assert_true_spin_stacks([s for s in records if s["event"] == events[0]])
    flat = [s for s in spin_samples(records) if s["event"] == events[1]]
    assert {(len(s["frames"]), s["end"]) for s in flat} == {(1, "chain-ended")}
    folded = dwfind("--stack", data, "--format=folded").lines
    assert {line.split(";")[0] for line in folded} == set(events)


@pytest.mark.parametrize("options", ["", "--buildid-mmap", "--threads", "--threads -z"])
def test_thread_fork_vdso_and_exec(dwfind, build, tmp_path, options):
    family = build("gcc -O2 -g -no-pie", "stacks/family.c", name="family")
    same_addresses = build("gcc -O2 -g -no-pie", SPIN)
    options = ["--call-graph", "dwarf,2048", *options.split()]
    data = record(tmp_path, family, same_addresses, ROUNDS, options=options)
    records = dwfind("--stack", data, "--json").records
    assert_true_spin_stacks(records)
    assert {s["command"] for s in spin_samples(records)} == {"prog"}

    burning = {
        (functions(s)[1], s["pid"] == s["tid"], s["command"], s["end"])
        for s in records
        if functions(s)[0] == "burn"
    }
    assert burning == {
        ("in_child", True, "family", "complete"),
        ("in_thread", False, "family", "complete"),
    }
    in_vdso = [s for s in records if s["frames"][0]["module"] == "[vdso]"]
    assert {tuple(functions(s)[-2:]) for s in in_vdso} == {("read_clock", "main")}
    assert not any(frame["gap"] for s in in_vdso for frame in s["frames"])
    assert [s["time"] for s in records] == sorted(s["time"] for s in records)


def test_frame_pointer_chain_flags_a_leaf_without_a_frame(dwfind, build, tmp_path):
    program = build("gcc -O2 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer", SPIN)
    result = dwfind("--stack", record(tmp_path, program, ROUNDS, options=["-g"]), "--json")
    seen = {(tuple(functions(s)), s["frames"][0]["gap"]) for s in spin_samples(result.records)}
    assert (("leaf", *SPIN_STACK[2:]), "no-frame-pointer") in seen
    assert {names for names, gap in seen if not gap} == {tuple(SPIN_STACK[1:])}
    assert "--call-graph dwarf" in result.err


def test_small_stack_copy(dwfind, spin, tmp_path):
    data = record(tmp_path, spin, ROUNDS, options=("--call-graph", "dwarf,16"))
    result = dwfind("--stack", data, "--json")
    assert {s["end"] for s in spin_samples(result.records)} == {"stack-exhausted"}
    assert result.err.count("ran past the saved stack") == 1


def test_file_that_was_replaced_is_found_in_the_build_id_cache(
    dwfind, build, spin, tmp_path, monkeypatch
):
    program = shutil.copy(spin, tmp_path / "moving")
    data = record(tmp_path, program, ROUNDS)
    home = {"HOME": tmp_path / "home"}
    home["HOME"].mkdir()
    run("perf", "buildid-cache", "--add", program, env=home)
    program.unlink()
    shutil.copy(build("gcc -O1 -g", SPIN), program)

    result = dwfind("--stack", data, "--json")
    stopped = [s for s in result.records if s["frames"][-1]["module"] == str(program)]
    assert {(s["end"], s["frames"][-1]["function"]) for s in stopped} == {("missing-file", None)}
    assert result.err.count(f"{len(stopped)} stacks stop in {program}") == 1
    monkeypatch.delenv("PERF_BUILDID_DIR")
    assert_true_spin_stacks(dwfind("--stack", data, "--json", env=home).records)
    assert_true_spin_stacks(dwfind("--stack", data, "--json", "-x", spin).records)


@pytest.mark.corpus
def test_python_agrees_with_perf(dwfind, tmp_path, monkeypatch):
    python = corpus("python")
    work = "import json; [json.loads(json.dumps(list(range(999)))) for _ in range(500)]"
    # Not through env: after an exec, perf may fail to walk out of libc.
    monkeypatch.setenv("PYTHONHOME", "/usr")
    data = record(tmp_path, python, "-c", work, options=("--call-graph", "dwarf"))
    samples = perf_script(data, "tid,ip,sym,dso", "--no-inline").out.strip().split("\n\n")
    records = dwfind("--stack", data, "--json").records
    assert len(records) == len(samples) > 100
    for sample, stack in zip(samples, records):
        theirs = [line.split()[1] for line in sample.split("\n") if line.endswith(f"({python})")]
        ours = [
            f["symbol"] or f["function"]
            for f in stack["frames"]
            if f["module"] == str(python) and not f["inlined"]
        ]
        # perf does not read the last word of a stack copy, and names the PLT's header at random.
        assert ours == theirs or ours[:-1] == theirs or ours[0] is None


def test_a_newer_file_with_no_build_id_is_doubted(dwfind, build, tmp_path):
    program = shutil.copy(build("gcc -O2 -g -Wl,--build-id=none", TWINS), tmp_path / "prog")
    data = record(tmp_path, program)
    assert "may be wrong" not in dwfind("--stack", data).err
    os.utime(program, (0, data.stat().st_mtime + 60))
    assert "frames in prog may be wrong" in dwfind("--stack", data).err


def test_a_frame_in_folded_code_bears_both_names(dwfind, build, tmp_path):
    program = build("clang-19 -O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all", TWINS)
    data = record(tmp_path, program)
    frames = [stack["frames"][0] for stack in dwfind("--stack", data, "--json").records]
    twins = [frame for frame in frames if (frame["function"] or "").endswith("_twin")]
    assert twins and all(frame["notes"] == ["folded"] for frame in twins)
    assert all("busy_twin" in frame["function"] + frame["messages"][0] for frame in twins)
    assert "busy_twin" in dwfind("--stack", data).out
    assert "identical code" in dwfind("--stack", data, "--format=folded").err


def test_a_function_folded_in_from_another_unit_is_named(dwfind, build, tmp_path):
    fold = "clang-19 -O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all"
    program = build(fold, "stacks/far_twin.c", "stacks/far_twin_user.c")
    stacks = dwfind("--stack", record(tmp_path, program, options=DWARF), "--json").records
    frames = [frame for stack in stacks for frame in stack["frames"]]
    twins = [frame for frame in frames if (frame["function"] or "").endswith("_twin")]
    assert twins and all(frame["notes"] == ["folded"] for frame in twins)
    assert all("busy_twin" in frame["function"] + frame["messages"][0] for frame in twins)
    starts = [frame for frame in frames if "libc_start" in (frame["function"] or "")]
    assert starts and not any(frame["notes"] for frame in starts)


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("go")
    source = TESTDATA / "stacks/switches.go"
    run("go", "build", "-o", folder / "switches", source, env={"GOCACHE": folder / "cache"})
    return folder / "switches"


def test_go_keeps_frame_pointers_that_its_cfi_does_not_show(dwfind, go_program, tmp_path):
    stacks = dwfind("--stack", record(tmp_path, go_program, options=("-g",)), "--json").records
    inner = [stack["frames"] for stack in stacks if stack["frames"][0]["function"] == "main.inner"]
    sure = [frames for frames in inner if not any(frame["gap"] for frame in frames[:3])]
    assert len(sure) > len(inner) / 2
    assert {tuple(frame["function"] for frame in frames[:3]) for frames in sure} == {
        ("main.inner", "main.outer", "main.main")
    }


def test_go_is_not_followed_by_cfi_past_a_change_of_stacks(dwfind, go_program, tmp_path):
    stacks = dwfind("--stack", record(tmp_path, go_program), "--json").records
    switched = [
        (frame, stack)
        for stack in stacks
        for frame in stack["frames"][1:]
        if frame["function"] == "runtime.systemstack"
    ]
    assert switched
    for frame, stack in switched:
        is_cut = frame is stack["frames"][-1] and stack["end"] != "complete"
        assert is_cut or frame["gap"] == "bad-cfi"


def test_a_part_of_a_folder_is_not_taken_for_the_whole(dwfind, build, tmp_path):
    folder = record(tmp_path, build("gcc -O2 -g", SPIN), ROUNDS, options=["-g", "--threads"])
    assert "name the folder" in dwfind("--stack", folder / "data", status=2).err
    parts = sorted(folder.glob("data.*"), key=lambda part: part.stat().st_size)
    parts[-1].write_bytes(parts[-1].read_bytes()[:-4])
    assert "is cut off" in dwfind("--stack", folder).err
    for part in parts:
        part.unlink()
    assert "lacks the files" in dwfind("--stack", folder, status=2).err
