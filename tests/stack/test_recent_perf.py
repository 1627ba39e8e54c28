"""Recordings of sid's perf on sid's kernel, against what its `perf script` makes of them there."""

import re
from collections import Counter

import pytest
from support.corpus import Kernel
from support.guest import Guest
from support.stacks import assert_true_spin_stacks, functions

pytestmark = [pytest.mark.guest, pytest.mark.corpus, pytest.mark.sid]

SID = Kernel("sid")
KERNEL = "[kernel.kallsyms]"
RECORD = "perf record --no-bpf-event -F 1000 -e cpu-clock"
RECORDINGS = {
    "fp": "-g",
    "deferred": "--call-graph fp,defer",
    "dwarf": "--call-graph dwarf,8192",
    "threads": "-g --threads",
    "compressed-threads": "--call-graph fp,defer --threads -z",
    "kcore": "-g --kcore",
}


@pytest.fixture(scope="module")
def root(build, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("sid"), kernel=SID, memory_mib=1024)
    guest.add_sid_program("perf")
    for name in ("family", "spin"):
        program = build("gcc -O2 -g -fno-omit-frame-pointer -pthread", f"stacks/{name}.c")
        guest.add_program(program, f"/bin/{name}")
    for name, options in RECORDINGS.items():
        guest.step(
            name,
            f"export HOME=/tmp; cd /results; set -e\n"
            f"{RECORD} {options} -o {name} family /bin/spin 3000\n"
            f"perf script -i {name} -F tid,time,ip,sym,dso --ns --no-inline >{name}.txt\n"
            f"rm -f {name}/kcore_dir/kcore 2>/dev/null || true",
        )
    for name, result in guest.boot("-smp", "2").items():
        assert result.status == 0, f"{name}: {result.err}"
    return guest.root


def stacks_by_perf(root, name):
    """The address, symbol and file of each frame, as far as they lie in a file."""
    stacks = {}
    for text in (root / "results" / f"{name}.txt").read_text().strip().split("\n\n"):
        tid, seconds, nanoseconds = map(int, re.match(r" *(\d+) +(\d+)\.(\d+):", text).groups())
        frames = re.findall(r"^\t *(\w+) (\S+) \((.*)\)$", text, re.M)
        known = next((n for n, frame in enumerate(frames) if frame[2] == "[unknown]"), None)
        stacks[tid, seconds * 10**9 + nanoseconds] = frames[:known]
    return stacks


def has_doubtful_user_part(frames):
    """perf has none without a stack copy or after the deferred chain, and keeps an old program's."""
    return all(file == KERNEL for _, _, file in frames) or any("execve" in f[1] for f in frames)


def read(dwfind, root, name, *options):
    return dwfind("--stack", root / "results" / name, "--sysroot", root, "--json", *options).records


@pytest.mark.parametrize("name", RECORDINGS)
def test_stacks_are_those_of_perf_script(dwfind, root, name):
    theirs = stacks_by_perf(root, name)
    ours = read(dwfind, root, name, "-k", SID.vmlinux, "--no-inlines")
    assert Counter((s["tid"], s["time"]) for s in ours) == Counter(list(theirs))
    assert sum("main" in functions(s) for s in ours) > 100
    assert sum(map(has_doubtful_user_part, theirs.values())) < len(theirs) / 5
    cut_short = 0
    for stack in ours:
        frames = [frame for frame in stack["frames"] if frame["module"]]
        expected = theirs[stack["tid"], stack["time"]]
        if has_doubtful_user_part(expected):
            frames = [frame for frame in frames if frame["kernel"]]
            expected = [frame for frame in expected if frame[2] == KERNEL]
        # perf's own unwinder gives up in clone3() and in the lazy binder.
        if name == "dwarf" and stack["end"] == "complete" and len(expected) < len(frames):
            cut_short += 1
            frames = frames[: len(expected)]
        assert len(frames) == len(expected), (stack, expected)
        for frame, (address, symbol, file) in zip(frames, expected):
            # Where perf walks a stack itself, it prints each return address less one.
            assert int(frame["address"], 16) - int(address, 16) in (0, name == "dwarf")
            assert frame["module"] == file
            if file.startswith("/bin/"):
                assert symbol in (frame["symbol"], frame["function"], "[unknown]", ".plt")
    assert cut_short <= len(ours) / 50


def test_the_vdso_comes_from_the_vmlinux(dwfind, root):
    records = read(dwfind, root, "dwarf", "-k", SID.vmlinux)
    assert_true_spin_stacks(records)
    in_vdso = [s for s in records if s["frames"][0]["module"] == "[vdso]"]
    assert {tuple(functions(s)[-2:]) for s in in_vdso} == {("read_clock", "main")}
    assert not any(frame["gap"] for s in in_vdso for frame in s["frames"])


def test_kernel_names_come_from_the_folder_of_kcore(dwfind, root):
    theirs = stacks_by_perf(root, "kcore")
    pairs = [
        (frame["symbol"], symbol)
        for stack in read(dwfind, root, "kcore")
        for frame, (_, symbol, _) in zip(stack["frames"], theirs[stack["tid"], stack["time"]])
        if frame["kernel"]
    ]
    assert ("do_syscall_64", "do_syscall_64") in pairs
    # The rest are other names of the same address.
    assert sum(ours == symbol for ours, symbol in pairs) > 0.8 * len(pairs)
