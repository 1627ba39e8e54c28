"""The stacks of a running process with 100 threads, against today's gdb."""

import atexit
import functools
import subprocess
import time

from race import DWFIND, ROOT, Command, Race, empty_cache, output_of, recent, row, scratch

THREADS = 100
TITLE = f"`-p --stack`, {THREADS} threads"
PEER = "gdb's `thread apply all bt`"


@functools.cache
def process() -> "subprocess.Popen[str]":
    """One thread reads commands, one watches the clock, and the rest wait for a lock."""
    program = str(scratch("hung"))
    output_of("gcc", "-O2", "-g", "-pthread", str(ROOT / "testdata/live/hung.c"), "-o", program)
    command = [program, "watched", str(THREADS - 2)]
    started = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(started.communicate)
    assert started.stdout and started.stdout.readline()
    return started


def longest_pause() -> float:
    """In seconds, since the last call, as the process itself saw it."""
    watched = process()
    assert watched.stdin and watched.stdout
    time.sleep(0.02)
    print(file=watched.stdin, flush=True)
    return int(watched.stdout.readline()) / 1e6


def forget_pauses() -> None:
    longest_pause()


def pairs() -> list[tuple[Command, Command]]:
    pid = str(process().pid)
    settings = ["-iex", "set debug-file-directory /usr/lib/debug", "-iex", "set print frame-arguments none"]
    gdb = [*recent("gdb"), "-nx", "-batch", *settings, "-p", pid, "-ex", "thread apply all bt"]
    ours = [DWFIND, "-p", pid, "--stack"]
    for command in (ours, gdb):
        if output_of(*command).count(" take_lock ") != THREADS - 2:
            raise SystemExit(f"{' '.join(command)} does not show every stack")
    return [(ours, gdb)]


@row
def stacks() -> Race:
    return Race(TITLE, PEER, pairs(), goal=10)


@row
def first() -> Race:
    """With libc's debug file still to inflate."""
    return Race(f"{TITLE}, empty cache", PEER, pairs(), runs=1, before_each=empty_cache)


@row
def stopped() -> Race:
    title = f"{TITLE}: the time it is stopped"
    return Race(title, PEER, pairs(), runs=5, goal=20, before_each=forget_pauses, clock=longest_pause)
