"""-a with -n, which is all that the tests may do to the machine that runs them."""

import pytest
from support.corpus import corpus


@pytest.fixture
def program(build):
    return build("gcc -O2 -g", "kernel/markers.c")


def test_it_shows_the_lines_of_the_definition(dwfind, program):
    probe = "dwfind_test:sold=sell count"
    records = dwfind("-n", "-a", probe, program, "--json").records
    assert [record["definition"] for record in records] == dwfind("-D", probe, program).lines
    expected = {"action": "add", "dry_run": True, "group": "dwfind_test", "event": "sold"}
    assert expected.items() <= records[0].items()
    assert dwfind("-n", "-a", probe, program).lines[0] == "Would add:"


def test_one_bad_probe_fails_them_all(dwfind, program):
    result = dwfind("-n", "-a", "sell", "-a", "no_such_function", program, status=1)
    assert result.out == "" and "no_such_function" in result.err


def test_a_name_is_used_once_unless_forced(dwfind, program):
    name = "e" * 63
    twice = ("-n", "-a", f"{name}=sell", "-a", f"{name}=main", program, "--json")
    assert "defined twice" in dwfind(*twice, status=1).err
    assert [record["event"] for record in dwfind(*twice, "-f").records] == [name, name[2:] + "_1"]


def test_a_program_of_another_machine_is_refused(dwfind, program):
    words = ("-n", "-a", "sell", "--sysroot", program.parent, "-x", "/" + program.name)
    assert "Use -D to write probes" in dwfind(*words, status=1).err


@pytest.mark.corpus
def test_a_module_of_another_kernel_is_refused(dwfind):
    module = corpus("arm64-modules") / "kernel/drivers/net/dummy.ko"
    assert "wrong places" in dwfind("-n", "-m", module, "-a", "dummy_xmit", status=1).err


@pytest.mark.parametrize("words", [("-d", "a &"), ("-l", "(a"), ("-d", "a", "b"), ("-f", "-l")])
def test_bad_usage(dwfind, words):
    assert dwfind("-n", *words, status=2).err.strip()
