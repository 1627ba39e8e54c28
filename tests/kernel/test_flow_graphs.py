"""Flow graphs: exits as the source has them, and dominators against their definition."""

import functools
import re

import pytest
from support.corpus import corpus
from support.running import run, run_driver

LISTS = ("next", "taken", "dominator", "post_dominator", "before_return", "loops")
FLAGS = "-fno-reorder-blocks-and-partition -fPIC -shared -Wl,-Bsymbolic"
CLANG = "clang -fPIC -shared -fuse-ld=lld -nostdlib -Wl,-Bsymbolic"
OPTIMISED = [f"gcc -O2 {FLAGS}", f"{CLANG} -O2", f"aarch64-linux-gnu-gcc -O2 {FLAGS}"]
OBJECTS = [
    "gcc -O2 -fno-reorder-blocks-and-partition -c -ffunction-sections",
    "aarch64-linux-gnu-gcc -O2 -c",
]
OTHERS = [
    f"gcc -O0 -fjump-tables {FLAGS}",
    f"gcc -Os {FLAGS}",
    "gcc -O1 -fno-pie -no-pie -nostartfiles -Wl,--unresolved-symbols=ignore-all,-e,tail",
    f"{CLANG} -O0",
    f"{CLANG} -O2 --target=aarch64-linux-gnu -isystem /usr/aarch64-linux-gnu/include",
]


@functools.cache
def graph(file, function):
    nodes = {}
    for line in run_driver("flow", file, function).lines:
        node = dict(field.split("=") for field in line.split(" "))
        node.update({key: {int(at, 16) for at in node[key].split(",")[:-1]} for key in LISTS})
        if node["padding"] == "0":
            nodes[int(node["address"], 16)] = node
    return nodes


def exits(file, function):
    nodes = graph(file, function).values()
    return {(node["exit"], node["callee"]) for node in nodes if node["exit"]}


@pytest.mark.parametrize("command", OPTIMISED + OBJECTS)
def test_exits_have_kinds_and_callees(build, command):
    file = build(command, "kernel/exits.c")
    assert exits(file, "inside") == {("return", "")}
    assert exits(file, "tail") == {("tail-call", "inside")}
    assert exits(file, "imported_tail") == {("tail-call", "outside")}
    assert exits(file, "indirect_tail") == {("indirect-tail-call", "")}
    assert exits(file, "checked") == {("return", ""), ("no-return-call", "abort"), ("trap", "")}


@pytest.mark.parametrize("form", ["thunk-extern -c", "thunk -shared -fPIC"])
def test_thunks_are_seen_through(build, form):
    kind, rest = form.split(" ", 1)
    flags = f"-fcf-protection=none -mindirect-branch={kind} -mfunction-return={kind} {rest}"
    file = build(f"gcc -O2 {flags}", "kernel/exits.c")
    assert exits(file, "inside") == {("return-thunk", "")}
    assert exits(file, "indirect_tail") == {("indirect-tail-call", "")}


@pytest.mark.parametrize("command", OPTIMISED + OTHERS)
def test_each_switch_leads_to_its_cases_and_no_further(build, command):
    nodes = graph(build(command, "kernel/exits.c"), "switches").values()
    assert not any(node["orphan"] == "1" for node in nodes)
    assert sorted(len(node["next"]) for node in nodes if len(node["next"]) > 2) == [14, 15]


def reached(nodes, start, avoided):
    seen, pending = set(), [start]
    while pending:
        at = pending.pop()
        if at not in seen and at != avoided:
            seen.add(at)
            pending += nodes[at]["next"]
    return seen


@pytest.mark.parametrize("command", OPTIMISED[::2])
def test_dominators_and_loops_meet_their_definitions(build, command):
    nodes = graph(build(command, "kernel/exits.c"), "switches")
    ends = {at for at, node in nodes.items() if node["exit"]}
    returns = {at for at in ends if nodes[at]["exit"] == "return"}
    assert returns < ends
    backwards = {at: {"next": [one for one in nodes if at in nodes[one]["next"]]} for at in nodes}
    backwards.update({"ends": {"next": ends}, "returns": {"next": returns}})
    for key, edges, root in [
        ("dominator", nodes, min(nodes)),
        ("post_dominator", backwards, "ends"),
        ("before_return", backwards, "returns"),
    ]:
        everything = reached(edges, root, None)
        for above in nodes:
            expected = everything - reached(edges, root, above) | {above}
            assert {at for at, node in nodes.items() if above in node[key]} == expected, key
    for at, node in nodes.items():
        assert bool(node["loops"]) == any(at in reached(nodes, each, None) for each in node["next"])
    assert max(len(node["loops"]) for node in nodes.values()) >= 2


@pytest.mark.corpus
@pytest.mark.parametrize("kernel", ["vmlinux", "arm64-vmlinux"])
def test_a_kernel_has_a_way_to_all_its_code(kernel):
    """These have jump labels, WARN()s, fix-ups and feature tests."""
    file = corpus(kernel)
    own = "switch_mm_irqs_off" if kernel == "vmlinux" else "do_madvise"
    for function in ("vfs_read", "kfree", "filldir64", "kfree_skb_reason", own):
        nodes = graph(file, function).values()
        assert nodes and not any(node["orphan"] == "1" for node in nodes), function
        assert "unknown" not in {node["exit"] for node in nodes}, function


@pytest.mark.corpus
def test_a_module_calls_what_its_relocations_name():
    module = corpus("modules") / "kernel/arch/x86/kernel/msr.ko"
    listing = run("objdump", "-dr", module).out.split("<msr_read>:")[1].split("\n\n")[0]
    named = set(re.findall(r"R_X86_64_PLT32\s+(\w+)-0x4", listing)) - {"__x86_return_thunk"}
    nodes = graph(module, "msr_read").values()
    assert len(named) > 2 and named == {node["callee"] for node in nodes} - {""}
    assert "return-thunk" in {node["exit"] for node in nodes}
