"""How often each point should fire, from gcov on an unoptimised build."""

import json
import re
from collections import Counter
from pathlib import Path

from .executions import Executions
from .programs import run

COVERAGE_RUNS = 3
# Only of a line that holds one simple statement is it plain how often it runs.
LINE_SHAPES = {
    "jump lines": r"return\b[^;{}]*|goto \w+|break|continue",
    "call lines": r"([\w.>\[\]*-]+ = )?[a-z_][a-z0-9_]*\([^;{}?]*\)",
}
KINDS = ["entries", "exits", *LINE_SHAPES]

Point = tuple[str, str]  # Its kind, and its spelling.


def line_kind(text: str) -> str | None:
    code = re.sub(r"(//|/\*).*", "", text).strip()
    return next((kind for kind, shape in LINE_SHAPES.items() if re.fullmatch(f"({shape});", code)), None)


def always_returning(program: Path) -> set[str]:
    """The functions that no longjmp or exit cuts short. gcov's "returned 100%" is rounded, so it cannot tell."""
    counted = Executions(program, counts_moves=False)
    unfinished: Counter[str] = Counter()
    code = run("objdump", "--disassemble", "--no-show-raw-insn", program)
    for start, name, body in re.findall(r"^(\w+) <(\w+)>:\n(.*?)\n\n", code, re.M | re.S):
        returns = sum(counted.runs[int(at, 16)] for at in re.findall(r"^ *(\w+):\tret", body, re.M))
        unfinished[name] += counted.runs[int(start, 16)] - returns
    return {name for name, calls in unfinished.items() if calls == 0}


def counts_of_unit(data: Path, always_return: set[str]) -> Counter[Point]:
    counts: Counter[Point] = Counter()
    for source in json.loads(run("gcov", "--json-format", "--stdout", data))["files"]:
        called = {f["name"]: f["execution_count"] for f in source["functions"] if f["execution_count"]}
        counts.update({("entries", name): calls for name, calls in called.items()})
        counts.update({("exits", f"{name}%exit"): called[name] for name in always_return & called.keys()})
        path = Path(source["file"])
        texts = dict(enumerate(path.read_text(errors="replace").split("\n"), 1)) if path.exists() else {}
        for line in source["lines"]:
            kind = line_kind(texts.get(line["line_number"], ""))
            if kind and line.get("function_name") in called:
                counts[kind, f"{path.name}:{line['line_number']}"] += line["count"]
    return counts


def counts_of_run(program: Path, always_return: set[str]) -> Counter[Point]:
    run(program)
    counts: Counter[Point] = Counter()
    for data in program.parent.glob("*.gcda"):
        counts.update(counts_of_unit(data, always_return))
        data.unlink()
    return counts


def true_counts(folder: Path, arguments: list[str], kind: str) -> dict[str, int]:
    """The points of one kind, in the functions that run, whose count is the same in each run."""
    saved = folder / "truth.json"
    if not saved.exists():
        run("gcc", "-O0", "--coverage", *arguments, "-o", folder / "coverage")
        run("gcc", "-O0", "-no-pie", *arguments, "-o", folder / "plain")
        always_return = always_returning(folder / "plain")
        first, *others = (counts_of_run(folder / "coverage", always_return) for _ in range(COVERAGE_RUNS))
        saved.write_text(json.dumps([[*p, n] for p, n in first.items() if all(o[p] == n for o in others)]))
    return {point: count for its_kind, point, count in json.loads(saved.read_text()) if its_kind == kind}


def confirmed_counts(folder: Path, arguments: list[str], kind: str) -> dict[str, int]:
    """Without the lines whose first instruction, in an unoptimised build, belies gcov's count."""
    counts = true_counts(folder, arguments, kind)
    if kind not in LINE_SHAPES:
        return counts
    program = folder / "unoptimised"
    if not program.exists():
        run("gcc", "-O0", "-g", "-no-pie", *arguments, "-o", program)
    counted = Executions(program, counts_moves=False)
    runs: Counter[str] = Counter()
    for function in run("objdump", "--disassemble", "--line-numbers", program).split("\n\n"):
        starts = re.findall(r"^/.*/([^/]+:\d+).*\n *(\w+):\t", function, re.M)
        runs.update({line: counted.runs[int(address, 16)] for line, address in reversed(starts)})
    return {line: count for line, count in counts.items() if runs.get(line, count) == count}
