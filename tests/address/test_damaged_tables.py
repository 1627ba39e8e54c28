"""Random damage to the tables that -A and --cfi decode never ends in a crash or a hang."""

import os
import random
import re

import pytest
from support.address_peers import as_input, function_ranges
from support.running import run

ROUNDS = int(os.environ.get("DWFIND_DAMAGE_ROUNDS", "40"))


@pytest.mark.parametrize(
    "section, action, flags",
    [
        (".debug_line", "-A", ""),
        (".debug_info", "-A", ""),
        (".debug_rnglists", "-A", ""),
        (".eh_frame", "--cfi", ""),
        (".debug_frame", "--cfi", "-fno-asynchronous-unwind-tables"),
    ],
)
def test_each_query_still_gets_an_answer_or_a_reason(
    dwfind, build, tmp_path, section, action, flags
):
    program = build(f"gcc -O2 -g {flags}", "address/returns.c")
    found = re.search(rf" {section} +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", program).out)
    start, size = (int(number, 16) for number in found.groups())
    addresses = [address for code in function_ranges(program) for address in code[::3]]
    chance = random.Random(section)
    for _ in range(ROUNDS):
        damaged = bytearray(program.read_bytes())
        for _ in range(chance.randint(1, 6)):
            damaged[start + chance.randrange(size)] = chance.choice(
                [0, 0xFF, chance.randrange(256)]
            )
        (tmp_path / "damaged").write_bytes(damaged)
        result = dwfind(
            "--json",
            action,
            "-",
            tmp_path / "damaged",
            stdin=as_input(addresses),
            status=None,
            timeout=60,
        )
        assert result.status in (0, 1)
        assert len(result.records) + result.err.count("dwfind: error:") == len(addresses)
