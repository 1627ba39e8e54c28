"""Making cores and recordings, and reading the stacks that dwfind finds in them."""

from dataclasses import dataclass

from .running import run

CRASH_STACK = ["leaf", "mid", "rec", "rec", "rec", "top", "main"]
SPIN_STACK = ["leaf", "early", "dist", "outer", "main"]
SIGNAL_FRAME = "<signal>"


@dataclass
class Machine:
    triplet: str
    qemu: str
    trap: bytes  # An illegal instruction.

    @property
    def gcc(self):
        return f"{self.triplet}-gcc -O2 -g"

    @property
    def root(self):
        return f"/usr/{self.triplet}"


MACHINES = {
    "x86-64": Machine("x86_64-linux-gnu", "qemu-x86_64", b"\x06"),
    "i386": Machine("i686-linux-gnu", "qemu-i386", b"\x0f\x0b"),
    "aarch64": Machine("aarch64-linux-gnu", "qemu-aarch64", bytes(4)),
    "ppc64le": Machine("powerpc64le-linux-gnu", "qemu-ppc64le", bytes(4)),
    "s390x": Machine("s390x-linux-gnu", "qemu-s390x", bytes(2)),
    "arm": Machine("arm-linux-gnueabihf", "qemu-arm", b"\x00\xde"),
}


def emulated_core(folder, machine, program, *arguments):
    """Runs a program under qemu-user until it crashes. Such a core names no files."""
    qemu = [MACHINES[machine].qemu, "-s", "262144", "-L", MACHINES[machine].root]
    # The filter keeps qemu's own core small.
    script = 'ulimit -c unlimited; echo 0 >/proc/self/coredump_filter; exec "$@"'
    run("sh", "-c", script, "sh", *qemu, program, *arguments, cwd=folder, status=None)
    (core,) = folder.glob("qemu_*.core")
    return core.rename(folder / "emulated.core")


def native_core(folder, program, *arguments):
    """Has gdb dump a program that crashes, so that the machine's core_pattern is no matter."""
    core = folder / "native.core"
    script = ["-ex", "run", "-ex", f"generate-core-file {core}"]
    run("gdb", "-nx", "-batch", "-readnever", *script, "--args", program, *arguments)
    return core


def record(folder, *command, options=("--call-graph", "dwarf,2048"), events=("cpu-clock:u",)):
    data = folder / "perf.data"
    selection = [word for event in events for word in ("-e", event)]
    perf = ["perf", "record", "--no-bpf-event", "-N", "-F", "2000", *selection, *options]
    run(*perf, "-o", data, "--", *command, env={"HOME": folder})
    return data


def functions(stack):
    """The names in a record of --stack, as far as main."""
    names = [SIGNAL_FRAME if f["trampoline"] else f["function"] for f in stack["frames"]]
    return names[: names.index("main") + 1] if "main" in names else names


def methods(stack):
    return [frame["method"] for frame in stack["frames"]]


def spin_samples(records):
    """The samples of spin.c that are in its own loops."""
    return [s for s in records if s["frames"] and s["frames"][0]["function"] in ("leaf", "early")]


def assert_true_spin_stacks(records, least=20):
    samples = spin_samples(records)
    assert len(samples) >= least
    assert {tuple(functions(s)) for s in samples} == {tuple(SPIN_STACK), tuple(SPIN_STACK[1:])}
