"""From addresses to the source, on sid's kernel."""

import random

from race import DWFIND, SEED, Race, code_symbols, corpus, recent, row, scratch

ADDRESSES = 100_000


@row
def one() -> Race:
    kernel = corpus("sid-vmlinux")
    address = next(f"{start + 5:#x}" for start, _, name in code_symbols(kernel) if name == "vfs_read")
    pair = ([DWFIND, "-k", kernel, "-A", address], [*recent("llvm-symbolizer"), "--obj", kernel, address])
    return Race("`-A`, one address", "`llvm-symbolizer`", [pair], runs=5)


@row
def batch() -> Race:
    kernel = corpus("sid-vmlinux")
    chance = random.Random(SEED)
    symbols = code_symbols(kernel)
    chosen = chance.choices(symbols, weights=[size for _, size, _ in symbols], k=ADDRESSES)
    addresses = scratch("addresses")
    addresses.write_text("".join(f"{start + chance.randrange(size):#x}\n" for start, size, _ in chosen))
    ours = [DWFIND, "--no-cache", "-k", kernel, "-A", "-"]
    pair = (ours, [*recent("llvm-symbolizer"), "--obj", kernel])
    return Race(f"`-A`, {ADDRESSES:,} addresses", "`llvm-symbolizer`", [pair], goal=15, stdin=addresses)
