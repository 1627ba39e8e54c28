"""What the programs in testdata/shown pass to their functions, as JSON shows it."""

import re

from .programs import TESTDATA
from .running import run


class Address:
    def __eq__(self, other):
        return isinstance(other, str) and re.fullmatch("0x[0-9a-f]{5,}", other) is not None

    def __repr__(self):
        return "ADDRESS"


ADDRESS = Address()
LONG = "a name that is too long to be kept in place"

CXX = {
    "by_reference $params": [
        {"name": "short", "numbers": [1, -2, 3], "limit": 7},
        {"name": LONG, "numbers": [], "limit": "nullopt"},
        {"name": "a\0b", "numbers": [4] * 32 + ["..."], "limit": 0},
    ],
    "by_value $params": [
        {"name": "short", "numbers": [1, -2, 3], "limit": 7, "view": "viewed", "owned": {"x": 3, "y": 4}},
        {"name": LONG, "numbers": [5, 6], "limit": "nullopt", "view": "", "owned": "0x0"},
    ],
    "pointers $params": [{"shared": "shared", "custom": 42}],
    "nested $params": [
        {
            "words": ["one", LONG],
            "points": [{"x": 1, "y": 2}, {"x": 3, "y": 4}],
            "staff": {"name": "Ada", "base.id": 1, "id": 2, "marks": [8, 9]},
            "maybe": "here",
            "modes": ["Slow", "Fast"],
        }
    ],
}

RUST = {
    "borrowed $params": [
        {"name": "sliced", "numbers": [1, -2, 3], "limit": {"Some": 7}},
        {"name": "", "numbers": [], "limit": "None"},
    ],
    "owned $params": [
        {"name": "owned", "numbers": [4, -5], "boxed": {"x": 3, "y": -4}, "words": ["één", "two"], "counted": 6}
    ],
    "owned word=words[1] number=numbers[1] past=numbers[2]": [{"word": "two", "number": -5, "past": None}],
    "niches $params": [
        {
            "point": {"Some": {"x": 1, "y": 2}},
            "name": {"Some": "inner"},
            "truth": {"Some": {"Some": False}},
            "mode": {"Some": "Slow"},
        },
        {"point": "None", "name": "None", "truth": {"Some": "None"}, "mode": "None"},
    ],
    "variants $params": [
        {"shape": "Empty", "result": {"Ok": ord("é")}},
        {"shape": {"Circle": {"radius": 9}}, "result": {"Err": [1, 0.5]}},
        {"shape": {"Line": [-1, 1 << 40]}, "result": {"Ok": ord("x")}},
        {"shape": {"Label": "label"}, "result": {"Ok": ord("x")}},
    ],
    "counted $params": [{"text": "shared", "numbers": [5, -6]}],
}

GO = {
    "main.take $params target=*point": [
        {"name": "sliced", "numbers": [1, -2, 3], "point": ADDRESS, "target": {"X": 3, "Y": -4}}
    ],
    "main.nested words *order first=words[0] past=words[2]": [
        {
            "first": "one",
            "past": None,
            "words": ["one", ""],
            "order": {"Customer": "Ada", "Points": [{"X": 1, "Y": 2}], "Price": 2.5, "Paid": True},
        }
    ],
    "main.reply $params": [{"length": 6, "done": ADDRESS}],
    "main.reply%exit r=$retval": [{"r": {"Ok": True, "Text": "answer", "Price": None, "Code": -7}}],
}

RESULTS = {
    "point": [{"x": 3, "y": -3}],
    "pair": [{"first": 3, "second": 77}],
    "mixed": [{"real": None, "whole": 3}],
    "big": [{"a": 3, "b": 2, "c": 3}],
    "holder": [{"inner": {"first": 3, "second": 6}}],
    "wide": [hex(3 << 64)],
    "text": ["zzz"],
    "viewed": ["hel"],
    "maybe": [4, "nullopt"],
    "owned": [{"x": 3, "y": 4}],
}


def hits_in(probes):
    """The programs call their functions in the order of the probes."""
    return [hit for hits in probes.values() for hit in hits]


def build_go(folder):
    run("go", "build", "-o", folder / "go", TESTDATA / "shown/containers.go", env={"GOCACHE": folder / "cache"})
    return folder / "go"
