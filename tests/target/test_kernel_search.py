"""Finding kernels and modules."""

import os

import pytest
from support.debug_files import STORE, assert_reads_debuginfo, copy, keep_debug
from support.guest import Guest
from support.running import DWFIND, run

RELEASE = os.uname().release


@pytest.fixture
def module(build):
    return build("gcc -O2 -g -nostdlib -r -Wl,--build-id -ffunction-sections", STORE)


@pytest.mark.parametrize("packer", [["true"], ["xz"], ["zstd", "-q", "--rm"], ["gzip"]])
@pytest.mark.parametrize("debug_name", ["my-store.ko", "my-store.ko.debug"])
def test_installed_module(dwfind, module, tmp_path, packer, debug_name):
    folder = f"lib/modules/{RELEASE}/kernel/drivers"
    installed = copy(module, tmp_path / folder / "my-store.ko")
    run("strip", "--strip-debug", installed)
    run(*packer, installed)
    keep_debug(module, tmp_path / "usr/lib/debug" / folder / debug_name)
    assert_reads_debuginfo(dwfind, module, "--sysroot", tmp_path, "-m", "my_store")


@pytest.mark.parametrize(
    "vmlinux, folder",
    [
        ("usr/lib/debug/boot/vmlinux-9.9", "usr/lib/debug/lib/modules/9.9/kernel"),
        ("usr/lib/debug/lib/modules/9.9/vmlinux", "usr/lib/debug/lib/modules/9.9/kernel"),
        ("vmlinux", "drivers/misc"),
    ],
)
def test_module_beside_a_vmlinux(dwfind, build, module, tmp_path, vmlinux, folder):
    kernel = copy(build("gcc -O2 -g", STORE), tmp_path / vmlinux)
    copy(module, tmp_path / folder / "store.ko")
    (tmp_path / "modules.order").touch()
    assert_reads_debuginfo(dwfind, module, "-k", kernel, "-m", "store")


def test_running_kernel_refuses_another_build(dwfind, build, tmp_path):
    copy(build("gcc -O2 -g", STORE), tmp_path / f"boot/vmlinux-{RELEASE}")
    message = dwfind("--sysroot", tmp_path, "-P", "weigh", status=1).err
    assert f"vmlinux-{RELEASE} is from another build" in message and "-dbg" in message


@pytest.mark.guest
@pytest.mark.corpus
def test_in_a_real_kernel(kernel, tmp_path):
    (bare,) = kernel.corpus("modules-bare").rglob("dummy.ko*")
    release = kernel.corpus("modules").name
    guest = Guest(tmp_path, kernel=kernel)
    guest.add_program(DWFIND)
    guest.add(bare, f"/lib/modules/{release}/kernel/{bare.name}")
    guest.add_module("drivers/net/dummy.ko", "loadable.ko")
    debug = kernel.module("drivers/net/dummy.ko")
    guest.add(debug, f"/usr/lib/debug/lib/modules/{release}/kernel/dummy.ko")
    guest.step("kallsyms", "grep ' vfs_read$' /proc/kallsyms")
    guest.step("points", f"{DWFIND} -v --json -P vfs_read")
    guest.step("add", f"{DWFIND} -a vfs_read && cat $T/kprobe_events")
    guest.step("module", f"insmod loadable.ko && {DWFIND} -m dummy -D 'dummy_xmit skb'")
    results = guest.boot()
    (site,) = results["points"].records
    assert site["address"] == "0x" + results["kallsyms"].out.split()[0]
    assert f"/usr/lib/debug/boot/vmlinux-{release}" in results["points"].err
    assert "p:probe/vfs_read vfs_read" in results["add"].out, results["add"].err
    assert results["module"].lines == ["p:probe/dummy_xmit dummy:dummy_xmit+0 skb=%di:x64"]
