"""Verdicts on places all over real kernels and modules, against what those kernels then do."""

import random
import re
from collections import Counter
from dataclasses import dataclass

import pytest
from support.corpus import corpus
from support.guest import Guest
from support.running import run, run_driver

pytestmark = [pytest.mark.guest, pytest.mark.corpus]

OBJDUMP = {"x86-64": "objdump", "arm64": "aarch64-linux-gnu-objdump"}
# It needs no other module, and has jump labels, bug sites and a name that two functions bear.
MODULE = "kernel/fs/fat/fat.ko"

TRY_EACH = """
while read -r line; do
    if echo "$line" >>$T/kprobe_events; then echo accepted; else echo refused; fi
done <{file} 2>/dev/null
"""


@dataclass
class Place:
    kind: str
    section: str
    offset: int
    instruction: str
    naive: str  # The place as the kernel can be asked about it, whatever the verdict.
    verdict: str = ""
    text: str = ""
    warning: str = ""
    outcome: str = ""

    def line(self, number):
        return f"{self.kind}:t/e{number} {self.text if self.verdict == 'place' else self.naive}"


def code_sections(file):
    pattern = r"\] (\S+) +PROGBITS +([0-9a-f]+) \S+ ([0-9a-f]+) \S+ +AX"
    rows = re.findall(pattern, run("readelf", "-SW", file).out)
    return {name: (int(start, 16), int(size, 16)) for name, start, size in rows}


def instructions(machine, file, *options):
    """Gives (function, its address, address, instruction) for what objdump shows."""
    function = None
    for line in run(OBJDUMP[machine], "-d", "--no-show-raw-insn", *options, file).lines:
        if match := re.fullmatch(r"([0-9a-f]+) <([^+]+)>:", line):
            function = (match[2], int(match[1], 16))
        elif function and (match := re.fullmatch(r" *([0-9a-f]+):\t(.*)", line)):
            yield (*function, int(match[1], 16), match[2])


def kernel_places(machine, file):
    """Every instruction in windows spread over the text; the last ones hold the special code."""
    start, size = code_sections(file)[".text"]
    labels = dict(re.findall(r"(?m)^(\S+) . (\S+_text_start)$", run("nm", file).out))
    windows = [*range(start, start + size, size // 24), *(int(at, 16) for at in labels)]
    for window in (window for window in windows if start <= window < start + size):
        span = (f"--start-address={window}", f"--stop-address={window + 8000}")
        for _, entry, address, text in instructions(machine, file, "-j.text", *span):
            if address > window + 8000 - 16:  # The window may end inside an instruction.
                break
            place = (".text", address - start, text, f"_stext+{address - start}")
            yield Place("p", *place)
            if address == entry:
                yield Place("r", *place)


def module_places(machine, file):
    rows = list(instructions(machine, file, "-j.text"))
    bearers = Counter(name for name, entry, address, _ in rows if entry == address)
    anchor, base = next((row[0], row[1]) for row in rows if bearers[row[0]] == 1)
    for _, _, address, text in rows:
        if address >= base:
            yield Place("p", ".text", address, text, f"fat:{anchor}+{address - base}")


def judged_sample(file, places, accepted_count):
    """Some places for each reason, and some that are accepted, with each mnemonic among them."""
    places = list({(place.kind, place.offset): place for place in places}.values())
    questions = "".join(f"{place.kind} {place.section} {place.offset:x}\n" for place in places)
    for place, answer in zip(places, run_driver("judge", file, stdin=questions).lines, strict=True):
        place.verdict, place.text, place.warning = re.match(r"(\w+) (.*)\t(.*)", answer).groups()
    random.Random(1).shuffle(places)

    taken = Counter()
    for place in places:
        if place.verdict == "refusal" or place.warning:
            quotas = {place.warning or place.text: 8}
        else:
            quotas = {"accepted": accepted_count, (place.kind, place.instruction.split()[0]): 1}
        if any(taken[key] < quota for key, quota in quotas.items()):
            taken.update(quotas.keys())
            yield place


@pytest.fixture(scope="module", params=["x86-64", "arm64"])
def tried(request, tmp_path_factory):
    machine = request.param
    prefix = "arm64-" if machine == "arm64" else ""
    kernel, module = corpus(prefix + "vmlinux"), corpus(prefix + "modules") / MODULE
    places = [
        *judged_sample(kernel, kernel_places(machine, kernel), 300),
        *judged_sample(module, module_places(machine, module), 100),
    ]
    guest = Guest(tmp_path_factory.mktemp("guest"), machine)
    if machine == "arm64":
        guest.add(corpus("arm64-modules-bare") / MODULE, "module.ko")
    else:
        guest.add_module(MODULE.removeprefix("kernel/"), "module.ko")
    guest.write("lines", "".join(place.line(n) + "\n" for n, place in enumerate(places)))
    guest.step("try", "insmod module.ko || exit" + TRY_EACH.format(file="lines"))
    processor = ("-cpu", "cortex-a57") if machine == "arm64" else ()  # It gets more rewriting.
    for place, outcome in zip(places, guest.boot(*processor)["try"].lines, strict=True):
        place.outcome = outcome
    return places


def test_the_kernel_accepts_each_place(tried):
    places = [place for place in tried if place.verdict == "place" and not place.warning]
    assert len(places) > 400
    wrong = [place for place in places if place.outcome != "accepted"]
    assert not wrong, "\n".join(map(str, wrong))


def test_the_kernel_refuses_what_is_refused(tried):
    refused = [place for place in tried if place.verdict == "refusal"]
    reasons = " ".join(place.text for place in refused)
    for word in ("noinstr", "notrace", "entry code", "jump label", "BUG()"):
        assert word in reasons
    # The kernel takes a return probe on NAME.cold, and corrupts the stack when it fires.
    wrong = [place for place in refused if place.outcome != "refused"]
    wrong = [place for place in wrong if "return probe" not in place.text]
    assert not wrong, "\n".join(map(str, wrong))
