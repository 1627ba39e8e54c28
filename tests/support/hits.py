"""How often sites would fire, counted as the benchmark counts it."""

import functools
import sys

from .running import ROOT

sys.path.append(str(ROOT / "bench"))
from hits.executions import Executions  # noqa: E402

executions = functools.cache(Executions)


def hits_of(program, sites):
    """`program` is no PIE, and `sites` are JSON records."""
    return sum(executions(program).hits(int(site["address"], 16), site["branch"]) for site in sites)
