"""Many queries, sites and arguments on sid's kernel, each against a query of dwfind's own."""

import random

from race import DWFIND, SEED, Command, Race, corpus, empty_cache, function_names, output_of, row

POINTS = 1000


def ours(*query: str) -> Command:
    return [DWFIND, "-k", corpus("sid-vmlinux"), *query]


@row
def global_argument() -> Race:
    pair = (ours("-D", "get_current jiffies_64"), ours("-D", "get_current $params"))
    return Race("`-D 'get_current jiffies_64'`", "the same with `$params`", [pair], goal=1 / 2)


@row
def points() -> Race:
    """The command makes one call for each option, all on one handle of the library."""
    names = function_names(corpus("sid-vmlinux"))
    options = [f"-P{name}" for name in random.Random(SEED).sample(names, POINTS)]
    pair = (ours("--no-cache", *options), ours("--no-cache", "-F"))
    return Race(f"{POINTS:,} `-P`, with no cache", "`dwfind -F`", [pair], runs=1, goal=1 / 4)


@row
def refusal() -> Race:
    pair = (ours("--max-probes", "10", "-D", "*"), ours("-F"))
    title = "`--max-probes 10 -D '*'`"
    return Race(title, "`dwfind -F`", [pair], goal=1 / 1.5, statuses=(0, 1), before_each=empty_cache)


@row
def completion() -> Race:
    output_of(*ours("-F"))
    pair = (ours("-F", "vfs_*"), ours("--no-cache", "-F", "vfs_*"))
    return Race("`-F 'vfs_*'`, with an index", "the same with no cache", [pair])
