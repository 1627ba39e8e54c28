"""Files that have a .BTF section and no DWARF."""

import lzma

import pytest
from support.btf import with_only_btf
from support.corpus import Kernel
from support.programs import instructions
from support.replay import replay
from support.running import ROOT, run

SOURCES = ("btf/shop.c", "btf/shelf.c")


@pytest.fixture(scope="module")
def shop(build, tmp_path_factory):
    return with_only_btf(build, "gcc -O2 -g", SOURCES, tmp_path_factory.mktemp("btf") / "shop")


def test_members_casts_and_containers(dwfind, shop):
    values = {
        "item->grid[5]": 6,
        "item->state": -1,
        "item->label:string": "tea",
        "item->shelf->height": 190,
        "((item_t *)opaque)->grid[1]": 2,
        "((struct item *)%si)->shelf->width": 80,
        "container_of(link, struct item, link)->grid[3]": 4,
        "item->small": -3 % 2**5,
    }
    records = dwfind(shop, "--json", "-D", " ".join(["sell", *values])).records
    assert replay(shop, records) == {"sell": [[*values.values()]]}


def test_the_result_has_its_type(dwfind, shop):
    assert dwfind(shop, "-D", "sell%return $retval:s").out.split()[-1] == "$retval:s16"
    assert "returns nothing" in dwfind(shop, "-D", "after_raised%return $retval").err


def test_an_answer_says_what_it_rests_on(dwfind, shop):
    (scope,) = dwfind(shop, "--json", "-V", "sell").records
    types = [each["type"] for each in scope["variables"]]
    assert "btf" in scope["notes"] and types == ["item_t*", "void*", "struct link*", "double"]
    assert f"from BTF: {shop}" in " ".join(dwfind(shop, "--why", "sell item").out.split())


def test_dwarf_wins(dwfind, build, shop, tmp_path):
    run("objcopy", f"--add-section=.BTF={shop}.btf", build("gcc -O2 -g", *SOURCES), tmp_path / "both")
    (scope,) = dwfind(tmp_path / "both", "--json", "-V", "sell").records
    assert "btf" not in scope["notes"] and "local" in [each["name"] for each in scope["variables"]]


@pytest.mark.parametrize(
    "probe, reason",
    [
        ("sell local", "no locals"),
        ("sell price", "%xmm0"),
        ("sell ((struct absent *)item)->a", "the BTF lacks a type"),
        ("cloned used", "clone"),
        ("twin right", "several functions bear its name"),
        ("after_flexible last", "do not settle"),
        ("after_raised last", "do not settle"),
    ],
)
def test_refusals(dwfind, shop, probe, reason):
    assert reason in dwfind(shop, "-D", probe, status=1).err


def test_only_an_entry_has_parameters(dwfind, shop):
    second = instructions(shop, "sell")[1][0]
    assert "only at a function's entry" in dwfind(shop, "-D", f"{second:#x} item", status=1).err


def test_clang_may_have_dropped_a_parameter(dwfind, build, tmp_path):
    program = with_only_btf(build, "clang-19 -O2 -gdwarf-4", SOURCES, tmp_path / "shop")
    assert "clang may drop" in dwfind(program, "-D", "cloned used").err
    assert "clang may drop" not in dwfind(program, "-D", "sell item").err


def test_unusable_sections(dwfind, build, shop, tmp_path):
    linked = build("gcc -O2 -gbtf", *SOURCES)
    assert "several objects" in dwfind(linked, "-D", "sell item", status=1).err
    (tmp_path / "cut").write_bytes(shop.with_suffix(".btf").read_bytes()[:100])
    run("objcopy", f"--update-section=.BTF={tmp_path}/cut", shop, tmp_path / "shop")
    assert "is damaged" in dwfind(tmp_path / "shop", "-D", "sell item", status=1).err
    dwfind(tmp_path / "shop", "-D", "sell %di")


@pytest.mark.corpus
def test_a_module_needs_its_own_kernel(dwfind, kernel, tmp_path):
    module = tmp_path / "loop.ko"
    (bare,) = kernel.corpus("modules-bare").rglob("loop.ko*")
    module.write_bytes(lzma.decompress(bare.read_bytes()) if bare.suffix == ".xz" else bare.read_bytes())
    probe = ("-D", "lo_ioctl cmd bdev->bd_disk->disk_name:string")
    described = dwfind("-m", kernel.module("drivers/block/loop.ko"), *probe).out
    assert dwfind("-k", kernel.vmlinux, "-m", module, *probe).out == described
    assert "name that kernel too" in dwfind("-m", module, *probe, status=1).err
    other = Kernel("6.12" if kernel.name == "6.1" else "6.1")
    assert "of another build" in dwfind("-k", other.vmlinux, "-m", module, *probe, status=1).err


@pytest.mark.corpus
def test_the_error_names_the_module(dwfind, kernel):
    message = dwfind("-k", kernel.vmlinux, "-P", "lo_ioctl", status=1).err
    assert "in the module loop" in message and "-m loop" in message


@pytest.mark.corpus
def test_a_kernels_btf_agrees_with_its_dwarf(kernel):
    report = run(ROOT / "bench/btf-fetches", kernel.vmlinux, "--count", 60).lines
    counts = {what: int(count) for count, what in (line.split(maxsplit=1) for line in report)}
    assert counts["parameters that are equal"] > 60 and counts["members that are equal"] > 20
