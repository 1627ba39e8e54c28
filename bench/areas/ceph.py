"""ceph-osd, a C++ program with 620 MB of DWARF, against the release and against today's gdb."""

import functools

from race import DWFIND, ROOT, Command, Race, corpus, output_of, recent, row, scratch


def program() -> str:
    return f"{corpus('ceph-osd')}/usr/bin/ceph-osd"


def debug_dir() -> str:
    return f"{corpus('ceph-osd')}/usr/lib/debug"


def ask(command: str, *query: str) -> Command:
    return [command, "--debug-dir", debug_dir(), "-x", program(), *query]


@functools.cache
def release() -> str:
    """Built outside the cache, which each row empties."""
    script = str(ROOT / "scripts/compare-release")
    return output_of("env", f"XDG_CACHE_HOME={scratch('release')}", script, "--build-only").strip()


def against_release(title: str, *query: str, status: int = 0) -> Race:
    pair = (ask(DWFIND, *query), ask(release(), *query))
    return Race(f"{title} in ceph-osd", "dwfind 0.1.0", [pair], runs=1, goal=2, statuses=(status,))


@row
def typo() -> Race:
    return against_release("A typo", "-P", "handle_osd_mapp", status=1)


@row
def functions() -> Race:
    return against_release("`-F`", "-F")


@row
def common_name() -> Race:
    return against_release("`-P size`", "-P", "size")


@row
def refusal() -> Race:
    pair = (ask(DWFIND, "--max-probes", "10", "-D", "*"), ask(DWFIND, "-F"))
    title = "`--max-probes 10 -D '*'` in ceph-osd"
    return Race(title, "`dwfind -F`", [pair], runs=1, goal=1 / 1.5, statuses=(0, 1))


@row
def point() -> Race:
    name = "OSD::handle_osd_map"
    gdb = [*recent("gdb"), "-nx", "-batch", "-iex", f"set debug-file-directory {debug_dir()}"]
    pair = (ask(DWFIND, "-P", name), [*gdb, "-ex", f"info line {name}", program()])
    return Race(f"`-P {name}` in ceph-osd", "gdb's `info line`", [pair], runs=1)
