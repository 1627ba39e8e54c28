"""The library's words are for any caller, so the command's flags come only from its remedies."""

import re

from support.running import ROOT

TOKEN = re.compile(r"""/\*.*?\*/|'(?:\\.|[^'\\])+'|((?:"(?:\\.|[^"\\])*"\s*)+)""", re.S)


def strings_of(path):
    """Adjacent literals are joined. What stands in backticks is another tool's command."""
    for literals in filter(None, TOKEN.findall(path.read_text())):
        text = "".join(re.findall(r'"((?:\\.|[^"\\])*)"', literals))
        yield re.sub(r"`[^`]*`", "", text.replace("\\n", " "))


def test_no_string_of_the_library_names_a_flag(dwfind):
    flags = set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", dwfind("--help").out))
    assert {"-k", "--why"} <= flags
    sources = [path for path in (ROOT / "src").rglob("*.[ch]") if path.parent.name != "cli"]
    assert [
        (path.name, text)
        for path in sources
        for text in strings_of(path)
        if flags & set(re.findall(r"(?<![^\s(])--?[a-zA-Z][\w-]*", text))
    ] == []
