"""Probes on testdata/values, each with what the source says that it must record."""

from .programs import line_of

SOURCES = ("values/values.c", "values/other.c")
ALL_SET = line_of(SOURCES[0], "all are set")
HIDDEN = line_of(SOURCES[0], "seed is hidden")

# Event: the point, and the value of each argument.
PROBES = {
    "scalars": (
        "scalars",
        {"tiny": -3, "small": 65000, "negative": -70000, "big": 123456789},
    ),
    "casts": (
        "scalars",
        {
            "tiny:u": 253,
            "small:s": -536,
            "negative:x": 0xFFFEEE90,
            "big:u8": 0x15,
            "big:s16": -13035,
        },
    ),
    "entry": ("scalars+0", {"negative": -70000, "big": 123456789}),
    "stacked": ("many", {"a": 1, "f": 6, "g": 7, "h": 8, "last": -9}),
    "members": (
        "members",
        {
            "node->id": 1,
            "node->next->id": 2,
            "node->next[0].id": 2,
            "node->port:u8": {"little": 6, "big": 0xF9},
            "node->low": 6,
            "node->high": -7,
            "node->grid[1][2]": -6,
            "node->grid[0][1]": 2,
            "node->grid[1]": [4, 5, -6],
            "node->hidden->secret": 4242,
            "numbers[2]": 40,
            "numbers[-1]": 10,
            "numbers:s32[3]": [20, 30, 40],
        },
    ),
    "fields": (
        "members",
        {
            "node->flags.kind": 5,
            "node->flags.urgent": 1,
            "node->flags.hops": 37,
            "node->flags.wide": 0x8123456789,
            "node->flags.delta": 14,
            "node->tight.head": 100,
            "node->tight.across": 0x2345678F,
        },
    ),
    "strings": (
        "members",
        {
            "text:string": "text",
            "text:ustring": "text",
            "text[1]:u": ord("e"),
            "node->tag:string": "tag",
            "node->next->name:string": "second",
            "node->words[1]:string": "two",
            "node->words:string[2]": ["one", "two"],
            "list:string[2]": ["one", "two"],
        },
    ),
    "returned": ("members%return", {"$retval:s": -7}),
    "pair": ("pieces", {"pair.from": 11, "pair.to": -22}),
    "halves": ("pieces", {"halves.first": 33, "halves.second": 44}),
    "escapes": ("escapes", {"seen": 55, "other": 66}),
    "locals": (
        f"values.c:{ALL_SET}",
        {
            "below": -5,
            "above": 200,
            "middle": 200,
            "box": [7, 8, 9],
            "box[2]": 9,
            "span.to": -7,
        },
    ),
    "hidden": (f"values.c:{HIDDEN}", {"seed": 99}),
    "inlined": ("inlined", {"inner->id": 1, "constant": -3}),
    "loop": ("loops_first", {"rounds": 3}),
    "statics": (f"values.c:{ALL_SET}", {"calls": 9}),
    "globals": (
        "host",
        {
            "counter": -41,
            "table[3]": 40,
            "table": [10, 20, 30, 40],
            "banner:string": "hello",
            "current->next->id": 2,
            "elsewhere": 77,
            "unmentioned": -88,
        },
    ),
}


def queries(events=PROBES):
    """The -D options for these events, whose arguments are named v0, v1 and so on."""
    for event in events:
        point, values = PROBES[event]
        named = (f"v{number}={expression}" for number, expression in enumerate(values))
        yield from ("-D", f"{event}={point} {' '.join(named)}")


def expected(event, byte_order="little"):
    values = PROBES[event][1].values()
    return [value[byte_order] if isinstance(value, dict) else value for value in values]
