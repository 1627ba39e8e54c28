"""Names, addresses and paths as people think of them."""

import pytest
from support.corpus import Kernel
from support.guest import Guest
from support.programs import TESTDATA
from support.running import DWFIND, run


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["openat", "sys_openat"])
def test_a_system_call_leads_to_its_functions(dwfind, kernel, name):
    error = dwfind("-k", kernel.vmlinux, "-P", name, status=1).err
    assert "__x64_sys_openat" in error and "-P '__do_sys_openat'" in error


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["kmalloc", "alloc_pages"])
def test_an_allocator_that_became_a_macro_leads_to_its_function(dwfind, name):
    error = dwfind("-k", Kernel("6.12").vmlinux, "-P", name, status=1).err
    assert f"a macro, around {name}_noprof" in error


def test_units_of_rust_do_not_put_the_blame_on_clang(dwfind, build):
    library = build.case("rust_names") / "libyard.so"
    assert "clang" not in dwfind(library, "-P", "no_such_function", status=1).err


@pytest.mark.parametrize("prefix", [str(TESTDATA), f"{TESTDATA}/"])
def test_a_source_map_to_nothing_drops_its_prefix(dwfind, build, prefix):
    program = build("gcc -O2 -g", "cases/icf/prog.c")
    mapped = (program, f"--source-map={prefix}=")
    for point in ("pears", "cases/icf/prog.c:9", f"{TESTDATA}/cases/icf/prog.c:9"):
        (site,) = dwfind(*mapped, "--json", "-P", point).records
        assert site["file"] == "cases/icf/prog.c"
    (answer,) = dwfind(*mapped, "--json", "-A", "pears").records
    assert answer["frames"][0]["file"] == "cases/icf/prog.c"
    assert dwfind(*mapped, "-L", "pears").out == dwfind(program, "-L", "pears").out


def test_only_the_running_kernel_has_an_offset_to_work_out(dwfind, build):
    program = build("gcc -O2 -g", "cases/icf/prog.c")
    result = dwfind(program, "--kaslr-offset=auto", "-A", "0x1000", status=1)
    assert "running kernel's build ID" in result.err


@pytest.mark.guest
def test_the_offset_of_the_running_kernel(kernel, tmp_path):
    guest = Guest(tmp_path, kernel=kernel)
    guest.add_program(DWFIND)
    run("strip", "--strip-debug", kernel.vmlinux, "-o", tmp_path / "vmlinux")
    guest.add(tmp_path / "vmlinux", "vmlinux")
    address = "0x$(grep ' vfs_read$' /proc/kallsyms | cut -d' ' -f1)"
    ask = f"{DWFIND} -k vmlinux -A {address}"
    guest.step("auto", f"{ask} --kaslr-offset=auto")
    guest.add_module("drivers/net/dummy.ko", "dummy.ko")
    in_module = f"{DWFIND} -k vmlinux -A 0x$(grep -w dummy_xmit /proc/kallsyms | cut -d' ' -f1)"
    guest.step("module", f"insmod dummy.ko; {in_module} --kaslr-offset=auto")
    guest.step("any boot", in_module)
    guest.step("hidden", f"echo 2 >/proc/sys/kernel/kptr_restrict; {ask} --kaslr-offset=auto")
    results = guest.boot()
    assert results["auto"].status == 0 and "vfs_read+0" in results["auto"].out
    assert results["module"].status == 0 and "dummy_xmit+0" in results["module"].out
    assert results["any boot"].status == 1 and "dummy:.text+0x" in results["any boot"].out + results["any boot"].err
    assert "hides its addresses" in results["hidden"].err
