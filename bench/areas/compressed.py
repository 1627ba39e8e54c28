"""A C++ library whose debug file is compressed, as distributions ship them."""

from race import DWFIND, Command, Race, corpus, empty_cache, recent, row

NAME = "MonClient::authenticate"


def pair() -> tuple[Command, Command]:
    library = f"{corpus('rados')}/usr/lib/x86_64-linux-gnu/ceph/libceph-common.so.2"
    debug_dir = f"{corpus('rados')}/usr/lib/debug"
    gdb = [*recent("gdb"), "-nx", "-batch", "-iex", f"set debug-file-directory {debug_dir}"]
    ours = [DWFIND, "--debug-dir", debug_dir, "-x", library, "-P", NAME]
    return ours, [*gdb, "-ex", f"info line {NAME}", library]


@row
def first() -> Race:
    title = "`-P` in libceph-common, first"
    return Race(title, "gdb's `info line`", [pair()], runs=1, before_each=empty_cache)


@row
def later() -> Race:
    return Race("`-P` in libceph-common, later", "gdb's `info line`", [pair()], runs=1)
