"""dwfind's decoder of line programs gives the rows that libdw's does."""

import pytest
from support.running import run_driver


@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -O0 -gdwarf-2",
        "gcc -O2 -gdwarf-4 -ffunction-sections",
        "gcc -O2 -gdwarf-5 -gdwarf64",
        "gcc -O2 -g -gno-as-loc-support",
        "gcc -O2 -g -flto",
        "clang-19 -O2 -gdwarf-4",
        "clang-19 -O2 -gdwarf-5",
        "arm-linux-gnueabihf-gcc -O2 -g",
        "riscv64-linux-gnu-gcc -O2 -g",
        "s390x-linux-gnu-gcc -O2 -g",
    ],
)
def test_rows_equal_those_of_libdw(build, compiler):
    program = build(compiler, "address/returns.c")
    own, libdw = (sorted(run_driver("line_rows", by, program).lines) for by in ("own", "libdw"))
    assert len(own) > 10 and own == libdw
