"""What a row of bench/run is made of, and how it is measured. The rows are in bench/areas."""

import functools
import math
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DWFIND = str(Path(os.environ.get("DWFIND_BUILD", ROOT / "build")).resolve() / "dwfind")
SEED = 1
TIMEOUT_SECONDS = 300

Command = list[str]


@dataclass
class Race:
    """Pairs of dwfind's command and a peer's. With several pairs, times are geometric means.

    Each command runs once untimed, which fills the page cache and dwfind's own.
    """

    title: str
    peer_name: str
    pairs: list[tuple[Command, Command]]
    runs: int = 3
    goal: float | None = None  # How many times as fast as the peer dwfind must be.
    stdin: Path = Path(os.devnull)
    statuses: tuple[int, ...] = (0,)
    before_each: Callable[[], None] = lambda: None
    clock: Callable[[], float] | None = None  # Gives a run's seconds, in place of its own length.


Row = Callable[[], Race]
ROWS: dict[str, Row] = {}


def row(make: Row) -> Row:
    """Adds the row AREA.FUNCTION. The function is called only if the row is chosen."""
    ROWS[f"{make.__module__.rpartition('.')[2]}.{make.__name__}"] = make
    return make


@functools.cache
def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="dwfind-bench-")


def scratch(name: str) -> Path:
    """A path in a folder that is removed at exit."""
    return Path(_scratch_folder().name) / name


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def corpus(name: str) -> str:
    return output_of(str(ROOT / "scripts/corpus"), name).strip()


def recent(program: str) -> Command:
    """Today's version of a peer, from Debian sid, run on this machine's files."""
    libraries = f"{corpus('sid-root')}/usr/lib/x86_64-linux-gnu"
    loader = [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", libraries]
    return [*loader, f"{corpus('sid-root')}/usr/bin/{program}"]


@functools.cache
def code_symbols(path: str) -> list[tuple[int, int, str]]:
    """The start, size and name of each function."""
    rows = (line.split() for line in output_of("readelf", "-sW", path).splitlines())
    return [(int(r[1], 16), int(r[2], 0), r[7]) for r in rows if len(r) == 8 and r[3] == "FUNC"]


def function_names(path: str) -> list[str]:
    """Sorted, and without clones, padding and mangled names."""
    names = {name for _, _, name in code_symbols(path)}
    return sorted(n for n in names if "." not in n and not n.startswith(("__pfx_", "__pi_", "_R", "_Z")))


def empty_cache() -> None:
    shutil.rmtree(scratch("cache"), ignore_errors=True)


def evict(*paths: str | Path) -> None:
    """Drops these files from the page cache. Only pages that are on the disk can go."""
    for path in paths:
        with open(path, "rb") as file:
            os.fdatasync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _start(command: Command, race: Race) -> tuple["subprocess.Popen[bytes]", float]:
    race.before_each()
    with race.stdin.open("rb") as stdin:
        began = time.perf_counter()
        quiet = subprocess.DEVNULL
        return subprocess.Popen(command, stdin=stdin, stdout=quiet, stderr=quiet), began


def _seconds(command: Command, race: Race) -> float:
    process, began = _start(command, race)
    if process.wait() not in race.statuses:
        raise SystemExit(f"{' '.join(command)[:500]} ended with status {process.returncode}")
    return race.clock() if race.clock else time.perf_counter() - began


def _peak_megabytes(command: Command, race: Race) -> float:
    """Memory besides mapped files, sampled in a run of its own."""
    process, began = _start(command, race)
    kilobytes = 0
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("RssAnon:"):
                kilobytes = max(kilobytes, int(line.split()[1]))
        if time.perf_counter() - began > TIMEOUT_SECONDS:
            process.kill()
            raise SystemExit(f"{' '.join(command)[:500]} did not end")
        time.sleep(0.0005)
    return kilobytes / 1024


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {math.ceil(self.megabytes):,} MB"


def measure(race: Race) -> tuple[Cost, Cost]:
    """The costs of dwfind and of its peer."""
    times: tuple[list[float], list[float]] = ([], [])
    memory = [0.0, 0.0]
    for pair in race.pairs:
        for side, command in enumerate(pair):
            memory[side] = max(memory[side], _peak_megabytes(command, race))
        # In turns, so that a change in the machine's load meets both alike.
        rounds = [[_seconds(command, race) for command in pair] for _ in range(race.runs)]
        for side, measured in enumerate(zip(*rounds)):
            times[side].append(statistics.median(measured))
    ours, theirs = (Cost(statistics.geometric_mean(times[n]), memory[n]) for n in (0, 1))
    return ours, theirs
