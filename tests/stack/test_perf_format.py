"""Recordings written byte by byte, for what perf on this machine cannot be made to write."""

import re

import pytest
from support.perf_writer import COMM, EXIT, FINISHED_ROUND, LOST, MMAP, PID, SAMPLE, Pipe
from support.programs import symbol_addresses
from support.running import run
from support.stacks import MACHINES, functions, methods

KERNEL_TEXT = 0xFFFFFFFF81000000


@pytest.fixture
def arm64(build):
    sources = ("stacks/steps.c", "stacks/debug_frame.S")
    program = build(f"{MACHINES['aarch64'].gcc} -static -DSTEPPED_ELSEWHERE", *sources)
    return program, symbol_addresses(program)


def return_address(program, caller, callee):
    lines = run("aarch64-linux-gnu-objdump", f"--disassemble={caller}", program).lines
    (call,) = (line for line in lines if "\tbl\t" in line and line.endswith(f"<{callee}>"))
    return int(call.split(":")[0], 16) + 4


def test_link_register_is_used_exactly_while_the_record_is_not_in_the_chain(dwfind, arm64):
    program, symbols = arm64
    in_stepped = return_address(program, "stepped", "callee")
    in_caller = return_address(program, "caller", "stepped")
    in_main = return_address(program, "main", "caller")
    signed = in_caller | 0x2A << 48
    # The link register and the chain at each instruction: stp, mov, str, bl, ldr, ldp, ret.
    states = [
        *[(signed, [in_main])] * 2,
        *[(signed, [in_caller, in_main])] * 2,
        *[(in_stepped, [in_caller, in_main])] * 2,
        (signed, [in_main]),
    ]
    pipe = Pipe()
    pipe.map(program)
    for index, (link, chain) in enumerate(states):
        pipe.sample(1 + index, symbols["stepped"] + 4 * index, *chain, link=link)
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes)
    assert [functions(s) for s in result.records] == [["stepped", "caller", "main"]] * len(states)
    assert [methods(s)[1] for s in result.records] == [
        "link-register" if len(chain) == 1 else "frame-pointer" for _, chain in states
    ]
    assert result.err == ""


def test_time_order_across_rounds(dwfind, arm64):
    program, symbols = arm64
    pipe = Pipe()
    for time in (30, 40):
        pipe.sample(time, symbols["main"])
    pipe.add(FINISHED_ROUND)
    pipe.sample(10, symbols["main"])
    pipe.map(program, time=20)
    pipe.add(FINISHED_ROUND)
    records = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert [(s["time"], *functions(s)) for s in records] == [(10, None), (30, "main"), (40, "main")]


@pytest.mark.parametrize(
    "machine, flags", [("x86-64", ""), ("x86-64", "-Wl,-z,ibtplt"), ("aarch64", "")]
)
def test_stubs_have_the_names_that_objdump_gives(dwfind, build, machine, flags):
    program = build(f"{MACHINES[machine].gcc} -no-pie {flags}", "stacks/accidents.c")
    listing = run(f"{MACHINES[machine].triplet}-objdump", "-d", program).out
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", listing, re.M)
    assert len(stubs) > 5
    pipe = Pipe()
    pipe.map(program)
    for address, _ in stubs:
        pipe.sample(1, int(address, 16) + 4)
    records = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert [functions(s) for s in records] == [[name] for _, name in stubs]


def test_big_endian(dwfind, build):
    program = build(f"{MACHINES['s390x'].gcc} -static", "stacks/steps.c")
    pipe = Pipe(">")
    pipe.sample(2, symbol_addresses(program)["callee"])
    pipe.map(program, time=1)
    (stack,) = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert (stack["tid"], functions(stack)) == (PID, ["callee"])


def test_damage_and_loss_are_each_told_once(dwfind):
    pipe = Pipe()
    for time in (1, 2):
        pipe.sample(time, 0x1000)
        pipe.add(SAMPLE, bytes(8))
        pipe.add(LOST, pipe.pack("QQIIQ", 0, 21, PID, PID, time))
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes + pipe.pack("IHH", SAMPLE, 0, 0))
    assert len(result.records) == 2
    for message in ("damaged after 2 samples", "2 damaged samples", "lost 42 records"):
        assert result.err.count(message) == 1


def test_names_stay_text(dwfind):
    pipe = Pipe()
    pipe.add_named(COMM, b"", b"a;b\n\x1b[2J\xff", 0)
    pipe.sample(1, 0x1000)
    folded = dwfind("--stack", "-", "--format=folded", stdin=pipe.bytes)
    assert len(folded.lines) == 1 and folded.out.count(";") == 1
    assert "\x1b" not in folded.out + dwfind("--stack", "-", stdin=pipe.bytes).out
    (stack,) = dwfind("--stack", "-", "--json", stdin=pipe.bytes).records
    assert stack["command"] == "a;b\n\x1b[2J\ufffd"


def user_functions(stack):
    return [frame["function"] for frame in stack["frames"] if not frame["kernel"]]


def test_a_deferred_chain_goes_to_each_sample_with_its_cookie(dwfind, arm64):
    program, symbols = arm64
    in_main = return_address(program, "main", "caller")
    pipe = Pipe()
    pipe.kernel_sample(1, KERNEL_TEXT, cookie=11)
    pipe.kernel_sample(2, KERNEL_TEXT, cookie=12, tid=8)
    pipe.kernel_sample(3, KERNEL_TEXT, cookie=11)
    pipe.map(program, time=4)  # As in execve().
    pipe.deferred_chain(5, 11, symbols["caller"], in_main)
    pipe.kernel_sample(6, KERNEL_TEXT, cookie=11)
    pipe.deferred_chain(7, 12, symbols["main"], tid=8)
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes)
    assert [(s["time"], user_functions(s)) for s in result.records] == [
        *((time, ["caller", "main"]) for time in (1, 3, 6)),
        (2, ["main"]),
    ]
    assert "deferred" not in result.err


def test_a_sample_whose_chain_never_comes_is_kept_and_told_of(dwfind, arm64):
    program, symbols = arm64
    pipe = Pipe()
    pipe.map(program)
    pipe.kernel_sample(1, KERNEL_TEXT, cookie=11, tid=8)
    pipe.add_timed(EXIT, pipe.pack("IIIIQ", PID, PID, 8, PID, 2), 2)
    pipe.kernel_sample(3, KERNEL_TEXT, cookie=12)
    pipe.deferred_chain(4, 13, symbols["main"])
    pipe.kernel_sample(5, KERNEL_TEXT, cookie=14)
    result = dwfind("--stack", "-", "--json", stdin=pipe.bytes)
    assert [(s["time"], user_functions(s)) for s in result.records] == [(1, []), (3, []), (5, [])]
    assert "lacks the deferred user chain of 3 samples" in result.err


@pytest.mark.parametrize(
    "release, status, message",
    [
        ("6.1.0-5-amd64", 0, None),
        ("6.1.0-5", 1, "recorded on Linux 6.1.0-5, but"),
        ("7.2.0-5-amd64", 1, "is Linux 6.1.0-5-amd64"),
        (None, 0, "nothing proves"),
    ],
)
def test_with_no_build_id_the_release_tells_a_wrong_vmlinux(
    dwfind, build, tmp_path, release, status, message
):
    source = tmp_path / "kernel.c"
    source.write_text(
        'const char linux_banner[] = "Linux version 6.1.0-5-amd64 (gcc) #1";\nvoid _text(void) {}\n'
    )
    vmlinux = build("gcc -g -nostdlib -static -e _text", source)
    pipe = Pipe()
    if release:
        pipe.release(release)
    pipe.map_kernel(KERNEL_TEXT)
    pipe.kernel_sample(1, KERNEL_TEXT)
    result = dwfind("--stack", "-", "-k", vmlinux, "--json", stdin=pipe.bytes, status=status)
    assert [functions(s) for s in result.records] == ([] if status else [["_text"]])
    assert message in result.err if message else result.err == ""


def test_the_vdso_of_this_machine_is_not_taken_for_another_kernels(dwfind):
    pipe = Pipe()
    pipe.release("0.1-other")
    pipe.add_named(MMAP, pipe.pack("QQQ", 1 << 40, 8192, 0), b"[vdso]", 0)
    pipe.sample(1, (1 << 40) + 4000)
    result = dwfind("--stack", "-", stdin=pipe.bytes)
    assert "neither its code nor its build ID" in result.err and "with -k" in result.err


def kernel_frames(dwfind, folder, functions, *offsets):
    """Those of one sample, in a kernel whose `functions` start at 0x100, 0x200 and so on."""
    pipe = Pipe()
    pipe.map_kernel(KERNEL_TEXT)
    address, *callers = (KERNEL_TEXT + offset for offset in offsets)
    pipe.kernel_sample(1, address, callers=callers)
    (folder / "data").write_bytes(pipe.bytes)
    (folder / "kcore_dir").mkdir()
    symbols = [(0, "_text"), *enumerate(["_stext", *functions, "_etext"])]
    (folder / "kcore_dir/kallsyms").write_text("".join(f"{KERNEL_TEXT + 0x100 * at:x} T {name}\n" for at, name in symbols))
    (stack,) = dwfind("--stack", folder, "--json").records
    return [(frame["symbol"], frame["offset"]) for frame in stack["frames"]]


@pytest.mark.parametrize(
    "callee, caller",
    [("asm_exc_page_fault", ("vfs_write", 0)), ("el1h_64_irq", ("vfs_write", 0)), ("el1h_64_irq_handler", ("vfs_read", 0x100))],
)
def test_an_interrupted_kernel_frame_is_no_return_address(dwfind, tmp_path, callee, caller):
    assert kernel_frames(dwfind, tmp_path, [callee, "vfs_read", "vfs_write"], 0x120, 0x300)[1] == caller


def test_the_folder_of_kcore_names_the_kernels_frames(dwfind, tmp_path):
    assert kernel_frames(dwfind, tmp_path, ["vfs_read", "vfs_write"], 0x120) == [("vfs_read", 0x20)]
