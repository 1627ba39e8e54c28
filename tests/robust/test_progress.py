"""The progress bar, on a terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from support.perf_writer import Pipe
from support.programs import symbol_addresses
from support.running import DWFIND

# Where the total is not known, it is a count.
BAR = re.compile(r"[a-z ]+ (?:\[[# ]{20}\] +(\d+)%|\d+)\r\033\[K")


def on_terminal(*arguments, term="xterm"):
    """All that reaches a terminal that has both streams."""
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": term, "NO_COLOR": "1"}
    shown = b""
    with subprocess.Popen([DWFIND, *arguments], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        with suppress(OSError):  # That is how a terminal ends.
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


@pytest.fixture(params=["units", "files", "samples"])
def long_job(request, inputs, tmp_path):
    if request.param != "samples":
        return ["--check", *[inputs / "prog"] * (1 if request.param == "units" else 3)]
    recording, main = Pipe(), symbol_addresses(inputs / "prog")["main"]
    recording.map(inputs / "prog")
    for time in range(5000):
        recording.sample(time + 1, main)
    (tmp_path / "perf.data").write_bytes(recording.bytes)
    return ["--stack", tmp_path / "perf.data", "--format=folded"]


def test_the_bar_is_wiped_and_leaves_the_answer_alone(long_job):
    shown = on_terminal(*long_job)
    shares = [int(share or 0) for share in BAR.findall(shown)]
    assert shares and shares == sorted(shares) and shares[-1] <= 100
    assert BAR.sub("", shown) == on_terminal(*long_job, term="dumb")


def test_no_bar_when_quiet_or_piped(dwfind, long_job):
    assert "\r" not in on_terminal("-q", *long_job) + dwfind(*long_job, env={"TERM": "xterm"}).err
