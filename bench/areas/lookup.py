"""One query on sid's kernel, against today's perf."""

import functools
import random
import subprocess
from pathlib import Path

from race import DWFIND, SEED, Command, Race, corpus, evict, function_names, output_of, recent, row, scratch

SAMPLED_FUNCTIONS = 5


def target() -> Command:
    return ["-k", corpus("sid-vmlinux"), "-s", corpus("sid-linux-source")]


def ours(*query: str) -> Command:
    return [DWFIND, *target(), *query]


def perf(*query: str) -> Command:
    return [*recent("perf"), "probe", *target(), *query]


@functools.cache
def random_listings() -> list[tuple[Command, Command]]:
    """Of functions that perf can list."""
    names = function_names(corpus("sid-vmlinux"))
    random.Random(SEED).shuffle(names)
    listed = (n for n in names if subprocess.run(perf("-L", n), capture_output=True).returncode == 0)
    sample = [next(listed) for _ in range(SAMPLED_FUNCTIONS)]
    return [(ours("-L", name), perf("-L", name)) for name in sample]


@row
def first() -> Race:
    title = f"`-L`, {SAMPLED_FUNCTIONS} random functions, with no index"
    return Race(title, "`perf probe -L`", random_listings())


@row
def indexed() -> Race:
    output_of(*ours("-F"))
    return Race("The same with an index", "`perf probe -L`", random_listings(), goal=100)


@row
def cold() -> Race:
    """The debug file and dwfind's cache come from the disk; programs and sources do not."""
    output_of(*ours("-F"))
    files = [Path(corpus("sid-vmlinux")), *scratch("cache/dwfind").iterdir()]
    pair = (ours("-L", "vfs_read"), perf("-L", "vfs_read"))
    title = "`-L vfs_read`, with an index and a cold page cache"
    return Race(title, "`perf probe -L`", [pair], before_each=lambda: evict(*files))


@row
def lines() -> Race:
    """Against this machine's perf, since that of sid refuses a range of lines."""
    query = ("-L", "fs/namei.c:130-200")
    pair = (ours(*query), ["perf", "probe", *target(), *query])
    return Race(f"`{' '.join(query)}`", "Debian 12's `perf probe -L`", [pair])


@row
def definition() -> Race:
    query = ("-D", "vfs_read file count")
    return Race("`-D 'vfs_read file count'`", "`perf probe -D`", [(ours(*query), perf(*query))])


@row
def why() -> Race:
    pair = (ours("--why", "vfs_read"), ours("-P", "vfs_read"))
    return Race("`--why vfs_read`", "`dwfind -P`", [pair], runs=15)
