"""Programs that run addr2line or llvm-symbolizer, with dwfind in that place and with today's tool."""

import functools
import os
import random
import shlex
from pathlib import Path

from race import DWFIND, ROOT, SEED, Command, Race, code_symbols, corpus, output_of, recent, row, scratch

FRAMES = 3
SCRIPT = "import json, re\nfor n in range(1000): re.sub('1', '2', json.dumps(sorted(map(str, range(n % 200)))))"


@functools.cache
def folders() -> list[Path]:
    """One with dwfind under the tools' names, and one with the tools. Both go through a shell."""
    ours, theirs, links = (scratch(name) for name in ("ours", "theirs", "links"))
    for folder in (ours, theirs, links):
        folder.mkdir()
    for tool in ("addr2line", "llvm-symbolizer"):
        (links / tool).symlink_to(DWFIND)
        for folder, command in ((ours, [str(links / tool)]), (theirs, recent(tool))):
            (folder / tool).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (folder / tool).chmod(0o755)
    return [ours, theirs]


def with_each(*client: str) -> list[tuple[Command, Command]]:
    ours, theirs = (
        ["env", f"PATH={each}:{os.environ['PATH']}", f"ASAN_SYMBOLIZER_PATH={each}/llvm-symbolizer", *client]
        for each in folders()
    )
    return [(ours, theirs)]


def kernel_frames() -> list[str]:
    """With the sizes that a kernel prints, which reach to the next symbol."""
    symbols = sorted(code_symbols(corpus("vmlinux")))
    sized = [(name, after[0] - start) for (start, size, name), after in zip(symbols, symbols[1:]) if size > 64]
    chosen = random.Random(SEED).sample([each for each in sized if each[1] > 0 and "." not in each[0]], FRAMES)
    return [f"{name}+0x20/{size:#x}" for name, size in chosen]


@row
def asan() -> Race:
    program = str(scratch("crash"))
    output_of("clang", "-O1", "-g", "-fsanitize=address", str(ROOT / "testdata/reports/crash.c"), "-o", program)
    return Race("As `llvm-symbolizer`: an ASan report", "`llvm-symbolizer`", with_each(program, "heap"), statuses=(1,))


@row
def perf_report() -> Race:
    data = str(scratch("python.data"))
    output_of("perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock:u", "-o", data, corpus("python"), "-c", SCRIPT)
    pairs = with_each("perf", "report", "-i", data, "--stdio", "--sort", "srcline")
    return Race("As `addr2line`: `perf report --sort srcline`", "`addr2line`", pairs, runs=1)


@row
def faddr2line() -> Race:
    script = f"{corpus('sid-linux-source')}/scripts/faddr2line"
    pairs = with_each("bash", script, corpus("vmlinux"), *kernel_frames())
    return Race(f"As `addr2line`: `faddr2line`, {FRAMES} frames", "`addr2line`", pairs, runs=1)


@row
def decode_stacktrace() -> Race:
    log = scratch("oops")
    log.write_text("".join(f"[    2.5]  {frame}\n" for frame in kernel_frames()))
    pairs = with_each("bash", f"{corpus('sid-linux-source')}/scripts/decode_stacktrace.sh", corpus("vmlinux"))
    return Race(f"As `addr2line`: `decode_stacktrace.sh`, {FRAMES} frames", "`addr2line`", pairs, runs=1, stdin=log)
