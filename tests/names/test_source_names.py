"""A name as the source spells it finds that function, and no other."""

import pytest
from support.programs import TESTDATA, symbol_addresses
from support.running import run

ALL_FILLS = "fill-int fill-const-text fill-text fill-size fill-string fill-vector"
CXX = {
    "fill": ALL_FILLS + " fill-global",
    "::fill": "fill-global",
    "Bin::fill": ALL_FILLS,
    "depot::Bin::fill": ALL_FILLS,
    "Bin::fill(int)": "fill-int",
    "Bin::fill(int units)": "fill-int",
    "fill(long int)": "fill-global",
    "Bin::fill(const char *)": "fill-const-text",
    "Bin::fill(char const*)": "fill-const-text",
    "Bin::fill(char *label)": "fill-text",
    "Bin::fill(size_t, unsigned char)": "fill-size",
    "Bin::fill(unsigned long, unsigned char)": "fill-size",
    "Bin::fill(const std::string &name)": "fill-string",
    "Bin::fill(const std::vector<int> &)": "fill-vector",
    "Bin::peek()": "peek peek-const",
    "Bin::peek() const": "peek-const",
    "Bin::fill(const std::vector<*> &)": "fill-vector",
    "depot::twice<*>": "twice twice",
    "depot::twice<lo?g*>": "twice",
    "Bin::Bin": "constructor",
    "Bin::~Bin": "destructor",
    "Bin::operator+": "plus",
    "Bin::operator+=": "plus-assign",
    "Bin::operator*": "times",
    "Bin::operator<": "less",
    "Bin::operator<<": "shift",
    "Bin::operator()": "call",
    "Bin::operator()(int)": "call",
    "Bin::operator[]": "index",
    "Bin::operator long": "to-long",
    "Bin::operator new": "new",
    "depot::audit": "audit",
    "depot::v2::audit": "audit",
    "twice": "twice twice",
    "depot::twice<long>": "twice",
    "Box::open": "open open",
    "Box<unsigned long>::open": "open",
    "hidden": "hidden",
    "(anonymous namespace)::hidden": "hidden",
    "main::{lambda#1}": "first-lambda",
    "main::{lambda(int)#2}::operator()": "second-lambda",
    "main::{lambda}": "first-lambda second-lambda",
    "Bin::p*": "peek peek-const",
    "tw*": "twice twice",
    "_ZN5depot3Bin4fillEi": "fill-int",
}
RUST = {
    "admit": "admit",
    "forms::gate::admit": "admit",
    "gate::echo": "echo echo",
    "gate::echo::<u64>": "echo",
    "gate::stamp": "stamp",
    "Door::new": "door-new",
    "gate::Hatch::new": "hatch-new",
    "Door::swing": "door-swing",
    "Swing::swing": "door-swing hatch-swing",
    "<Hatch as Swing>::swing": "hatch-swing",
    "<forms::gate::Door as forms::gate::Swing>::swing": "door-swing",
}
GO = {
    "main.handle": "handle",
    "main.(*Queue).Push": "queue-push",
    "(*Stack).Push": "stack-push",
    "main.*.Push": "queue-push stack-push",
    "main.pick": "pick",
}


def tags_found(dwfind, program, source, name):
    lines = (TESTDATA / source).read_text().splitlines()
    sites = dwfind("--json", "-P", name, program).records
    assert all(site["file"].endswith(source) for site in sites), sites
    return sorted(lines[site["line"] - 1].rpartition("// ")[2] for site in sites)


@pytest.mark.parametrize("compiler", ["g++ -O1 -g", "clang++-19 -O1 -g"])
@pytest.mark.parametrize("name", CXX)
def test_cxx(dwfind, build, compiler, name):
    program = build(compiler, "names/forms.cc")
    assert tags_found(dwfind, program, "names/forms.cc", name) == sorted(CXX[name].split())


@pytest.mark.parametrize("name", ["Bin::fill(const char *)", "twice<long>", "Bin::operator<<"])
def test_cxx_from_symbols_alone(dwfind, build, name):
    program = build("g++ -O1", "names/forms.cc")
    symbol = {
        "Bin::fill(const char *)": "_ZN5depot3Bin4fillEPKc",
        "twice<long>": "_ZN5depot5twiceIlEET_S1_",
        "Bin::operator<<": "_ZN5depot3BinlsEi",
    }[name]
    (site,) = dwfind("--json", "-P", name, program).records
    assert int(site["address"], 16) == symbol_addresses(program)[symbol]


def test_a_wrong_overload_is_shown_the_right_ones(dwfind, build):
    result = dwfind("-P", "Bin::peek(float)", build("g++ -O1 -g", "names/forms.cc"), status=1)
    assert "depot::Bin::peek() const" in result.err


def test_a_wrong_scope_is_shown_the_right_one(dwfind, build):
    result = dwfind("-P", "Box::peek", build("g++ -O1 -g", "names/forms.cc"), status=1)
    assert "depot::Bin::peek()" in result.err


def test_linkage_names_on_request(dwfind, build):
    program = build("g++ -O1 -g", "names/forms.cc")
    (site,) = dwfind("--json", "--no-demangle", "-P", "Bin::fill(int)", program).records
    assert site["function"] == "_ZN5depot3Bin4fillEi"


@pytest.mark.parametrize("mangling", ["", "-C symbol-mangling-version=v0"])
@pytest.mark.parametrize("name", RUST)
def test_rust(dwfind, build, mangling, name):
    program = build(f"rustc -g -C opt-level=1 {mangling}", "names/forms.rs")
    assert tags_found(dwfind, program, "names/forms.rs", name) == sorted(RUST[name].split())


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("go") / "forms"
    run("go", "build", "-o", program, TESTDATA / "names/forms.go")
    return program


@pytest.mark.parametrize("name", GO)
def test_go(dwfind, go_program, name):
    assert tags_found(dwfind, go_program, "names/forms.go", name) == sorted(GO[name].split())


@pytest.mark.parametrize("name", ["path/filepath.Rel", "filepath.Rel"])
def test_go_package_paths(dwfind, go_program, name):
    (site,) = dwfind("--json", "-P", name, go_program).records
    start = int(site["address"], 16) - site["offset"]
    assert start == symbol_addresses(go_program)["path/filepath.Rel"]


def test_go_return_is_refused(dwfind, go_program):
    assert "stack moves" in dwfind("-P", "main.handle%return", go_program, status=1).err


def test_a_rust_shim_by_its_demangled_name(dwfind, build):
    program = build("rustc -g -C opt-level=1 ", "names/forms.rs")
    symbols = symbol_addresses(program)
    mangled, name = "vtable.shim", "FnOnce::call_once{{vtable.shim}}"
    if not any(mangled in symbol for symbol in symbols):
        mangled, name = "9call_once6vtable", "call_once::{shim:vtable#0}"  # Rust's v0 mangling.
    shims = {at for symbol, at in symbols.items() if mangled in symbol}
    sites = dwfind("--json", "-P", name, program).records
    assert shims and shims <= {int(site["address"], 16) for site in sites}


def test_overloads_by_reference_qualifier(dwfind, build, tmp_path):
    source = tmp_path / "take.cc"
    source.write_text(
        "struct Box {\nint take() & { return 1; }\nint take() && { return 2; }\n};\n"
        "int main() { Box box; return box.take() + Box().take(); }\n"
    )
    program = build("g++ -g", source)
    for name, lines in {"take() &": [2], "take()&&": [3], "take()": [2, 3]}.items():
        assert [site["line"] for site in dwfind(program, "--json", "-P", name).records] == lines
