"""Big real inputs, which scripts/corpus fetches from Debian on first use."""

import functools
import os
from pathlib import Path

from .running import ROOT, run

# The tests move XDG_CACHE_HOME to an empty folder, so this does not follow it.
HOME = os.environ.get("DWFIND_CORPUS", Path.home() / ".cache" / "dwfind-corpus")


@functools.cache
def corpus(name):
    """corpus("vmlinux"): run scripts/corpus with no argument for the names."""
    fetched = run(ROOT / "scripts" / "corpus", name, env={"DWFIND_CORPUS": HOME}, timeout=3600)
    return Path(fetched.out.strip())
