"""Guests that run --trace."""

import re

from .running import DWFIND, run

# How often `calls sales` runs the lines of check().
LINE_COUNTS = {"number % 3 == 0": 10, "return -EINVAL": 3, "number > 7": 7, "return -ERANGE": 2, "sink += number": 5}
# A step shows what tracefs holds afterwards, which is to be what it held before.
STATE = "cat $T/dynamic_events $T/set_event $T/tracing_on $T/trace_clock; ls $T/instances"
HELPERS = """
# Waits until this many traces record.
armed() { until [ $(cat $T/instances/*/set_event 2>/dev/null | grep -c ^dwfind) -ge ${1:-1} ] &&
    ! grep -qs 0 $T/instances/dwfind*/tracing_on; do sleep 0.1; done; }
"""


def add_dwfind(guest):
    guest.add_program(DWFIND)
    guest.write("/usr/bin/dwfind", f'#!/bin/sh\nexec {DWFIND} "$@"\n')
    (guest.root / "usr/bin/dwfind").chmod(0o755)


def add_vmlinux(guest, vmlinux):
    """Where dwfind finds the running kernel's. Its relocations are a third of its size."""
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", vmlinux).out)[1]
    path = guest.root / f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"
    path.parent.mkdir(parents=True)
    objcopy = "aarch64-linux-gnu-objcopy" if "arm64" in vmlinux.name else "objcopy"
    run(objcopy, "--remove-relocations=*", vmlinux, path)


def run_steps(guest, steps, *qemu_options):
    """Gives each step's result. Its `left` is what the step changed in tracefs."""
    for name, script in steps.items():
        guest.write(f"/tmp/{len(guest.steps)}.sh", f"{HELPERS}\n{script}\n")
        guest.step(name, f"({STATE}) >/tmp/before; timeout -s KILL 120 sh /tmp/{len(guest.steps)}.sh")
        guest.step((name, "left"), f"({STATE}) | diff /tmp/before -")
    results = guest.boot(*qemu_options, timeout=900)
    for path in guest.root.glob("usr/lib/debug/.build-id/*/*"):
        path.unlink()
    for name in steps:
        results[name].left = results.pop((name, "left")).out
    return results
