"""What definitions would record, found by running the program under gdb, on any machine."""

import json
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .programs import symbol_addresses
from .running import run


@dataclass
class Machine:
    triple: str
    qemu: str
    word: int = 8
    order: str = "little"
    renamed: dict = field(default_factory=dict)  # From the kernel's register names to gdb's.


MACHINES = {
    "x86-64": Machine("x86_64-linux-gnu", "x86_64"),
    "i386": Machine("i686-linux-gnu", "i386", word=4),
    "aarch64": Machine("aarch64-linux-gnu", "aarch64"),
    "arm": Machine("arm-linux-gnueabihf", "arm", word=4, renamed={"fp": "r11", "ip": "r12"}),
    "ppc64le": Machine("powerpc64le-linux-gnu", "ppc64le"),
    "s390x": Machine("s390x-linux-gnu", "s390x", order="big"),
    "riscv64": Machine("riscv64-linux-gnu", "riscv64"),
}


@contextmanager
def started(program, name):
    """Gives the gdb commands that reach the program, stopped at its first instruction."""
    if name == "x86-64":
        yield ["handle SIGURG nostop noprint", "starti"]
        return
    machine = MACHINES[name]
    root = f"/usr/{machine.triple}"
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder, "gdb")
        with subprocess.Popen([f"qemu-{machine.qemu}", "-L", root, "-g", socket, program]) as qemu:
            while not socket.exists() and qemu.poll() is None:
                time.sleep(0.01)
            try:
                yield [f"set sysroot {root}", f"target remote {socket}"]
            finally:
                qemu.kill()


def replay(program, records, machine="x86-64", anchor="main"):
    """By event, the values of each hit. `records` are those of -D --json."""
    with started(program, machine) as start, tempfile.NamedTemporaryFile("w") as file:
        job = {
            "start": start,
            "records": records,
            "anchor": anchor,
            "anchor_address": symbol_addresses(program)[anchor],
            "is_x86": machine in ("x86-64", "i386"),
            **vars(MACHINES[machine]),
        }
        json.dump(job, file)
        file.flush()
        script = Path(__file__).with_name("replay_in_gdb.py")
        result = run(
            *("gdb-multiarch", "-nx", "-batch", "--readnever", "-x", script, program),
            env={"REPLAY_JOB": file.name},
            timeout=60,
        )
    assert "HITS" in result.out, result.out + result.err
    hits = {}
    for event, values in json.loads(result.out.partition("HITS")[2].split("\n")[0]):
        hits.setdefault(event, []).append(values)
    return hits
