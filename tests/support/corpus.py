"""Big real inputs, which scripts/corpus fetches from Debian on first use."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

from .running import ROOT, run

# The tests move XDG_CACHE_HOME to an empty folder, so this does not follow it.
HOME = os.environ.get("DWFIND_CORPUS", Path.home() / ".cache" / "dwfind-corpus")


@functools.cache
def _fetch(name):
    fetched = run(ROOT / "scripts" / "corpus", name, env={"DWFIND_CORPUS": HOME}, timeout=3600)
    return Path(fetched.out.strip())


@dataclass(frozen=True)
class Kernel:
    """One of Debian's x86-64 kernels: "6.1", "6.12" or "sid"."""

    FILES = ("vmlinux", "vmlinuz", "modules", "modules-bare", "linux-source")
    name: str

    def corpus(self, name):
        return _fetch(name if self.name == "6.1" else f"{self.name}-{name}")

    @property
    def vmlinux(self):
        return self.corpus("vmlinux")

    def module(self, path):
        """module("drivers/net/dummy.ko"), with its debuginfo."""
        return self.corpus("modules") / "kernel" / path


# Those that the fixture `kernel` gives. A test that names no kernel gets the first.
KERNELS = [Kernel(name) for name in os.environ.get("DWFIND_KERNELS", "6.1 6.12").split()]


def corpus(name):
    """corpus("vmlinux"): run scripts/corpus with no argument for the names."""
    return KERNELS[0].corpus(name) if name in Kernel.FILES else _fetch(name)


def sid_command(program):
    """The words that run one of sid's programs on this machine's files."""
    root = corpus("sid-root")
    libraries = root / "usr/lib/x86_64-linux-gnu"
    loader = libraries / "ld-linux-x86-64.so.2"
    return [loader, "--library-path", libraries, root / "usr/bin" / program]
