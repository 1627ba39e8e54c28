"""Compiling the sources in testdata, and reading facts about the results with binutils."""

import shlex
import re
from pathlib import Path

from .running import ROOT, run

TESTDATA = ROOT / "testdata"


class Builder:
    """Builds each program once for the whole run. Tests must not change what it returns."""

    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def __call__(self, command, *sources, name="prog"):
        """build("gcc -O2 -g", "cases/icf/prog.c"): paths count from testdata."""
        key = (command, sources, name)
        if key not in self.built:
            output = self.folder / str(len(list(self.folder.iterdir()))) / name
            output.parent.mkdir()
            paths = [TESTDATA / source for source in sources]
            run(*shlex.split(command), *paths, "-o", output, cwd=output.parent)
            self.built[key] = output
        return self.built[key]

    def case(self, name):
        """The folder that testdata/cases/NAME/build.sh fills."""
        if name not in self.built:
            run("sh", TESTDATA / "cases" / name / "build.sh", self.folder / name)
            self.built[name] = self.folder / name
        return self.built[name]


def symbol_addresses(program):
    rows = (line.split() for line in run("nm", "--defined-only", program).lines)
    return {row[2]: int(row[0], 16) for row in rows if len(row) == 3}


def line_of(source, text):
    """The number of the only line of a source that holds `text`."""
    lines = Path(TESTDATA / source).read_text(errors="replace").split("\n")
    (number,) = (number for number, line in enumerate(lines, 1) if text in line)
    return number


def instructions(program, function, objdump="objdump"):
    """The address, file offset and text of each instruction."""
    listing = run(objdump, "-dF", "--no-show-raw-insn", f"--disassemble={function}", program).out
    start, offset = re.search(r"^(\w+) <\w+> \(File Offset: (\w+)\)", listing, re.M).groups()
    rows = re.findall(r"^ +(\w+):\t(.*)", listing, re.M)
    return [
        (int(at, 16), int(at, 16) - int(start, 16) + int(offset, 16), text) for at, text in rows
    ]
