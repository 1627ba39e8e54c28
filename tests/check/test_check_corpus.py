"""--check and --why on Debian's kernel, healthy and with GCC bug 97060, and on Python."""

from pathlib import Path

import pytest
from support.bug_97060 import unmark_declarations
from support.corpus import corpus

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize("name", ["vmlinux", "python"])
def test_healthy_files_have_no_errors(dwfind, name):
    assert dwfind("--check", "--only=error", "--json", corpus(name)).records == []


def test_the_padded_functions_of_an_arm64_kernel_are_no_defect(dwfind):
    kernel = corpus("arm64-vmlinux")
    assert dwfind("--check", "--only=error,symbol-mismatch", "--json", kernel).records == []


def test_a_kernel_with_bug_97060(dwfind, tmp_path):
    kernel = unmark_declarations(corpus("vmlinux"), tmp_path / "vmlinux")
    text = dwfind("--why", "getname_flags", kernel).out
    found = dwfind("--check", "--only=error", "--json", kernel, status=1).records
    kernel.unlink()

    assert "include/linux/fs.h" in text and "fs/namei.c" in text and "97060" in text
    assert {record["code"] for record in found} == {"unmarked-declaration"}
    accused = {(record["function"], Path(record["file"] or "").name) for record in found}
    assert ("getname_flags", "fs.h") in accused
    definitions = {
        ("getname_flags", "namei.c"),
        ("xen_has_pv_nic_devices", "platform-pci-unplug.c"),  # Folded.
        ("arch_smt_update", "cpu.c"),  # Folded, weak and overridden.
        ("native_save_fl", "irqflags.h"),  # extern inline.
    }
    assert not accused & definitions
