"""Holds the manual pages and the links in the docs against the program and its source."""

import functools
import re

import pytest
from support.running import ROOT, run

LONG_OPTION = r"--[a-z][a-z-]*"


@functools.cache
def rendered(page):
    environment = {"MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
    return run("man", "--warnings=w", "--local-file", ROOT / "man" / page, env=environment)


def section(title):
    pages = rendered("dwfind.1").out + rendered("dwfind-trace.7").out
    return "".join(re.findall(rf"^{title}\n(.*?)^\S", pages, re.M | re.S))


def words_of(text):
    return set(re.findall(r"[\w?-]+", text))


def found_in_source(pattern, folder):
    text = "".join(path.read_text() for path in (ROOT / folder).rglob("*.[ch]"))
    found = set(re.findall(pattern, text))
    assert found, pattern
    return found


@pytest.mark.parametrize("page", ["dwfind.1", "libdwfind.3", "dwfind-trace.7"])
def test_a_page_renders_without_warnings(page):
    assert rendered(page).err == ""
    assert max(map(len, rendered(page).lines)) <= 80


def test_the_options_are_those_of_the_help(dwfind):
    manual = section("ACTIONS") + section("OPTIONS")
    usage = dwfind("--help").out
    assert set(re.findall(LONG_OPTION, manual)) == set(re.findall(LONG_OPTION, usage))
    for pair in re.findall(rf"^  (-., {LONG_OPTION})", usage, re.M):
        assert pair in manual


def test_each_rule_is_listed_under_its_severity(dwfind):
    parts = re.split(r"^ +(Error|Warning|Note)s mean", section("DIAGNOSIS"), flags=re.M)
    assert {
        code: severity.lower()
        for severity, text in zip(parts[1::2], parts[2::2])
        for code in re.findall(r"^ {5,7}([a-z]+(?:-[a-z]+)+)\b", text, re.M)
    } == {rule["code"]: rule["severity"] for rule in dwfind("--list-rules", "--json").records}


@pytest.mark.parametrize(
    "title, folder, pattern",
    [
        ("LINES AND SITES", "src", r'site_add_note\([^";]*"([a-z-]+)"'),
        ("ADDRESSES", "src", r'note_prepend\([^";]*"([a-z-]+)"'),
        ("STACKS", "src/stack", r'\[DWFIND_(?:METHOD|STACK)_\w+\] = \{?"([a-z-]+)"'),
        ("DIAGNOSIS", "src/explain", r'"([a-z]+(?:-[a-z0-9]+)+)"'),
        ("JSON", "src/cli", r'\brecord_\w+\(\w+, "(\w+)"'),
        ("ENVIRONMENT", "src", r'getenv\("(?!HOME)(\w+)"'),
    ],
)
def test_each_code_and_key_is_described(title, folder, pattern):
    assert found_in_source(pattern, folder) - words_of(section(title)) == set()


def test_the_library_page_names_each_header_and_only_real_calls():
    page = rendered("libdwfind.3").out
    headers = {path.name for path in (ROOT / "include/dwfind").iterdir()}
    assert set(re.findall(r"dwfind/(\w+\.h)", page)) == headers
    name = r"\bdwfind_\w+"
    assert set(re.findall(name, page)) <= found_in_source(name, "include")


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
