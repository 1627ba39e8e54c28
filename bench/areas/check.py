"""A pass over all of the debuginfo."""

from race import DWFIND, Race, corpus, recent, row


@row
def kernel() -> Race:
    path = corpus("sid-vmlinux")
    pair = ([DWFIND, "--check", path], [*recent("llvm-dwarfdump"), "--statistics", path])
    return Race("`--check`", "`llvm-dwarfdump --statistics`", [pair], runs=1, goal=6)
