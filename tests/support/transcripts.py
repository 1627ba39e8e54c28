"""The console blocks of the README and the guide: their commands, and what these must print.

A command after `$` runs here, and one after `#` in a guest. In output, "..." stands for any text.
"""

import os
import re
import shutil
from dataclasses import dataclass

from .running import BUILD, ROOT, run

GUIDE = ROOT / "docs/guide.md"
README = ROOT / "README.md"
# What depends on the build or on the run.
VARYING = [
    r"\b0x[0-9a-f]{2,}\b",
    r"(?<=\w)\+\d+(?= |>|$)",  # An offset from a symbol.
    r"\d+(?=  \w| signal )|(?<= )\d+/(?=\d)",  # The ID of a thread, or the number of a listed line.
    r"(?<=after )[\d.]+ .?s\b",
    r"(?<=\.c:)\d{3,}",  # A line of the kernel.
]


def portable(text):
    for pattern in VARYING:
        text = re.sub(pattern, "", text, flags=re.M)
    return " ".join(text.split())


@dataclass
class Example:
    prompt: str
    command: str
    shown: str

    def check(self, result):
        """A listing may number other lines with another compiler."""
        shown, printed = self.shown, result.out
        if " -L " in self.command:
            shown, printed = (re.sub(r"^ [ \d]{6}  ", "", text, flags=re.M) for text in (shown, printed))
        pattern = ".*".join(re.escape(part.strip()) for part in portable(shown).split("..."))
        assert re.fullmatch(pattern, portable(printed)), f"{self.command}\n{result.out}"
        assert result.status == int("dwfind: error:" in shown or "is refused:" in shown), self.command

    @property
    def script(self):
        return f"exec 2>&1; {self.command}"

    def run(self, folder):
        environment = {"PATH": f"{BUILD}:{os.environ['PATH']}", "GOCACHE": folder.parent / "go-cache"}
        return run("sh", "-c", self.script, env=environment, cwd=folder, status=None)


def examples(text, prompt):
    blocks = "".join(re.findall(r"```console\n(.*?)```", text, re.S))
    found = re.findall(r"^([$#]) (.*)\n((?:(?![$#] ).*\n)*)", blocks, re.M)
    return [Example(*parts) for parts in found if parts[0] == prompt]


def guide_jobs():
    return dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", GUIDE.read_text(), re.M))


def copy_guide_programs(folder):
    return shutil.copytree(ROOT / "testdata/guide", folder / "guide")


def add_guide(guest):
    """Builds the programs as the guide does. Their sources keep their paths."""
    folder = copy_guide_programs(guest.folder)
    for example in examples(GUIDE.read_text(), "$"):
        if example.command.startswith(("gcc", "go build")):
            example.check(example.run(folder))
    for file in folder.iterdir():
        if file.suffix:
            guest.add(file)
        else:
            guest.add_program(file, file.name)
