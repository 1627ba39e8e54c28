"""Runs the examples in the README's console blocks, and compares what they print."""

import os
import re

import pytest
from support.corpus import corpus
from support.running import BUILD, ROOT, run


def examples():
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    for command, output in re.findall(r"^\$ (.*)\n((?:(?![$#] ).*\n)*)", "".join(blocks), re.M):
        marks = [pytest.mark.corpus] if "vmlinux" in command else []
        yield pytest.param(command, output, marks=marks, id=command)


def portable(text):
    """Leaves out what depends on the build: numbers, and which lines of a listing have one."""
    text = re.sub(r"^ [ \d]{6}  ", "", text, flags=re.M)
    return " ".join(re.sub(r"\b(0x[0-9a-f]+|\d+)\b", "N", text).split())


@pytest.mark.parametrize("command, shown", list(examples()))
def test_example(command, shown, tmp_path):
    """In what the README shows, "..." stands for any text."""
    (tmp_path / "build").symlink_to(BUILD)
    if "vmlinux" in command:
        (tmp_path / "vmlinux").symlink_to(corpus("vmlinux"))
    path = {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    status = 1 if "dwfind: error:" in shown else 0
    printed = run("sh", "-c", f"{command} 2>&1", env=path, cwd=tmp_path, status=status).out
    pattern = ".*".join(re.escape(part.strip()) for part in portable(shown).split("..."))
    assert re.fullmatch(pattern, portable(printed)), printed
