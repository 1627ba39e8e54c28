"""A real kernel in QEMU, with software emulation and neither disk nor network.

    guest = Guest(tmp_path)
    guest.add_program(DWFIND)
    guest.step("add", f"{DWFIND} -a vfs_read")
    assert guest.boot()["add"].status == 0

A boot takes seconds, so give one guest many steps and let several tests read its results.
"""

import lzma
import re
import shutil
from pathlib import Path

from .corpus import KERNELS, corpus, sid_command
from .running import Result, run

TRACING = "/sys/kernel/tracing"

# The kernel log goes to the first serial port. Results go to a second one, as a tar archive.
MACHINES = {
    "x86-64": {
        "qemu": ["qemu-system-x86_64"],
        "console": "ttyS0",
        "port": "isa-serial",
        "device": "/dev/ttyS1",
    },
    "arm64": {
        "qemu": ["qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a72"],
        "console": "ttyAMA0",
        "port": "pci-serial",
        "device": "/dev/ttyS0",
    },
}

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin:/usr/bin T={tracing}
mount -t devtmpfs dev /dev
mount -t proc proc /proc
ln -s /proc/self/fd /dev/fd
mount -t sysfs sys /sys
mount -t tracefs tracefs $T
mount -t debugfs debugfs /sys/kernel/debug
cd /payload
for step in $(ls /steps); do
    sh /steps/$step </dev/null >/results/$step.out 2>/results/$step.err
    echo $? >/results/$step.status
done
{{ stty raw -echo <&1; tar -cz -C /results .; }} >{device}
reboot -f
"""


class Guest:
    """Steps run in order, as root, in /payload, with $T naming the tracefs folder."""

    def __init__(self, folder, machine="x86-64", memory_mib=512, kernel=KERNELS[0]):
        """`kernel` is for x86-64: arm64 has only 6.1."""
        self.corpus = (lambda name: corpus(f"arm64-{name}")) if machine == "arm64" else kernel.corpus
        self.folder = Path(folder)
        self.root = self.folder / "root"
        self.machine = MACHINES[machine]
        self.memory_mib = memory_mib
        self.steps = []
        for name in ("dev", "proc", "sys", "tmp", "payload", "results", "steps"):
            (self.root / name).mkdir(parents=True)
        (self.root / "tmp").chmod(0o1777)
        busybox = corpus("arm64-busybox") if machine == "arm64" else shutil.which("busybox")
        self.add(busybox, "/bin/busybox")
        self.write("/init", INIT.format(tracing=TRACING, device=self.machine["device"]))
        (self.root / "init").chmod(0o755)

    def _inside(self, path):
        inside = self.root / Path("/payload", path).relative_to("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        return inside

    def add(self, file, path=None):
        """Copies a file, by default to the path that it has here. Others count from /payload."""
        shutil.copy(file, self._inside(path or Path(file).absolute()))

    def add_program(self, program, path=None):
        """Copies a program of this machine, and the libraries that it loads."""
        self.add(program, path)
        for library in re.findall(r"(/\S+) \(0x", run("ldd", program, status=None).out):
            self.add(library)

    def add_sid_program(self, name):
        """Makes sid's perf or bpftrace a command, with its libraries apart from this machine's."""
        loader, *options, program = sid_command(name)
        libraries = re.findall(r"=> (/\S+) \(0x", run(loader, "--list", *options, program).out)
        for file in (loader, program, *libraries):
            self.add(file, f"/sid/{Path(file).name}")
        command = f'exec /sid/{loader.name} --library-path /sid /sid/{name} "$@"'
        self.write(f"/usr/bin/{name}", f"#!/bin/sh\n{command}\n")
        self._inside(f"/usr/bin/{name}").chmod(0o755)

    def add_module(self, module, path):
        """add_module("drivers/net/dummy.ko", path): the kernel's own, unpacked for insmod."""
        (file,) = (self.corpus("modules-bare") / "kernel").glob(module + "*")
        content = file.read_bytes()
        self._inside(path).write_bytes(lzma.decompress(content) if file.suffix == ".xz" else content)

    def write(self, path, text):
        self._inside(path).write_text(text)

    def step(self, name, script):
        self.write(f"/steps/{len(self.steps):04}", script + "\n")
        self.steps.append(name)

    def boot(self, *qemu_options, timeout=600):
        """Runs the steps, and gives the Result of each by its name."""
        initrd, console, archive = (self.folder / name for name in ("initrd", "console", "out.tgz"))
        files = "\0".join(str(path.relative_to(self.root)) for path in sorted(self.root.rglob("*")))
        run("cpio", "-o0", "-Hnewc", "-R0:0", "-O", initrd, stdin=files + "\0", cwd=self.root)
        run(
            *self.machine["qemu"],
            # With a thread for each CPU, one may run a stale int3 of code that another patches.
            *("-accel", "tcg,thread=single", "-m", self.memory_mib, "-nodefaults", "-nic", "none"),
            *("-display", "none", "-no-reboot", "-initrd", initrd),
            *("-kernel", self.corpus("vmlinuz")),
            *("-append", f"console={self.machine['console']} quiet panic=-1 no_timer_check cryptomgr.notests"),
            *("-serial", f"file:{console}", "-chardev", f"file,id=results,path={archive}"),
            *("-device", self.machine["port"] + ",chardev=results"),
            *qemu_options,
            timeout=timeout,
        )
        initrd.unlink()
        assert archive.stat().st_size, "the guest gave no results:\n" + _read(console)[-4000:]
        run("tar", "-xzf", archive, "-C", self.root / "results")
        return {name: self._result(number) for number, name in enumerate(self.steps)}

    def _result(self, number):
        stem = self.root / "results" / f"{number:04}"
        status, out, err = (_read(stem.with_suffix(end)) for end in (".status", ".out", ".err"))
        return Result(int(status), out, err)


def _read(path):
    return path.read_text(errors="surrogateescape")
