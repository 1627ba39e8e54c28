"""The POINT, LINE and FILTER grammars: seeded round trips, and the places of errors."""

import fnmatch
import itertools
import random

import pytest
from support.running import run_driver

LAST_LINE = 2**32 - 1
FUNCTIONS = [
    "vfs_read",
    "vfs_*",
    "[!a-c]_?",
    "foo.isra.0",
    "depot::Bin::fill",
    "Bin::~Bin",
    "Bin::fill(const char *) const",
    "Bin::take(int, long) &&",
    "twice<int>",
    "twice<*",
    "map<pair<int, char>, long>::at",
    "name[abi:cxx11]",
    "operator",
    "operators",
    "operator+",
    "operator++",
    "operator%",
    "Bin::operator<<",
    "operator< <int>",
    "operator()",
    "operator[]",
    "operator->",
    "operator new[]",
    "Bin::operator unsigned long",
    "(anonymous namespace)::f",
    "main::{lambda()#1}::operator()",
    "<T as Trait>::method",
    "<[u8; 4] as Shape>::area",
    "apply<fn() -> u8>",
    "main.handle",
    "pkg.(*T).Method",
    "net/http.(*Server).Serve",
    "main.Map[net/http.Header]",
]
FILES = ["prog.c", "fs/*.c", "/usr/include/c++/12/vector", "bits/stl", "my file.cc", "a+1.rs"]


def parse(grammar, queries, *names):
    lines = run_driver("parse_query", grammar, *names, stdin="\n".join(queries) + "\n").lines
    assert len(lines) == len(queries)
    return [tuple(line.split("\t")) for line in lines]


def assert_parsed(grammar, expected):
    assert dict(zip(expected, parse(grammar, list(expected)))) == expected


def positions(rng):
    number = rng.randrange(1, 10 ** rng.randrange(1, 10))
    return [
        ("", "entry", "", 0),
        ("%return", "return", "", 0),
        (f"+{number}", "offset", "", number),
        (f"+{number:#x}", "offset", "", number),
        (f":{number}", "function-line", "", number),
        (";x=a@b:1+*", "pattern", "x=a@b:1+*", 0),
    ]


def test_every_name_takes_every_position_and_file():
    rng = random.Random(1)
    expected = {}
    for function, file in itertools.product(FUNCTIONS, ["", *FILES]):
        for suffix, kind, pattern, number in positions(rng):
            at_file = f"@{file}" if file else ""
            fields = (kind, function, file, pattern, str(number))
            expected[function + at_file + suffix] = fields
            if not pattern:
                expected[function + suffix + at_file] = fields
    assert_parsed("point", expected)


def test_points_without_a_function():
    expected = {
        "0xffffffff81000000": ("address", "", "", "", str(0xFFFFFFFF81000000)),
        "%sdt_libc:setjmp": ("marker", "setjmp", "", "libc", "0"),
        "sdt_libc:setjmp": ("marker", "setjmp", "", "libc", "0"),
        "%libc:*": ("marker", "*", "", "libc", "0"),
        "%setjmp": ("marker", "setjmp", "", "*", "0"),
        "sdt_setup:3": ("function-line", "sdt_setup", "", "", "3"),
        "@vector:3": ("file-line", "", "vector", "", "3"),
    }
    for file in FILES:
        expected[f"{file}:7"] = ("file-line", "", file, "", "7")
        expected[f"{file};a@b*"] = ("pattern", "", file, "a@b*", "0")
    assert_parsed("point", expected)


def test_backslashes_hide_characters_from_the_grammar():
    names = {r"seek\@V1": "seek@V1", r"main\.c": "main.c", r"a\:b\ c": "a:b c", r"a\*": r"a\*"}
    assert_parsed("point", {text: ("entry", name, "", "", "0") for text, name in names.items()})


def test_a_point_ends_before_its_arguments():
    rng = random.Random(2)
    points = [name + suffix for name in FUNCTIONS for suffix, *_ in positions(rng)]
    points = [point for point in points if point != "operator"]
    points += [r"f;a\ b", r"my\ file.c:3", "%sdt_a:b"]
    tails = ["", " count", " $vars", " %di:x64 n=p->q[1]", " constant"]
    assert_parsed("point-end", {point + tail: (point,) for point in points for tail in tails})


def test_line_ranges():
    rng = random.Random(3)
    places = [(name, name, "") for name in FUNCTIONS] + [(file, "", file) for file in FILES]
    places += [(f"{name}@{file}", name, file) for name in FUNCTIONS for file in FILES]
    expected = {}
    for text, function, file in places:
        start, count = rng.randrange(5000), rng.randrange(1, 5000)
        for suffix, first, last in [
            ("", 0, LAST_LINE),
            (f":{start}", start, LAST_LINE),
            (f":{start}+{count}", start, start + count - 1),
            (f":{start}-{start + count}", start, start + count),
        ]:
            expected[text + suffix] = (function, file, str(first), str(last))
    assert_parsed("lines", expected)


@pytest.mark.parametrize(
    "grammar, marked",
    [
        ("point", "» »:3 f:» f:»x f:»-1 f:3»x f:3»:4 f+» f+4»%return f%»ret f:3»%return f@»"),
        ("point", "f@a.c»@b.c f;» a.c» a.c»+4 a.c»%return a.c:»0 0x»g 0x1»:2 %sdt_a:» f»(int"),
        ("point", "f:»2147483648 f+»99999999999999999999 é:»x"),
        ("lines", "» f:» f:3-» f:3+» f:5-»4 f:5+»0 f»+4 f»%return f»;x a.c:1-2»-3 f:»4294967297"),
        ("filter", "» a&» a|»|b (a» a») !» (») a»!b a&(b|»)"),
    ],
)
def test_errors_point_at_the_place(grammar, marked):
    cases = {text.replace("»", ""): text.index("»") for text in marked.split()}
    assert_parsed(grammar, {text: ("error", str(column)) for text, column in cases.items()})


def random_filter(rng, names, depth):
    """Text, how tightly it binds, and the names that pass."""
    if depth == 0:
        glob = rng.choice(["*", "a*", "*b", "?b*", "ab", "[ab]a", "[!a]*", "*a*b"])
        return glob, 3, {name for name in names if fnmatch.fnmatchcase(name, glob)}
    binding = rng.randrange(3)
    operands = [random_filter(rng, names, rng.randrange(depth)) for _ in range(2)]
    left, right = (text if tight >= binding else f"({text})" for text, tight, _ in operands)
    a, b = (passing for *_, passing in operands)
    space = rng.choice(["", " "])
    return [
        (f"{left}{space}|{space}{right}", 0, a | b),
        (f"{left}{space}&{space}{right}", 1, a & b),
        (f"!{space}{left}", 2, set(names) - a),
    ][binding]


def test_filters_agree_with_set_algebra():
    rng = random.Random(4)
    names = ["".join(name) for size in (1, 2, 3) for name in itertools.product("abc", repeat=size)]
    cases = [random_filter(rng, names, 5) for _ in range(1000)]
    results = parse("filter", [text for text, *_ in cases], *names)
    for (text, _, passing), result in zip(cases, results):
        assert set(result) - {""} == passing, text


def test_filters_take_names_as_they_are_spelt():
    names = ["pkg.(*T).Get", "twice<long int>", "Bin::operator[]", "Bin::operator()"]
    assert parse("filter", names, *names) == [(name, "") for name in names]


def test_filters_may_be_long_but_not_deep():
    long, deep, negated = "|".join(["x"] * 50000 + ["a"]), "(" * 50000 + "a", "!" * 50000 + "a"
    results = parse("filter", [long, deep, negated], "a")
    assert [result[0] for result in results] == ["a", "error", "error"]


@pytest.mark.parametrize("grammar", ["point", "lines", "filter"])
def test_noise_parses_or_is_refused_at_a_place_inside(grammar):
    rng = random.Random(5)
    pieces = [*"fa01.c/ :;@+-%\\()[]<>{}*!&|", "::", "operator", "return", "0x", "sdt_", " const"]
    queries = ["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(5000)]
    for query, result in zip(queries, parse(grammar, queries)):
        assert result[0] != "error" or int(result[1]) <= len(query), query
