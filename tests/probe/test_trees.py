"""Values and types as structures, seen through the public API."""

import pytest
from support.programs import symbol_addresses
from support.running import run_driver
from support.written_values import COMPUTED, RDI, RSI, VALUE, integer, piece, program_with

SHAPES = """
enum colour { RED = -2, GREEN = 7 };
typedef struct shape { char tag; enum colour colour; int low : 3, high : 9; short grid[2][3];
                       struct shape *next; } shape_t;
shape_t global;
__thread int own;
__attribute__((noipa)) int draw(shape_t *shape, double by) { return shape->high * by + own; }
int main(void) { return draw(&global, 2); }
"""


def shown(program, action, query, **registers):
    settings = (f"{name}={number % 2**64}" for name, number in registers.items())
    records = run_driver("show_values", program, action, query, *settings).records
    return {record["name"]: record for record in records}


@pytest.fixture(scope="module")
def shapes(build, tmp_path_factory):
    source = tmp_path_factory.mktemp("shapes") / "shapes.c"
    source.write_text(SHAPES)
    return build("gcc -O2 -g", source)


def test_a_type_has_its_layout(shapes):
    kind = shown(shapes, "-D", "draw global:x8")["global"]["type"]
    places = {name: tuple(member[:2]) for name, member in kind["members"].items()}
    assert (kind["name"], kind["size"]) == ("shape_t", 32)
    assert places == {
        "tag": (0, 0),
        "colour": (32, 0),
        "low": (64, 3),
        "high": (67, 9),
        "grid": (80, 0),
        "next": (192, 0),
    }
    assert kind["members"]["colour"][2]["enumerators"] == {"RED": -2, "GREEN": 7}
    grid = kind["members"]["grid"][2]
    assert (grid["count"], grid["target"]["count"], grid["target"]["target"]["size"]) == (2, 3, 2)
    behind = kind["members"]["next"][2]["target"]
    assert (behind["name"], behind["size"], behind["members"]) == ("struct shape", 32, {})


def test_an_argument_has_its_tree(shapes):
    values = shown(shapes, "-D", "draw shape->next->colour global.tag shape->high", di=0xB68 - 1008)
    assert values["shape->next->colour"]["tree"] == [
        "load",
        32,
        ["add", ["load", 64, ["add", ["register", "di"], ["constant", 24]]], ["constant", 4]],
    ]
    address = symbol_addresses(shapes)["global"]
    assert values["global.tag"]["tree"] == ["load", 8, ["address", ".bss", address]]
    # Bits 3 to 11 of 0xb68, with their sign.
    assert values["shape->high"]["number"] == (0xB68 >> 3) - 512
    assert shown(shapes, "-D", "draw%return $retval")["$retval"] == {
        "name": "$retval",
        "tree": ["result"],
    }


def test_a_variable_has_its_tree_where_tracefs_cannot_fetch_it(shapes, tmp_path):
    assert shown(shapes, "-V", "draw")["by"]["tree"] == ["register"]
    pieces = RDI + piece(2) + piece(1) + RSI + piece(1)
    program = program_with(tmp_path, integer(), location=pieces)
    rest = ["piece", 8, ["missing", "not-here"], ["piece", 8, ["register", "si"]]]
    assert shown(program, "-V", "f")["v"]["tree"] == ["piece", 16, ["register", "di"], rest]


@pytest.mark.parametrize("name", COMPUTED)
def test_a_tree_computes_what_its_expression_does(tmp_path, name):
    expression, meaning = COMPUTED[name]
    program = program_with(tmp_path, integer(8), location=expression + VALUE)
    for a, b in [(-47, 5), (47, -5), (3, 3), (2**40, 9)]:
        assert shown(program, "-V", "f", di=a, si=b)["v"]["number"] == meaning(a, b)
