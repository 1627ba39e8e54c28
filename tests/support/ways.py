"""The lines that the functions of testdata/paths/ways.c really run, as gdb steps through them."""

import functools
import re
from pathlib import Path

from .programs import TESTDATA
from .running import run

SOURCE = "paths/ways.c"
TEXT = dict(enumerate((TESTDATA / SOURCE).read_text().split("\n"), 1))
FUNCTIONS = ["guards", "helped", "chosen", "looped", "moved", "nested", "plain", "forwards", "split"]
HELPERS = ["check_all", "check_mode"]


def compile_ways(build, compiler, more=""):
    outside = build(f"{compiler} -c", "paths/outside.c", name="outside.o")
    return build(f"{compiler} -g -no-pie {more} {outside}", SOURCE)


def statements(lines):
    return [line for line in lines if not re.fullmatch(r"\s*([{}]|case .*:|default:|\w+:)", TEXT[line])]


@functools.cache
def stepped(build):
    """By function, the lines of each call in the order of their ends, with those of its helpers."""
    program = compile_ways(build, "gcc -O0", "-DSTEPPED")
    stops = run("gdb", "-nx", "-batch", "-x", Path(__file__).with_name("gdb_steps.py"), program).out
    calls = {name: [] for name in FUNCTIONS + HELPERS}
    stack = []
    for depth, name, line in re.findall(r"^STOP (\d+) (\w+) (\d+)", stops, re.M):
        depth, line = int(depth), int(line)
        while len(stack) > depth + 1 or (len(stack) > depth and stack[-1]["name"] != name):
            left = stack.pop()
            calls[left["name"]].append(statements(left["lines"]))
            if left["name"] in HELPERS:
                stack[-1]["lines"] += left["lines"]
        if len(stack) == depth:
            stack.append({"name": name, "lines": [], "line": None})
        # After a call, gdb stops again in the line that made it.
        if line != stack[-1]["line"]:
            stack[-1]["lines"].append(line)
        stack[-1]["line"] = line
    return calls
