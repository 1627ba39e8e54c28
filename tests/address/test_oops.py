"""--oops: a kernel's log, with source lines."""

import re

import pytest
from support.corpus import Kernel, corpus
from support.guest import Guest
from support.programs import TESTDATA, line_of
from support.running import run

SOURCE = "address/twin.c"
PATH = TESTDATA / SOURCE
CALL, IN_CALLER, AFTER = (
    f"{PATH}:{line_of(SOURCE, text)}" for text in ("/* the call", "in caller", "after the call")
)


@pytest.fixture(scope="module")
def module(build):
    parts = [build(f"gcc -Os -g -fno-pic -c {flag}", SOURCE) for flag in ("", "-DLONG")]
    return build("ld -r", *parts, name="twins.ko")


def sizes(module, name):
    rows = (line.split() for line in run("nm", "-S", module).lines)
    return sorted(int(row[1], 16) for row in rows if row[-1] == name)


@pytest.fixture(scope="module")
def return_address(module):
    listing = run("objdump", "-d", "--disassemble=caller", module).out
    start, after = (
        int(re.search(each, listing)[1], 16) for each in (r"(\w+) <caller>:", r"call .*\n +(\w+):")
    )
    return f"caller+{after - start:#x}/{sizes(module, 'caller')[0]:#x} [twins]"


@pytest.fixture
def decode(dwfind, module):
    return lambda text, **options: dwfind("--oops", "-m", module, stdin=text, **options)


@pytest.mark.parametrize(
    "lead",
    [
        "",
        "[   12.345678]  ? ",
        "[ 1.5][  T42] lr : ",
        "Dec  1 10:00:00 box kernel:  [<ffffffffc0001009>] ",
    ],
)
def test_a_return_address_leads_to_its_call(decode, return_address, lead):
    assert decode(f"{lead}{return_address}\n").lines == [
        f"{lead}relay {CALL} [inline]",
        f"{lead}{return_address} {IN_CALLER}",
    ]


@pytest.mark.parametrize(
    "lead", ["[ 1.5] RIP: 0010:", "EIP: ", "pc : ", "WARNING: CPU: 0 PID: 1 at a.c:3 "]
)
def test_a_program_counter_is_taken_as_it_is_also_in_the_trace(decode, return_address, lead):
    lines = [lead + return_address, " " + return_address]
    assert decode("\n".join(lines)).lines == [f"{line} {AFTER}" for line in lines]


def test_a_kprobe_hits_a_program_counter_and_a_kretprobe_returns(decode, return_address):
    assert AFTER in decode(f"sh-93 [000] d.... 3.7: hit: ({return_address}) n=1\n").out
    assert CALL in decode(f"sh-93 [000] d.... 3.7: hit: ({return_address} <- callee)\n").out


def test_on_arm64_the_frame_under_an_exception_is_a_program_counter(decode, return_address):
    result = decode(f" el1h_64_irq+0x64/0x68\n {return_address}\n")
    assert result.lines == [" el1h_64_irq+0x64/0x68", f" {return_address} {AFTER}"]


def test_the_size_chooses_between_equal_names(dwfind, decode, module):
    for size, text in zip(sizes(module, "twin"), ("short twin", "long twin"), strict=True):
        assert decode(f"twin+0x1/{size:#x} [twins]").out.endswith(f":{line_of(SOURCE, text)}\n")
    assert "2 symbols are named 'twin'" in dwfind("-A", "twin+1", module, status=1).err


def test_equal_names_with_the_same_source_need_no_choice(dwfind, build):
    part = build("gcc -Os -g -fno-pic -c -DLONG", SOURCE)
    (record,) = dwfind("--json", "-A", "twin+1", build("ld -r", part, part)).records
    assert record["frames"][0]["line"] == line_of(SOURCE, "long twin")
    assert record["notes"] == ["first-of-name"]


def test_another_build_is_noticed_and_not_decoded(decode):
    result = decode("caller+0x1/0x3 [twins]\n", status=1)
    assert result.out == "caller+0x1/0x3 [twins]\n" and "another build" in result.err


@pytest.mark.parametrize("state", ["Not tainted", "Kdump: loaded Tainted: G        W  O      "])
def test_a_log_of_another_release_is_warned_of_once(decode, return_address, state):
    log = "[ 1.5] CPU: 0 PID: 8 Comm: a #1 {} {} #1  Debian 6.1.1-1\n {}\n"
    assert decode(log.format(state, "6.1.0-7", return_address)).err == ""
    result = decode(log.format(state, "6.1.0-70", return_address) * 2)
    assert result.err.count("6.1.0-70") == 1 and IN_CALLER in result.out


@pytest.mark.corpus
def test_a_log_of_another_build_number_is_warned_of(dwfind):
    kernel = corpus("vmlinux")
    log = f"CPU: 0 PID: 8 Comm: sh Not tainted {kernel.name.removeprefix('vmlinux-')} #"
    for number, is_other in (("1", False), ("12", True)):
        result = dwfind("--oops", "-k", kernel, stdin=log + number, status=1)
        assert ("another build" in result.err) == is_other


@pytest.mark.parametrize("ending", ["\r", "\n\r"])
def test_line_ends_of_a_serial_console(decode, return_address, ending):
    lines = ["Call Trace:", f" {return_address}", "end"]
    assert decode(ending.join(lines)).out == decode("\n".join(lines)).out


def test_other_text_passes_through_but_cannot_drive_a_terminal(decode, return_address):
    plain = "\n  Code: 0f 0b <c3>\t%s é \r\nRIP: 0033:0x4a1b2c\n+0x1/0x2 x+0x/0x1\n"
    result = decode(f"{plain}\x1b[2J\x00\nRIP: {return_address}\r\n")
    assert result.out == f"{plain}\\x1b[2J\\x00\nRIP: {return_address} {AFTER}\r\n"


def test_a_file_and_json(dwfind, module, return_address, tmp_path):
    (tmp_path / "log").write_text(f"Call Trace:\n {return_address}\n")
    title, frame = dwfind("--json", "--oops", tmp_path / "log", "-m", module).records
    assert title == {"text": "Call Trace:", "addresses": []}
    assert [each["function"] for each in frame["addresses"][0]["frames"]] == ["relay", "caller"]
    assert "cannot open" in dwfind("--oops", tmp_path / "absent", "-m", module, status=2).err


@pytest.mark.guest
def test_a_real_panic_under_kaslr(dwfind, kernel, tmp_path):
    guest = Guest(tmp_path, kernel=kernel)
    source = kernel.corpus("linux-source")
    assert_panic_is_read(dwfind, guest, source, "do_syscall_64", "do_syscall_x64(")


@pytest.mark.guest
def test_a_real_panic_of_arm64(dwfind, tmp_path):
    source = Kernel("6.1").corpus("linux-source")
    assert_panic_is_read(dwfind, Guest(tmp_path, "arm64"), source, "el0_svc", "do_el0_svc(")


def assert_panic_is_read(dwfind, guest, source, entry, entry_call):
    console = guest.folder / "console"
    guest.step("crash", "dmesg -n 8; echo c > /proc/sysrq-trigger")
    with pytest.raises(AssertionError, match="gave no results"):
        guest.boot()
    assert "Kernel Offset: 0x" in console.read_text()

    result = dwfind("--json", "--oops", console, "-k", guest.corpus("vmlinux"))
    assert result.err == ""
    trace = [r for r in result.records if r["addresses"] and " ? " not in r["text"]]
    frames = [frame for record in trace for frame in record["addresses"][0]["frames"]]

    def source_line(function):
        (frame,) = (frame for frame in frames if frame["function"] == function)
        path = re.search(r"/((drivers|fs|arch)/.*)", frame["file"])[1]
        return (source / path).read_text().split("\n")[frame["line"] - 1]

    calls = {
        "sysrq_handle_crash": "panic(",
        "__handle_sysrq": "->handler(",
        "write_sysrq_trigger": "__handle_sysrq(",
        "pde_write": "write(file",
        "proc_reg_write": "pde_write(",
        "vfs_write": "->write(",
        "ksys_write": "vfs_write(",
        entry: entry_call,
    }
    assert {name: call in source_line(name) for name, call in calls.items()} == dict.fromkeys(
        calls, True
    )
