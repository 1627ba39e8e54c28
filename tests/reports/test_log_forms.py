"""Logs as people have them, and files that are taken for logs."""

import bz2
import gzip
import json
import lzma

import pytest
from support.programs import line_of
from support.running import run

SOURCE = "reports/crash.c"
TEXT = "Call Trace:\n fill+0x1/0x20\n"


@pytest.fixture(scope="module")
def module(build):
    return build("gcc -O0 -g -c", SOURCE, name="crash.ko")


@pytest.mark.parametrize(
    "form",
    [
        "\x1b[32m[ 1.5] \x1b[0m\x1b[1;31m{}\x1b[0m",
        "\x1b(B\x1b[m\x1b[K{}",
        "kernel: Call Trace:#012{}#012 </TASK>",
        "kernel: #033[33m{}#015",
        "kernel: Call Trace:#012#011{}",
        "^[[33m{}^M",
        json.dumps({"MESSAGE": "Call Trace:\n\x1b[1m{}\n"}).replace('{"', '{{"') + "}",
        '"Call Trace:\\n{}\\n"',
        "\x00{}",
    ],
)
def test_a_symbol_right_after_a_code(dwfind, module, form):
    size = next(int(row.split()[1], 16) for row in run("nm", "-S", module).lines if row.endswith(" fill"))
    frame = f"fill+0x2/{size:#x}"
    (record,) = dwfind("--json", "--oops", "-m", module, stdin=form.format(frame)).records
    (address,) = record["addresses"]
    assert (address["query"], address["frames"][0]["line"]) == (frame, line_of(SOURCE, "void fill") + 1)
    assert f"{frame} {address['frames'][0]['file']}:" in dwfind("--oops", "-m", module, stdin=form.format(frame)).out


@pytest.mark.parametrize("plain, spelt", [("/", "\\/"), ("+", "\\u002B"), ("+", "&#43;")])
def test_a_symbol_as_json_and_web_pages_escape_it(dwfind, module, plain, spelt):
    (record,) = dwfind("--json", "--oops", "-m", module, stdin="fill+0x1/0x2".replace(plain, spelt), status=1).records
    assert record["addresses"][0]["query"] == "fill+0x1/0x2"


@pytest.mark.parametrize("marked", ["\\u003c0f\\u003e", "&lt;0f&gt;"])
def test_code_whose_mark_is_escaped(dwfind, module, marked):
    assert "ud2" in dwfind("--oops", "-m", module, stdin=f"Code: 90 {marked} 0b", status=None).out


@pytest.mark.parametrize("gap", ["\x1b[0m \x1b[33m", "\u00a0"])
def test_a_module_after_a_code_is_not_lost(dwfind, module, gap):
    result = dwfind("--json", "--oops", "-m", module, stdin=f"fill+0x1/0x2{gap}[other]", status=1)
    assert result.records[0]["addresses"][0]["query"] == "fill+0x1/0x2 [other]"


@pytest.mark.parametrize(
    "content, words",
    [
        (TEXT.encode("utf-16"), "iconv -f UTF-16`"),
        (TEXT.encode("utf-16-le"), "iconv -f UTF-16LE`"),
        (TEXT.encode("utf-16-be"), "iconv -f UTF-16BE`"),
        (gzip.compress(TEXT.encode(), mtime=0), "gzip"),
        (lzma.compress(TEXT.encode()), "xzcat"),
        (bz2.compress(TEXT.encode()), "bzcat"),
        (b"\x7fELF\x02\x01", "ELF file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_plain_text_is_named(dwfind, module, content, words):
    for action in (["--oops", "-m", module], ["--symbolize"]):
        result = dwfind(*action, stdin=content, status=2)
        assert words in result.err and result.out == ""
