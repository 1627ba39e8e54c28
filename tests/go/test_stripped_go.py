"""Go programs that are built with -s -w.

What is expected comes from the source, from Go's own runtime, from a run, or from the DWARF of the
same program.
"""

import random
import re

import pytest
from support.go import GoBuilder
from support.hits import executions
from support.programs import line_of
from support.running import run
from support.stacks import emulated_core, native_core, record

SOURCE = "go/orders.go"
PANICS = "go/panics.go"
LOOKALIKES = "go/lookalikes.go"
EXTERNAL = "-s -w -linkmode=external"


@pytest.fixture(scope="module", params=["Debian's", pytest.param("recent", marks=pytest.mark.corpus)])
def go(request, tmp_path_factory):
    return GoBuilder(tmp_path_factory.mktemp("go"), is_recent=request.param == "recent")


@pytest.fixture(scope="module")
def stripped(go):
    return go(SOURCE)


@pytest.fixture(scope="module")
def full(go):
    return go(SOURCE, "")


def assert_stack_is_the_runtimes(stack, printed):
    """The runtime leaves out the wrapper that a `go` statement calls."""
    frames = [f for f in stack["frames"] if not re.search(r"\.(gowrap1|main\.func2)$", f["function"])]
    crash, *callers = (f"{f['function']} {f['file']} {f['line']}" for f in frames)
    assert re.fullmatch(rf"main\.report \S+/orders\.go {line_of(SOURCE, '// crash')}", crash)
    assert callers == printed.splitlines() and callers[1].startswith("main.(*order).book ")


def assert_core_is_read(dwfind, program, folder):
    assert "debug_info" not in run("readelf", "-SW", program).out
    stack = dwfind("--stack", native_core(folder, program, "crash"), "--json").records[0]
    assert_stack_is_the_runtimes(stack, run(program).err)
    assert {frame["method"] for frame in stack["frames"]} == {"registers", "cfi"}
    assert stack["frames"][0]["notes"] == ["go-tables"]


@pytest.mark.parametrize("ldflags", ["-s -w", "-w", EXTERNAL])
def test_a_core_has_the_stack_that_the_runtime_prints(dwfind, go, ldflags, tmp_path):
    assert_core_is_read(dwfind, go(SOURCE, ldflags), tmp_path)


@pytest.mark.corpus
def test_position_independent_programs(dwfind, tmp_path):
    """lld merges the tables into other data, and leaves zeros where their pointers will be."""
    go = GoBuilder(tmp_path)
    for ldflags in ("-s -w", f"{EXTERNAL} -extldflags=-fuse-ld=lld"):
        assert_core_is_read(dwfind, go(SOURCE, ldflags, "-buildmode=pie"), tmp_path)


@pytest.mark.parametrize("ldflags", ["-s -w", ""])
def test_a_crash_in_c_leads_back_to_its_goroutine(dwfind, go, ldflags, tmp_path):
    crashed, *others = dwfind("--stack", native_core(tmp_path, go("go/foreign.go", ldflags)), "--json").records
    names = [frame["function"] or "" for frame in crashed["frames"]]
    assert [name for name in names if re.fullmatch(r"main\.[a-z]+", name)] == ["main.inner", "main.outer", "main.main"]
    assert crashed["end"] == "complete"
    idle = [stack for stack in others if "runtime.mcall" in (frame["function"] for frame in stack["frames"])]
    assert {(stack["frames"][-1]["function"], stack["end"]) for stack in idle} == {("runtime.mcall", "complete")}


def assert_panic_is_placed(stack, function):
    frames = [(frame["function"], frame["line"]) for frame in stack["frames"]]
    below = frames[[name for name, _ in frames].index("runtime.sigpanic") + 1 :]
    assert below[:2] == [
        (f"main.{function}", line_of(PANICS, f"// {function}")),
        ("main.main", line_of(PANICS, f"// calls {function}")),
    ]
    assert [name for name, _ in below[2:]] == ["runtime.main", "runtime.goexit"] and stack["end"] == "complete"


@pytest.mark.parametrize("function, arguments", [("first", []), ("later", ["x"])])
def test_a_panic_has_the_line_that_faulted(dwfind, go, function, arguments, tmp_path):
    core = tmp_path / "core"
    script = ["-ex", "handle SIGURG nostop", "-ex", "run", "-ex", "continue", "-ex", f"generate-core-file {core}"]
    run("gdb", "-nx", "-batch", "-readnever", *script, "--args", go(PANICS), *arguments)
    assert_panic_is_placed(dwfind("--stack", core, "--json").records[0], function)


def test_an_endless_loop_has_no_line_beyond_its_file(dwfind, go):
    (answer,) = dwfind(go("go/foreign.go", ""), "--json", "-A", "main.spin+1").records
    assert (answer["frames"][0]["line"] or 0) <= line_of("go/foreign.go", "func spin")


@pytest.fixture(scope="module", params=["-s -w", ""])
def lookalikes(go, request):
    return go(LOOKALIKES, request.param)


def test_an_empty_loop_keeps_its_line(dwfind, lookalikes):
    loop = line_of(LOOKALIKES, "// endless")
    (listing,) = dwfind(lookalikes, "--json", "-L", "main.spin").records
    assert listing["decl_line"] in (loop - 1, loop), "before Go 1.20, the first line of code stands in"
    assert dwfind(lookalikes, "--json", "-A", "main.spin+1").records[0]["frames"][0]["line"] == loop
    assert not dwfind(lookalikes, "-P", "lookalikes.go:1", status=1).out


def test_a_function_may_end_as_a_file_does(dwfind, lookalikes):
    for name in ("main.inl", "main.c", "main.(*reader).s", "main.h"):
        assert {site["function"] for site in dwfind(lookalikes, "--json", "-P", name).records} == {name}
    for point in ("main.c%exit", "main.c:*", "main.c:0", "main.c+0"):
        assert "/main_c" in dwfind(lookalikes, "-D", point).out
    assert dwfind(lookalikes, "--json", "-L", "main.c").records[0]["function"] == "main.c"
    assert "a file needs :LINE" in dwfind(lookalikes, "-P", "main.cc", status=2).err


def test_a_file_comes_before_a_function_of_its_name(dwfind, lookalikes):
    (site,) = dwfind(lookalikes, "--json", "-P", "main.h:7").records
    assert site["file"].endswith("main.h") and site["line"] == 7


@pytest.mark.parametrize(("typed", "meant"), [("main.srve", "main.serve"), ("srve", "main.serve"), ("main.inll", "main.inl")])
def test_a_typo_gets_the_nearest_name(dwfind, lookalikes, typed, meant):
    assert re.search(rf"nearest name.*: {re.escape(meant)}", dwfind(lookalikes, "-P", typed, status=1).err)


def test_section_headers_are_not_needed(dwfind, stripped, tmp_path):
    bare = tmp_path / "bare"
    run("llvm-objcopy-19", "--strip-sections", stripped, bare)
    assert_core_is_read(dwfind, bare, tmp_path)


@pytest.mark.corpus
def test_a_core_of_a_machine_with_a_link_register(dwfind, tmp_path, monkeypatch):
    go = GoBuilder(tmp_path)
    program, full = (go(SOURCE, ldflags, GOARCH="arm64", CGO_ENABLED=0) for ldflags in ("-s -w", ""))
    assert_same_cfi(dwfind, program, full)
    core = emulated_core(tmp_path, "aarch64", program, "crash")
    stack = dwfind("--stack", core, "-x", program, "--json").records[0]
    assert_stack_is_the_runtimes(stack, run("qemu-aarch64", program).err)
    assert stack["end"] == "complete"

    program = go(PANICS, GOARCH="arm64", CGO_ENABLED=0)
    core = emulated_core(tmp_path, "aarch64", program)
    assert_panic_is_placed(dwfind("--stack", core, "-x", program, "--json").records[0], "first")
    # The runtime aborts from within its own signal handler.
    monkeypatch.setenv("GOTRACEBACK", "crash")
    core = emulated_core(tmp_path, "aarch64", program)
    assert_panic_is_placed(dwfind("--stack", core, "-x", program, "--json").records[0], "first")


def test_functions_and_entries_are_those_of_dwarf(dwfind, stripped, full):
    def entries(program):
        sites = dwfind(program, "--json", "-P", "main.*", "-P", "runtime.[fgm]*").records
        return {(site["function"], site["address"]) for site in sites}

    def names(program):
        """Before Go 1.21, the tables cut the types out of a name."""
        return {re.sub(r"\[.*\]", "", name).replace("·", ".") for name in dwfind(program, "-F", "*").lines}

    assert len(entries(full)) > 400 and entries(stripped) == entries(full)
    assert names(stripped) == names(full) - {"runtime.text", "runtime.etext"}


def test_inline_chains_are_those_of_dwarf(dwfind, stripped, full):
    rows = (line.split() for line in run("nm", "-S", full).lines)
    code = [(int(r[0], 16), int(r[1], 16)) for r in rows if len(r) == 4 and r[2] == "T" and re.fullmatch(r"(runtime|main)\.\w+", r[3])]
    dice = random.Random(1)
    chosen = dice.choices(code, [size for _, size in code], k=3000)
    addresses = "\n".join(hex(start + dice.randrange(size)) for start, size in chosen)

    def chains(program):
        answers = dwfind(program, "--json", "-A", "-", stdin=addresses).records
        return [
            (a["offset"], [(f["function"], f["file"].removeprefix("./"), f["line"]) for f in a["frames"]])
            for a in answers
        ]

    expected = chains(full)
    assert max(len(frames) for _, frames in expected) >= 4 and chains(stripped) == expected


def test_frame_sizes_are_the_cfi_of_dwarf(dwfind, stripped, full):
    assert_same_cfi(dwfind, stripped, full)


def assert_same_cfi(dwfind, stripped, full):
    def rows(program):
        functions = [f"--cfi={name}" for name in ("main.serve", "main.main", "runtime.mallocgc")]
        return dwfind(program, "--json", *functions).records

    def rules(row):
        code = range(int(row["address"], 16), int(row["end"], 16))
        return [(address, row["cfa"], row["return_address"], row["registers"]) for address in code]

    assert sum(map(rules, rows(stripped)), []) == sum(map(rules, rows(full)), [])
    assert {row["table"] for row in rows(stripped)} == {".gopclntab"}


@pytest.mark.parametrize(
    ("point", "count"),
    [
        ("main.serve", 10),  # Its stack grows, so its first instruction runs twice a call.
        ("main.serve%exit", 10),
        ("main.(*order).book", 5),
        ("main.audit%exit", 5),
        (f"orders.go:{line_of(SOURCE, '// even')}", 5),
        (f"orders.go:{line_of(SOURCE, '// odd')}", 5),
        (f"orders.go:{line_of(SOURCE, '// after a join')}", 10),
        (f"orders.go:{line_of(SOURCE, '// in pieces')}", 10),
        (f"orders.go:{line_of(SOURCE, 'println(')}", 5),
    ],
)
def test_sites_fire_as_often_as_the_source_says(dwfind, stripped, monkeypatch, point, count):
    monkeypatch.setenv("GODEBUG", "asyncpreemptoff=1")  # valgrind cannot follow its signals.
    runs = executions(stripped, counts_moves=False)
    sites = dwfind(stripped, "--json", "-P", point).records
    assert sum(runs.hits(int(site["address"], 16), site["branch"]) for site in sites) == count


def test_a_definition_has_the_file_offset_of_the_site(dwfind, stripped, full):
    offsets = [dwfind(program, "-D", "main.serve").out.split(":")[-1] for program in (stripped, full)]
    assert offsets[0] == offsets[1]


def test_a_listing_ends_at_the_brace(dwfind, stripped):
    (listing,) = dwfind(stripped, "--json", "-L", "main.serve").records
    assert (listing["decl_line"], listing["end_line"]) == (line_of(SOURCE, "func serve"), line_of(SOURCE, "// odd") + 1)


def test_a_function_that_is_only_inlined_keeps_its_declared_line(dwfind, stripped, full):
    """Before Go 1.20 nothing records that line, so its first line of code stands in."""
    is_recorded = not re.search(r"go1\.1\d\b", run("go", "version", full).out)
    for program in (full, stripped):
        (function,) = dwfind(program, "--json", "-F", "main.audit").records
        assert (function["copies"], function["decl_line"]) == (0, line_of(SOURCE, "func audit") + (not is_recorded))


def test_each_answer_says_what_it_rests_on(dwfind, stripped, full):
    address = dwfind(full, "--json", "-P", "main.serve").records[0]["address"]
    points = [f"-P{point}" for point in ("main.serve", address, f"orders.go:{line_of(SOURCE, '// odd')}")]
    for query in ("-Fmain.serve", "-Lmain.serve", "-Dmain.serve", f"-A{address}", *points):
        result = dwfind(stripped, "--json", query)
        assert result.records and all("go-tables" in answer["notes"] for answer in result.records), query
        assert result.err.count("Go's own tables") == 1
        assert "go-tables" not in dwfind(full, "--json", query).out
    assert "Go's own tables" not in dwfind(stripped, f"-A{address}").out
    why = dwfind(stripped, "--why", "main.serve").out
    assert "from Go's own tables" in why and "DIE" not in why


@pytest.mark.parametrize("query", ["-Dmain.serve amount", "-Dmain.serve $params", "-Vmain.serve", "--die=main.serve"])
def test_what_needs_dwarf_says_so(dwfind, stripped, query):
    assert "Build it without -ldflags=-s and -w" in dwfind(stripped, query, status=None).err


def test_no_result_is_read_from_a_register_that_may_not_hold_it(dwfind, stripped, full):
    """The symbol table marks the functions of Go's older convention, and the tables do not."""
    names = re.findall(r" T (runtime\.\w+)\.abi0$", run("nm", full).out, re.M)
    for name, file in (("runtime.debugCallCheck", "@<autogenerated>"), ("runtime.nanotime1", "")):
        assert name in names
        assert "results on the stack" in dwfind(stripped, "-D", f"{name}{file}%exit $retval", status=None).err
    assert "%ax" in dwfind(stripped, "-D", "runtime.debugCallCheck@debugcall.go%exit $retval").out
    assert "%ax" in dwfind(stripped, "-D", "main.serve%exit $retval").out


def test_a_recording_is_unwound_by_frame_sizes(dwfind, go, tmp_path):
    stacks = dwfind("--stack", record(tmp_path, go("stacks/switches.go")), "--json").records
    inner = [stack["frames"] for stack in stacks if stack["frames"][0]["function"] == "main.inner"]
    assert {tuple(frame["function"] for frame in frames[:4]) for frames in inner} == {
        ("main.inner", "main.outer", "main.main", "runtime.main")
    }
