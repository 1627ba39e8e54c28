"""GCC gives no address to the DIE of a function that is identical to another."""


def test_a_padded_function_whose_die_has_no_address(dwfind, build, tmp_path):
    source = tmp_path / "twins.c"
    source.write_text("int one(int x) { return x * 7; }\nint two(int x) { return x * 7; }\n")
    program = build("aarch64-linux-gnu-gcc -O2 -g -shared -fpatchable-function-entry=2", source)
    found = dwfind("--json", "-Lone", "-Ltwo", program).records
    assert [listing["decl_line"] for listing in found] == [1, 2]
