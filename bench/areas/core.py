"""The values in a core."""

from race import DWFIND, Race, corpus, output_of, recent, row, scratch

# Calls that pass through C at each level give a stack of about a hundred frames.
CRASH = """
import os, signal
def descend(depth):
    return sorted([depth], key=lambda n: descend(n - 1)) if depth else os.kill(os.getpid(), signal.SIGSEGV)
descend(8)
"""


@row
def full() -> Race:
    program, core = corpus("python"), str(scratch("python.core"))
    script = ["-ex", "set environment PYTHONHOME /usr", "-ex", "run", "-ex", f"generate-core-file {core}"]
    output_of("gdb", "-nx", "-batch", "-readnever", *script, "--args", program, "-S", "-c", CRASH)
    settings = ["-iex", "set auto-load off", "-iex", "set debug-file-directory /usr/lib/debug"]
    gdb = ["env", f"PYTHONHOME={corpus('sid-root')}/usr", *recent("gdb"), "-nx", "-batch", *settings]
    pair = ([DWFIND, "--stack", core, "--full"], [*gdb, "-ex", "bt full", program, core])
    return Race("`--stack --full`, a core of python3.11d", "gdb's `bt full`", [pair], runs=5, goal=10)
