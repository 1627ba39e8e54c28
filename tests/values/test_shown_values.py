"""Values as people read them, from programs that run under ptrace. No probe is added."""

import pytest
from support.replay import replay
from support.running import BUILD, run
from support.shown_values import ADDRESS, CXX, GO, LONG, RESULTS, RUST, build_go, hits_in

LIBCXX = "clang++-19 -std=c++17 -stdlib=libc++ -O2 -g"
CXX_BUILDS = ["g++ -O2 -g", "g++ -O0 -gdwarf-4", LIBCXX, "clang++-19 -std=c++17 -O2 -g -fstandalone-debug"]
# Debian's own, and whichever comes first.
RUST_BUILDS = ["/usr/bin/rustc -g -O", "rustc -g -O", "rustc -g"]

SHAPE = {
    "name": "box",
    "full": "abc",
    "corners": [{"x": 1, "y": 2}, {"x": 3, "y": -4}],
    "word": 0x201,
    "bytes": [1, 2],
    "note": "a note",
    "next": ADDRESS,
}
FLAGS = {"delta": -3, "hops": 41, "is_up": True, "colour": "BLACK"}

C = {
    "scalars $params": [
        {"negative": -7, "big": 2**64 - 1, "truth": True, "colour": "GREEN", "letter": ord("q"), "byte": 200},
        {"negative": 0, "big": 0, "truth": False, "colour": 3, "letter": 10, "byte": 0},
    ],
    "bits *flags copy flags->delta": [{"flags": FLAGS, "copy": FLAGS, "delta": -3}],
    "records $params": [{"point": {"x": 3, "y": -4}, "pair": {"first": 1 << 40, "second": -2}, "shape": SHAPE}],
    "numbers *reals *wide": [
        {
            "reals": {
                "single": 0.1,
                "twice": -2.5e300,
                "extended": 1.25,
                "quad": -3.5,
                "both": {"real": 1.5, "imaginary": 2},
                "nothing": "nan",
            },
            "wide": {"small": -5, "negative": hex(-(1 << 64)), "big": hex(0xABC << 100 | 1)},
        }
    ],
    "overlap either": [{"either": {"number": 16, "text": "0x10"}}],
    "calls $params": [{"callback": "text", "data": "0x1234"}, {"callback": "0x0", "data": "0x0"}],
    "derived $params": [{"doubled": 41}],
}


def read(mode, program, *probes, status=0):
    return run(BUILD / "tests/read_values", mode, program, *probes, status=status)


@pytest.fixture(scope="module", params=["gcc -O2 -g", "clang-19 -O2 -g -no-pie"])
def kinds(request, build):
    return build(request.param, "shown/kinds.c")


def test_c(kinds):
    assert read("json", kinds, *C).records == hits_in(C)


def test_strings_and_their_faults(kinds):
    shown = [hit["string"] for hit in read("json", kinds, "text string").records]
    odd = 'a"b\\c\n\033[0m\ufffdé'
    assert shown == ["plain", "", odd, "x" * 256 + "...", "edge", None, None, "", "derived"]


def test_a_read_through_a_bad_pointer_is_missing_and_not_zero(kinds):
    assert read("json", kinds, "chain shape->next->note shape->corners[1].y shape->next->word").records == [
        {"note": "tail", "y": -4, "word": 0},
        {"note": None, "y": 0, "word": None},
        {"note": None, "y": None, "word": None},
        {"note": None, "y": None, "word": None},
    ]


def test_arrays(kinds):
    first = read("json", kinds, "calls many grid blank").records[0]
    assert first == {"many": [1, 2, 3] + [0] * 29 + ["..."], "grid": [[1, 2, 3], [4, 5, 6]], "blank": ""}


def test_types_of_tracefs(kinds):
    probe = "records a=point.y:u8 b=shape.note:string c=shape.bytes:x8[2] d=%di:s32 e=shape.word:b4@8/16"
    assert read("json", kinds, probe).records == [{"a": 252, "b": "a note", "c": [1, 2], "d": 3, "e": 2}]


def test_big_values_leave_room_for_the_rest(kinds):
    (hit,) = read("json", kinds, "crowd a=*words b=words->y many last after").records
    assert hit["a"] == {name: "word" for name in "abcdefghijklmnopqrstuvwx"} | {"...": None}
    assert (hit["b"], hit["last"], hit["after"]) == ("word", "last", 9)
    (hit,) = read("json", kinds, "crowd " + " ".join(f"words->{name}" for name in "abcdefghijklmnopqrstuvwxy")).records
    assert list(hit.values()) == ["word"] * 25


def test_what_no_probe_can_read(kinds):
    assert read("json", kinds, "numbers $params").records[0]["in_register"] is None
    assert "%xmm0" in read("json", kinds, "numbers in_register", status=1).err


def test_text(kinds, build):
    lines = read("text", kinds, "scalars $params", "bits copy", "text string", "calls callback many").lines
    assert lines[0] == "{negative=-7, big=18446744073709551615, truth=true, colour=GREEN, letter=113 'q', byte=200}"
    assert lines[2] == "{copy={delta=-3, hops=41, is_up=true, colour=BLACK}}"
    assert lines[5:10] == [
        r'{string="a\"b\\c\n\x1b[0m\xffé"}',
        '{string="' + "x" * 256 + '"...}',
        '{string="edge"}',
        "{string=? (NULL)}",
        "{string=?}",
    ]
    assert lines[11] == "{callback=text, many=[1, 2, 3, " + "0, " * 29 + "... 100 in all]}"
    variants = read("text", build(RUST_BUILDS[0], "shown/containers.rs"), "variants shape").lines
    assert variants[:3] == ["{shape=Empty}", "{shape=Circle{radius=9}}", "{shape=Line(-1, 1099511627776)}"]


def test_views_need_no_tracefs_and_can_follow_a_pointer(kinds, build):
    first, _, null, wild = read("direct", kinds, "chain shape").records
    assert (first, null, wild) == ({"shape": SHAPE}, {"shape": "0x0"}, {"shape": ADDRESS})
    assert read("direct", build(LIBCXX, "shown/containers.cc"), *CXX).records == hits_in(CXX)


@pytest.mark.parametrize("command", CXX_BUILDS)
def test_cxx(build, command):
    assert read("json", build(command, "shown/containers.cc"), *CXX).records == hits_in(CXX)


@pytest.mark.parametrize("command", [CXX_BUILDS[0], LIBCXX])
def test_the_operators_of_containers(build, command):
    probes = (
        "by_value third=numbers[2] letter=name[1] *limit owned->y",
        "nested word=words[1] points[1].x *maybe mode=modes[1] past=words[2]",
    )
    assert read("json", build(command, "shown/containers.cc"), *probes).records == [
        {"third": 3, "letter": ord("h"), "limit": 7, "y": 4},
        {"third": None, "letter": ord(" "), "limit": None, "y": None},
        {"word": LONG, "x": 3, "maybe": "here", "mode": "Fast", "past": None},
    ]


@pytest.mark.parametrize("command", ["g++ -O2 -g", "g++ -O0 -g", LIBCXX])
def test_results_are_found_by_the_calling_convention(build, command):
    program = build(command, "shown/results.cc")
    result = read("json", program, *(f"{name}%exit r=$retval" for name in RESULTS))
    assert [hit["r"] for hit in result.records] == hits_in(RESULTS)
    assert read("json", program, "pair%exit $retval.second").records == [{"second": 77}]


def test_a_constraint_may_decide_how_a_class_is_returned(dwfind, build):
    program = build("g++ -std=c++20 -O2 -g", "shown/constrained.cc")
    assert read("json", program, "of_the_library%exit $retval.held").records == [{"held": 3}]
    assert "cannot fetch" in dwfind(program, "-D", "in_register%exit $retval.held", status=1).err


def test_arm64_has_a_result_in_registers_but_forgets_the_address_of_a_big_one(dwfind, build, tmp_path):
    source = tmp_path / "results.c"
    source.write_text(
        "struct two { long a, b; } two(long n) { return (struct two){n, 1}; }\n"
        "struct big { long a, b, c; } big(long n) { return (struct big){n, 1, 2}; }\n"
        "int main() {}\n"
    )
    program = build("aarch64-linux-gnu-gcc -O2 -g", source)
    assert "b=%x1:s64" in dwfind(program, "-D", "two%exit $retval.b").out
    assert "no calling convention" in dwfind(program, "-D", "big%exit $retval.b", status=1).err


def test_a_result_that_is_not_found_is_refused_and_not_a_leftover(build):
    program = build("g++ -O2 -g", "shown/results.cc")
    assert "returns nothing" in read("json", program, "nothing%exit $retval", status=1).err
    assert "%xmm0" in read("json", program, "real%exit $retval", status=1).err
    rust = build(RUST_BUILDS[0], "shown/containers.rs")
    assert "no calling convention" in read("json", rust, "counted%exit $retval", status=1).err


def test_a_definition_takes_an_element_but_cannot_check_the_index(dwfind, build):
    program = build(CXX_BUILDS[0], "shown/containers.cc")
    result = dwfind(program, "--json", "-D", "nested points[1].y")
    assert replay(program, result.records) == {"nested": [[4]]}
    assert "even where its container does not hold it" in result.err


def test_a_class_that_clang_only_declares(build, tmp_path):
    source = tmp_path / "declared.cc"
    source.write_text(
        "struct Name { virtual void key(); int length; };\n"
        "int take(const Name &name) { return name.length; }\n"
        "int main() {}\n"
    )
    program = build("clang++-19 -g", source)
    assert "-fstandalone-debug" in read("json", program, "take name", status=1).err


@pytest.mark.parametrize("command", RUST_BUILDS)
def test_rust(build, command):
    assert read("json", build(command, "shown/containers.rs"), *RUST).records == hits_in(RUST)


def test_go(tmp_path):
    assert read("json", build_go(tmp_path), *GO).records == hits_in(GO)
