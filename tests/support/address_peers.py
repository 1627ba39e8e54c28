"""What llvm-symbolizer and readelf say about addresses, in a form that compares with dwfind's."""

import json
import os
import random
import re

from .running import run, run_dwfind


def function_ranges(program):
    rows = (line.split() for line in run("nm", "-S", "--defined-only", program).lines)
    sized = (row for row in rows if len(row) == 4 and row[2] in "tTwW")
    starts = {(int(row[0], 16), int(row[1], 16)) for row in sized}
    return [range(start, start + size) for start, size in sorted(starts)]


def random_code_addresses(program, count):
    ranges = function_ranges(program)
    chance = random.Random(1)
    chosen = chance.choices(ranges, [len(code) for code in ranges], k=count)
    return [chance.choice(code) for code in chosen]


def as_input(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def _frame(function, file, line, column):
    return function, file and os.path.basename(file), line or 0, column or 0


def own_chains(program, addresses, *options):
    arguments = ("-A", "-", "--json", "--no-demangle", *options, program)
    records = run_dwfind(*arguments, stdin=as_input(addresses), status=None).records
    return [[_frame(**frame) for frame in record["frames"]] for record in records]


def llvm_chains(program, addresses):
    """None where it has no line. It names the outermost frame by symbol, so suffixes are cut."""
    command = ("llvm-symbolizer-19", f"--obj={program}", "--output-style=JSON", "--no-demangle")
    chains = []
    for line in run(*command, stdin=as_input(addresses)).lines:
        frames = json.loads(line)["Symbol"]
        chain = [
            _frame(
                each["FunctionName"].split(".")[0], each["FileName"], each["Line"], each["Column"]
            )
            for each in frames
        ]
        chains.append(chain if frames[0]["FileName"] else None)
    return chains


def readelf_cfi_rows(program):
    """{address: {column: rule}} for each row of each FDE, without the columns that read "u"."""
    rows, cie_rows, columns, owner, code = {}, {}, [], None, None
    for line in run("readelf", "--debug-dump=frames-interp,no-follow-links", "-W", program).lines:
        if found := re.match(r"(\w+) \w+ \w+ CIE", line):
            owner, code = found[1], None
        elif found := re.search(r"FDE cie=(\w+) pc=(\w+)\.\.(\w+)", line):
            code = range(int(found[2], 16), int(found[3], 16))
            if code:
                rows[code.start] = cie_rows.get(found[1], {})
        elif line.lstrip().startswith("LOC"):
            columns = line.split()[1:]
        elif re.match(r"[0-9a-f]{8,16} (?!ZERO)", line):
            address, *rules = re.sub(r"r\d+ \((\w+)\)", r"\1", line).split()
            row = {name: rule for name, rule in zip(columns, rules, strict=True) if rule != "u"}
            if code is None:
                cie_rows[owner] = row
            elif int(address, 16) in code:
                rows[int(address, 16)] = row
    return rows


def _as_readelf(rule):
    offset = f"{rule['offset'] or 0:+}"
    words = {"same-value": "s", "expression": "exp", "val-expression": "vexp"}
    return {
        **words,
        "offset": "c" + offset,
        "val-offset": "v" + offset,
        "register": rule["source"],
    }.get(rule["rule"])


def own_cfi_rows(program, addresses):
    """The same form, for the rows that dwfind has at those addresses."""
    rows = {}
    for record in run_dwfind(
        "--cfi", "-", "--json", program, stdin=as_input(addresses), status=None
    ).records:
        row = {rule["register"]: _as_readelf(rule) for rule in record["registers"]}
        row["ra"] = _as_readelf(record["return_address"])
        row["CFA"] = "exp" if record["cfa"]["expression"] else record["cfa"]["text"]
        rows[int(record["address"], 16)] = {name: rule for name, rule in row.items() if rule}
    return rows
