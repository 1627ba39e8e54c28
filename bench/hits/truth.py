"""How often each point should fire, from gcov on an unoptimised build."""

import json
import re
from collections import Counter
from pathlib import Path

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


def counts_of_unit(data: Path) -> Counter[Point]:
    summary = run("gcov", "--branch-probabilities", "--stdout", data)
    always_return = set(re.findall(r"^function (\S+) called \d+ returned 100%", summary, re.M))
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


def counts_of_run(program: Path) -> Counter[Point]:
    run(program)
    counts: Counter[Point] = Counter()
    for data in program.parent.glob("*.gcda"):
        counts.update(counts_of_unit(data))
        data.unlink()
    return counts


def true_counts(folder: Path, arguments: list[str], kind: str) -> dict[str, int]:
    """The points of one kind, in the functions that run, whose count is the same in each run."""
    saved = folder / "truth.json"
    if not saved.exists():
        run("gcc", "-O0", "--coverage", *arguments, "-o", folder / "coverage")
        first, *others = (counts_of_run(folder / "coverage") for _ in range(COVERAGE_RUNS))
        saved.write_text(json.dumps([[*p, n] for p, n in first.items() if all(o[p] == n for o in others)]))
    return {point: count for its_kind, point, count in json.loads(saved.read_text()) if its_kind == kind}
