"""Running dwfind on hostile input, with little memory and little time."""

import re
from functools import cache

from .running import DWFIND, run

MAX_BYTES = 2 * 10**9
MAX_SECONDS = 10


@cache
def is_sanitized():
    return bool(re.search(b"__[at]san_init", DWFIND.read_bytes()))


def capped(*arguments, status=None, seconds=MAX_SECONDS, **options):
    """Asserts an end with no signal. The time is that of the CPU, which a busy machine spares."""
    # A sanitizer reserves terabytes of addresses, and is slow.
    limits = [f"--cpu={seconds}", f"--as={MAX_BYTES}"]
    limits = [f"--cpu={10 * seconds}"] if is_sanitized() else limits
    result = run("prlimit", "--core=0", *limits, DWFIND, *arguments, status=status, **options)
    assert result.status in (0, 1, 2), f"{arguments}: {result.status}\n{result.err}"
    return result
