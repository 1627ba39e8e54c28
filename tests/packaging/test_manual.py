"""Holds the manual pages and the links in the docs against the program and its source."""

import functools
import re

import pytest
from support.running import ROOT, run

LONG_OPTION = r"--[a-z][a-z-]*"
PAGES = sorted(page.name for page in (ROOT / "man").iterdir())


@functools.cache
def rendered(page):
    environment = {"MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
    return run("man", "--warnings=w", "--local-file", ROOT / "man" / page, env=environment)


def section(title, page="dwfind.1"):
    return re.search(rf"^{title}\n(.*?)^\S", rendered(page).out, re.M | re.S)[1]


def words_of(text):
    return set(re.findall(r"[\w?-]+", text))


def found_in_source(pattern, folder):
    text = "".join(path.read_text() for path in (ROOT / folder).rglob("*.[ch]"))
    found = set(re.findall(pattern, text))
    assert found, pattern
    return found


@pytest.mark.parametrize("page", PAGES)
def test_a_page_renders_without_warnings(page):
    assert rendered(page).err == ""
    assert max(map(len, rendered(page).lines)) <= 80


def test_the_first_page_leads_to_the_others_and_none_leads_nowhere():
    def cited(page):
        found = re.findall(r"((?:lib)?dwfind[a-z0-9-]*)\((\d)\)", rendered(page).out)
        return {f"{name}.{number}" for name, number in found}

    assert cited("dwfind.1") | {"dwfind.1"} == set(PAGES)
    assert set().union(*map(cited, PAGES)) == set(PAGES)


def test_the_options_are_those_of_the_help(dwfind):
    manual = section("ACTIONS") + section("OPTIONS")
    usage = dwfind("--help").out
    assert set(re.findall(LONG_OPTION, manual)) == set(re.findall(LONG_OPTION, usage))
    for pair in re.findall(rf"^  (-., {LONG_OPTION})", usage, re.M):
        assert pair in manual


def test_each_rule_is_listed_under_its_severity(dwfind):
    rules = section("DEFECTS", "dwfind-checks.7")
    parts = re.split(r"^ +(Error|Warning|Note)s mean", rules, flags=re.M)
    assert {
        code: severity.lower()
        for severity, text in zip(parts[1::2], parts[2::2])
        for code in re.findall(r"^ {5,7}([a-z]+(?:-[a-z]+)+)\b", text, re.M)
    } == {rule["code"]: rule["severity"] for rule in dwfind("--list-rules", "--json").records}


@pytest.mark.parametrize(
    "page, folder, pattern",
    [
        ("dwfind-points.7", "src", r'site_add_note\([^";]*"([a-z-]+)"'),
        ("dwfind-addresses.7", "src/address", r'note_prepend\([^";]*"([a-z-]+)"'),
        ("dwfind-stacks.7", "src/stack", r'note_prepend\([^";]*"([a-z-]+)"'),
        ("dwfind-stacks.7", "src/stack", r'\[DWFIND_(?:METHOD|STACK)_\w+\] = \{?"([a-z-]+)"'),
        ("dwfind-checks.7", "src/explain", r'"([a-z]+(?:-[a-z0-9]+)+)"'),
        ("dwfind-json.7", "src/cli", r'\brecord_\w+\(\w+, "([a-z]\w*)"'),
        ("dwfind.1", "src", r'getenv\("(?!HOME)(\w+)"'),
    ],
)
def test_each_code_and_key_is_described(page, folder, pattern):
    assert found_in_source(pattern, folder) - words_of(rendered(page).out) == set()


def test_the_library_page_names_each_header_and_only_real_calls():
    page = rendered("libdwfind.3").out
    headers = {path.name for path in (ROOT / "include/dwfind").iterdir()}
    assert set(re.findall(r"dwfind/(\w+\.h)", page)) == headers
    name = r"\bdwfind_\w+"
    assert set(re.findall(name, page)) <= found_in_source(name, "include")


def test_the_paths_that_a_contributor_is_given_exist():
    paths = re.findall(r"`((?:src|tests|testdata|scripts|man|docs|include)/[\w./-]*)`", (ROOT / "CONTRIBUTING.md").read_text())
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_links_lead_to_files():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
