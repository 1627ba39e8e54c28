"""What -D says about places whose fate in Debian's kernels is known."""

import re

import pytest
from support.corpus import corpus
from support.running import run

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize(
    ("point", "reason"),
    [
        ("start_kernel", "__init"),
        ("do_int3", "blacklist"),
        ("native_sched_clock", "notrace"),
        ("do_syscall_64", "noinstr"),
        ("entry_SYSCALL_64", "entry code"),
        ("__switch_to%return", "notrace|another task"),
    ],
)
def test_a_refusal_has_its_reason(dwfind, point, reason):
    result = dwfind("-k", corpus("vmlinux"), "-D", point, status=1)
    assert result.out == "" and re.search(reason, result.err)


# On arm64, a function's own code follows the two instructions that ftrace patches.
@pytest.mark.parametrize(
    ("kernel", "origin", "skip"), [("vmlinux", "_text", 0), ("arm64-vmlinux", "_stext", 8)]
)
def test_a_name_that_is_not_unique_counts_from_the_start(dwfind, kernel, origin, skip):
    rows = [line.split() for line in run("nm", "--defined-only", corpus(kernel)).lines]
    (start,) = (int(address, 16) for address, _, name in rows if name == origin)
    bearers = {
        f"{origin}+{int(at, 16) + skip - start}" for at, _, name in rows if name == "type_show"
    }
    places = {line.split()[1] for line in dwfind("-k", corpus(kernel), "-D", "type_show").lines}
    assert len(bearers) > 1 and bearers <= places


def test_a_clone_is_named_as_kallsyms_has_it(dwfind):
    assert " do_sysinfo.isra.0+0" in dwfind("-k", corpus("vmlinux"), "-D", "do_sysinfo").out


def test_a_name_that_a_module_bears_twice_means_only_its_first_bearer(dwfind):
    module = corpus("modules") / "kernel/fs/fat/fat.ko"
    rows = (line.split() for line in run("nm", "--no-sort", "--defined-only", module).lines)
    symbols = [(name, int(address, 16)) for address, _, name in rows]
    bearers = {address for name, address in symbols if name == "init_once"}
    first = dict(reversed(symbols))
    places = re.findall(r" fat:(\S+)\+(\d+)", dwfind("-m", module, "-D", "init_once").out)
    assert len(bearers) == 2
    assert {first[anchor] + int(offset) for anchor, offset in places} == bearers


def test_init_code_of_a_module_only_gets_a_warning(dwfind):
    result = dwfind(
        "-m", corpus("modules") / "kernel/drivers/net/dummy.ko", "-D", "dummy_init_module"
    )
    assert re.search(r" dummy:(dummy_)?init_module\+0", result.out)
    assert "before the module is loaded" in result.err


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("function", "reason"),
    [("start_kernel", "__init"), ("do_syscall_64", "noinstr"), ("vfs_read", None)],
)
def test_a_listing_says_where_no_line_takes_a_probe(dwfind, function, reason):
    errors = dwfind("-k", corpus("vmlinux"), "-L", function).err
    warnings = [line for line in errors.splitlines() if "takes no probe" in line]
    assert [reason in line for line in warnings] == ([True] if reason else [])
