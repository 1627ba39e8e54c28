"""Recordings and cores that real kernels made in QEMU, read here through --sysroot."""

import re

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.running import run
from support.stacks import (
    CRASH_STACK,
    MACHINES,
    SIGNAL_FRAME,
    assert_true_spin_stacks,
    functions,
    methods,
)

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

RECORD = "HOME=/tmp perf record --no-bpf-event -N -F 500"


def add_arm64_program(guest, root, path):
    """Copies a program out of an unpacked root, with the libraries that it needs."""
    if (guest.root / path).exists():
        return
    guest.add(root / path, f"/{path}")
    for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", root / path).out):
        library = next(root.glob(f"**/aarch64-linux-gnu/{name}"))
        add_arm64_program(guest, root, library.relative_to(root))


def boot(guest, *options):
    for name, result in guest.boot(*options).items():
        assert result.status == 0, f"{name}: {result.err}"
    return guest.root


@pytest.fixture(scope="module")
def arm64_root(build, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("arm64"), "arm64", memory_mib=768)
    packages = corpus("arm64-perf")
    add_arm64_program(guest, packages, "usr/bin/perf")
    loader = "ld-linux-aarch64.so.1"
    guest.add(packages / "lib/aarch64-linux-gnu" / loader, f"/lib/{loader}")
    for name in ("spin", "crash"):
        for suffix, flags in (("", ""), ("-pac", "-mbranch-protection=pac-ret")):
            program = build(f"{MACHINES['aarch64'].gcc} {flags}", f"stacks/{name}.c")
            guest.add(program, f"/bin/{name}{suffix}")
    guest.add(build(MACHINES["aarch64"].gcc, "stacks/interrupted.c"), "/bin/interrupted")

    for name, graph, program in [
        ("dwarf", "dwarf,1024", "spin"),
        ("fp", "fp", "spin"),
        ("pac", "dwarf,1024", "spin-pac"),
        ("pac-fp", "fp", "spin-pac"),
        ("signal", "dwarf,8192", "interrupted"),
        ("signal-fp", "fp", "interrupted"),
    ]:
        options = f"-e cpu-clock:u --call-graph {graph} -o /results/{name}.data"
        guest.step(name, f"{RECORD} {options} {program} 5000")
    guest.step(
        "pipe",
        f"{RECORD} -e cpu-clock:u --call-graph dwarf,1024 -o - spin 5000 >/results/pipe.data",
    )
    for name, command in [("plain", "crash"), ("signal", "crash signal"), ("pac", "crash-pac")]:
        guest.step(f"{name} core", f"ulimit -c unlimited; {command}; mv core* /results/{name}.core")
    return boot(guest, "-cpu", "max,pauth-impdef=on,sve=off")


def read(dwfind, root, name, *options):
    result = dwfind("--stack", root / "results" / name, "--sysroot", root, "--json", *options)
    assert result.err.count("dwfind: ") <= 5
    return result


@pytest.mark.parametrize("name", ["dwarf", "fp", "pac", "pac-fp", "pipe"])
def test_arm64_recording(dwfind, arm64_root, name):
    assert_true_spin_stacks(read(dwfind, arm64_root, f"{name}.data").records)


@pytest.mark.parametrize(
    "name, above",
    [("plain", []), ("pac", []), ("signal", ["handler_leaf", "handler", SIGNAL_FRAME])],
)
def test_arm64_core(dwfind, arm64_root, name, above):
    (stack,) = read(dwfind, arm64_root, f"{name}.core").records
    assert (functions(stack), stack["end"]) == (above + CRASH_STACK, "complete")
    assert "frame-pointer" not in methods(stack)


def test_arm64_signal_frame_without_the_vdso(dwfind, arm64_root):
    def in_handler(name):
        return [s for s in read(dwfind, arm64_root, name).records if functions(s)[0] == "handler"]

    walked = {tuple(functions(s)) for s in in_handler("signal.data")}
    assert walked == {("handler", SIGNAL_FRAME, "victim", "main")}
    # A chain has no place for the interrupted instruction.
    assert {s["frames"][1]["gap"] for s in in_handler("signal-fp.data")} == {"missing-file"}


def test_arm64_recording_without_its_sysroot(dwfind, arm64_root):
    result = dwfind("--stack", arm64_root / "results/dwarf.data", "--json")
    assert {frame["function"] for s in result.records for frame in s["frames"]} == {None}
    assert "/bin/spin" in result.err and result.err.count("dwfind: ") <= 5


@pytest.fixture(scope="module")
def x86_root(build, kernel, tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("x86"), kernel=kernel)
    guest.add_program("/usr/bin/perf")
    guest.add_program("/bin/dd", "/usr/bin/copy")
    guest.add(build(f"{MACHINES['i386'].gcc} -static", "stacks/crash.c"), "/bin/crash")
    copy = "copy if=/dev/urandom of=/dev/null bs=64k count=500"
    guest.step(
        "record", f"{RECORD} -e cpu-clock --call-graph dwarf,2048 -o /results/kernel.data {copy}"
    )
    ram_disk = f"/lib/modules/{kernel.corpus('modules').name}/kernel/drivers/block/brd.ko"
    guest.add_module("drivers/block/brd.ko", ram_disk)
    guest.step("load", f"insmod {ram_disk} rd_nr=1 rd_size=65536")
    fill = "copy if=/dev/zero of=/dev/ram0 bs=64k count=1000 oflag=direct"
    guest.step("module", f"{RECORD} -e cpu-clock -g -o /results/module.data {fill}")
    guest.step("core", "ulimit -c unlimited; crash signal; mv core* /results/i386.core")
    return boot(guest)


def test_i386_signal_frame_in_the_vdso(dwfind, x86_root):
    (stack,) = read(dwfind, x86_root, "i386.core").records
    assert functions(stack) == ["handler_leaf", "handler", SIGNAL_FRAME, *CRASH_STACK]


def test_kernel_frames(dwfind, kernel, x86_root):
    records = read(dwfind, x86_root, "kernel.data", "-k", kernel.vmlinux).records
    reading = [s for s in records if "get_random_bytes_user" in functions(s)]
    assert len(reading) > 20
    path = ["vfs_read", "ksys_read", "do_syscall_64"]
    for stack in reading:
        assert [name for name in functions(stack) if name in path] == path
        user = [frame for frame in stack["frames"] if not frame["kernel"]]
        assert user[0]["module"].endswith("libc.so.6") and stack["end"] == "complete"


def test_module_frames(dwfind, kernel, x86_root):
    data = x86_root / "results/module.data"
    records = dwfind("--stack", data, "-k", kernel.vmlinux, "--json").records
    frames = [f for s in records for f in s["frames"] if (f["module"] or "").endswith("brd.ko")]
    assert "brd_submit_bio" in {frame["function"] for frame in frames}
    assert any(frame["file"].endswith("drivers/block/brd.c") for frame in frames)


def test_kernel_frames_need_the_right_kernel(dwfind, x86_root):
    assert "with -k" in read(dwfind, x86_root, "kernel.data").err
    data = x86_root / "results/kernel.data"
    assert "build ID" in dwfind("--stack", data, "-k", "/bin/dd", status=1).err
