"""A function and the line that declares it are one point: the same sites, notes and values."""

import pytest
from support.corpus import corpus
from support.programs import line_of

KEYS = ["address", "function", "callers", "notes", "messages", "variables"]


def scopes(dwfind, file, point):
    records = dwfind(file, "--json", "--max-probes=9999", "-V", point).records
    return [{key: record[key] for key in KEYS} for record in records]


@pytest.mark.parametrize(
    "case, file, function, note",
    [("icf", "prog-lld", "apples", "folded"), ("changed_args", "prog", "weigh", "clone")],
)
def test_both_spellings_have_the_note(dwfind, build, case, file, function, note):
    program = build.case(case) / file
    (definition,) = dwfind(program, "--json", "-F", function).records
    by_name = scopes(dwfind, program, function)
    assert note in by_name[0]["notes"]
    assert scopes(dwfind, program, f"prog.c:{definition['decl_line']}") == by_name


def test_two_calls_that_start_at_one_address_give_the_first_one(dwfind, build):
    program = build("gcc -O2 -g", "entries/spellings.c")
    line = line_of("entries/spellings.c", "bin *next_of(")
    by_name = scopes(dwfind, program, "next_of")
    (site,) = by_name
    assert "inexact-count" in site["notes"]
    assert site["callers"][0]["line"] == line_of("entries/spellings.c", "next_of(first)")
    assert site["variables"][0]["fetch"].startswith("%di")
    assert scopes(dwfind, program, f"spellings.c:{line}") == by_name
    assert "inexact-count" in scopes(dwfind, program, "next_of:2")[0]["notes"]


@pytest.mark.corpus
def test_a_value_is_that_of_the_call_that_the_site_names(dwfind):
    by_name = scopes(dwfind, corpus("vmlinux"), "file_inode")
    assert scopes(dwfind, corpus("vmlinux"), "linux/fs.h:1353") == by_name
    # Lines 273 and 274 pass file_in and file_out, the first and the third parameter.
    site = next(s for s in by_name if s["callers"][0]["file"].endswith("fs/remap_range.c")
                and s["callers"][0]["line"] in (273, 274))  # fmt: skip
    register = {273: "%di", 274: "%dx"}[site["callers"][0]["line"]]
    assert site["variables"][0]["fetch"].startswith(register)


@pytest.mark.corpus
def test_a_function_that_one_macro_makes_with_its_caller_is_entered_once(dwfind):
    """BPF_CALL_5 makes both, so the rows of the wrapper look like entries of the body."""
    sites = dwfind("-k", corpus("arm64-vmlinux"), "--json", "-P", "____bpf_skb_load_bytes_relative").records
    assert [site["symbol"] for site in sites].count("bpf_skb_load_bytes_relative") == 1
