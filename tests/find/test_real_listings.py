"""-L, -P and -F on a distribution's kernel and Python. universal-ctags says where functions end."""

import json
import os
import random
import re
from pathlib import Path

import pytest
from support.bug_97060 import unmark_declarations
from support.corpus import corpus
from support.running import run

pytestmark = pytest.mark.corpus

SAMPLE_SIZE = int(os.environ.get("DWFIND_KERNEL_SAMPLE", 100))


def list_kernel(dwfind, names, *options, image=None):
    queries = [word for name in names for word in ("-L", name)]
    return dwfind(
        "-k",
        image or corpus("vmlinux"),
        "-s",
        corpus("linux-source"),
        *options,
        *queries,
        timeout=1800,
    )


def tagged_ends(paths):
    options = [
        "--output-format=json",
        "--fields=+ne",
        "--language-force=C",
        "--kinds-C=f",
        "--sort=no",
    ]
    tags = map(json.loads, run("ctags", *options, "-o", "-", *paths).lines)
    return {(tag["path"], tag["name"], tag["line"]): tag["end"] for tag in tags if "end" in tag}


def test_getname_flags_is_listed_whole(dwfind):
    source = corpus("linux-source") / "fs/namei.c"
    body = re.search(r"^getname_flags\(.*?^}$", source.read_text(), re.M | re.S)[0]
    title, *lines = list_kernel(dwfind, ["getname_flags"], "--strict").lines
    assert title == f"<getname_flags@{source}:0>"
    assert [line[9:] for line in lines] == body.split("\n")


def test_a_system_call_ends_with_its_body(dwfind):
    source = corpus("linux-source") / "fs/read_write.c"
    body = re.search(r"^SYSCALL_DEFINE3\(read,.*?^}$", source.read_text(), re.M | re.S)[0]
    for name in ("__x64_sys_read", "__do_sys_read"):
        lines = list_kernel(dwfind, [name], "--strict").lines[1:]
        assert [line[9:] for line in lines] == body.split("\n")


def test_lines_of_a_merged_function_do_not_stretch_a_listing(dwfind):
    (record,) = list_kernel(dwfind, ["xfrm4_esp_rcv"], "--json").records
    key = record["source"], record["function"], record["decl_line"]
    assert record["end_line"] == tagged_ends([record["source"]])[key]


def test_unmarked_prototypes_change_nothing(dwfind, tmp_path):
    names = ["getname_flags", "kmalloc", "list_add", "schedule", "xen_has_pv_nic_devices"]
    broken = unmark_declarations(corpus("vmlinux"), tmp_path / "vmlinux")
    listing = list_kernel(dwfind, names, image=broken).out
    broken.unlink()
    assert re.findall(r"^<(\w+)@", listing, re.M) == names
    assert listing == list_kernel(dwfind, names).out


def test_random_functions_end_at_their_closing_braces(dwfind):
    rng = random.Random(1)
    functions = [f for f in dwfind("--json", "-F", "-k", corpus("vmlinux")).records if f["file"]]
    sample = rng.sample([f for f in functions if f["copies"]], SAMPLE_SIZE // 2)
    sample += rng.sample([f for f in functions if not f["copies"]], SAMPLE_SIZE // 2)
    result = list_kernel(dwfind, [f["function"] for f in sample], "--json")
    assert "does not match" not in result.err
    listed = {(r["function"], r["file"], r["decl_line"]): r for r in result.records}
    records = [listed[f["function"], f["file"], f["decl_line"]] for f in sample]

    tree = corpus("linux-source")
    for record in records:
        parts = Path(record["file"]).parts[1:]
        in_tree = any(tree.joinpath(*parts[n:]).is_file() for n in range(len(parts)))
        assert bool(record["source"]) == in_tree, record["file"]
    ends = tagged_ends({record["source"] for record in records if record["source"]})
    plain = [
        (r, ends[key])
        for r in records
        if (key := (r["source"], r["function"], r["decl_line"])) in ends
    ]
    wrong = [
        (record["function"], record["end_line"], end)
        for record, end in plain
        if record["end_line"] != end
    ]
    with_source = sum(bool(record["source"]) for record in records)
    print(
        f"{len(records)} listed, {with_source} with source, {len(plain)} plain, {len(wrong)} wrong"
    )
    assert len(plain) > SAMPLE_SIZE // 2 and not wrong


def test_python_answers_without_source(dwfind):
    python = corpus("python")
    (listing,) = dwfind("--json", "-L", "PyList_Append", python).records
    assert listing["file"].endswith("Objects/listobject.c") and listing["source"] is None
    assert len(listing["lines"]) > 2
    symbol = next(line for line in run("nm", "-D", python).lines if line.endswith(" PyList_Append"))
    sites = dwfind("--json", "-P", "PyList_Append", python).records
    assert int(symbol.split()[0], 16) in {int(site["address"], 16) for site in sites}
    assert "PyList_Append" in dwfind("-F", "PyList_*", python).lines
