"""Running dwfind, its test drivers and the tools that it is compared with."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DWFIND_BUILD", ROOT / "build")).resolve()
DWFIND = BUILD / "dwfind"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def records(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


def run(*argv, status=0, stdin="", env=None, cwd=None, timeout=300):
    """Runs a program, and asserts its exit status unless `status` is None."""
    done = subprocess.run(
        [str(word) for word in argv],
        input=stdin if isinstance(stdin, bytes) else stdin.encode(),
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
        timeout=timeout,
        capture_output=True,
    )
    out, err = (text.decode(errors="surrogateescape") for text in (done.stdout, done.stderr))
    assert "Sanitizer" not in err and "runtime error:" not in err, err
    assert status is None or done.returncode == status, f"{argv}: {done.returncode}\n{out}\n{err}"
    return Result(done.returncode, out, err)


def run_dwfind(*arguments, **options):
    return run(DWFIND, *arguments, **options)


def run_driver(name, *arguments, **options):
    """Runs the program built from tests/drivers/NAME.c."""
    return run(BUILD / "tests" / name, *arguments, **options)
