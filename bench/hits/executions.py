"""How often each instruction of an optimised build runs, and which way each condition goes."""

import json
import re
from collections import Counter
from pathlib import Path

from .programs import run

CARRY, PARITY, ZERO, SIGN, OVERFLOW = 0x1, 0x4, 0x40, 0x80, 0x800
NEGATIONS = {"ae": "b", "a": "be", "ge": "l", "g": "le"}


def condition_holds(suffix: str, flags: int) -> bool:
    """For the x86 condition that objdump spells `suffix`."""
    if suffix.startswith("n") or suffix in NEGATIONS:
        return not condition_holds(NEGATIONS.get(suffix, suffix[1:]), flags)
    if suffix in ("l", "le"):
        return bool(flags & SIGN) != bool(flags & OVERFLOW) or (suffix == "le" and bool(flags & ZERO))
    return bool(flags & {"b": CARRY, "be": CARRY | ZERO, "e": ZERO, "s": SIGN, "o": OVERFLOW, "p": PARITY}[suffix])


class Executions:
    """Callgrind counts instructions and jumps. It ignores conditional moves, so ptrace reads their flags."""

    def __init__(self, program: Path, counts_moves: bool = True) -> None:
        # valgrind 3.19 cannot read all of DWARF 5.
        self.program = program.with_suffix(".bare")
        self.runs: Counter[int] = Counter()
        self.taken: Counter[int] = Counter()
        profile = program.with_suffix(".callgrind")
        if not profile.exists():
            run("strip", "--strip-debug", program, "-o", self.program)
            counted = ["--dump-instr=yes", "--collect-jumps=yes", "--skip-plt=no", f"--callgrind-out-file={profile}"]
            plainly = ["--dump-line=no", "--compress-pos=no", "--compress-strings=no"]
            run("valgrind", "--tool=callgrind", *counted, *plainly, self.program)
        self.read_profile(profile)
        if counts_moves:
            self.count_moves(program.with_suffix(".moves"))

    def read_profile(self, profile: Path) -> None:
        is_own, previous = False, ""
        for line in profile.read_text().splitlines():
            if line.startswith("ob="):
                is_own = line.endswith(f"/{self.program.name}")
            elif is_own and line.startswith("0x"):
                address, *costs = line.split()
                # A jump to another function counts as a call, and this line has the callee's cost.
                if jumps := re.match(r"(?:jcnd|calls)=(\d+)", previous):
                    self.taken[int(address, 16)] += int(jumps[1])
                elif costs:
                    self.runs[int(address, 16)] += int(costs[0])
            previous = line

    def count_moves(self, saved: Path) -> None:
        if not saved.exists():
            code = run("objdump", "--disassemble", "--no-show-raw-insn", self.program)
            found = re.findall(r"^ *(\w+):\t(?:cmov|set)(\w+)", code, re.M)
            suffixes = {address: suffix for address, suffix in found if self.runs[int(address, 16)]}
            reader = saved.parent / "read_flags"
            run("gcc", "-O2", Path(__file__).with_name("read_flags.c"), "-o", reader)
            moved: Counter[str] = Counter()
            for line in run(reader, self.program, stdin="\n".join(suffixes)).splitlines():
                address, flags, count = line.split()
                moved[address] += int(count) * condition_holds(suffixes[address], int(flags, 16))
            saved.write_text(json.dumps(moved))
        self.taken.update({int(address, 16): count for address, count in json.loads(saved.read_text()).items()})

    def hits(self, address: int, branch: str | None) -> int:
        if branch is None:
            return self.runs[address]
        return self.taken[address] if branch == "taken" else self.runs[address] - self.taken[address]
