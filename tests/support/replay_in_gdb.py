"""Runs inside gdb: stops at each definition's address, and fetches as the kernel would."""

import json
import os
import re

import gdb

with open(os.environ["REPLAY_JOB"]) as file:
    JOB = json.load(file)
WORD, ORDER = JOB["word"], JOB["order"]
X86 = "|".join(("ax", "bx", "cx", "dx", "si", "di", "bp", "sp"))


def register(name):
    if name in ("nip", "epc") or (name == "ip" and JOB["is_x86"]):
        name = "pc"
    elif JOB["is_x86"] and re.fullmatch(X86, name):
        name = ("r" if WORD == 8 else "e") + name
    name = JOB["renamed"].get(name, name.replace("gpr", "r"))
    return int(gdb.newest_frame().read_register(name)) % 2 ** (8 * WORD)


def read(address, size):
    memory = gdb.selected_inferior().read_memory(address % 2 ** (8 * WORD), size)
    return int.from_bytes(memory, ORDER)


def address_of(fetch):
    """The address that a fetch reads, or None for one that reads no memory."""
    if fetch.startswith("@"):
        return int(fetch[1:], 0)
    load = re.fullmatch(r"([-+]\d+)\((.*)\)", fetch)
    return int(load[1]) + number(load[2], WORD) if load else None


def number(fetch, size, index=0):
    address = address_of(fetch)
    if address is not None:
        return read(address + index * size, size)
    value = int(fetch[1:]) if fetch[0] == "\\" else register(fetch[1:].replace("stack", "sp"))
    return value % 2 ** (8 * WORD) % 2 ** (8 * size)


def string(address):
    text = ""
    while byte := read(address + len(text), 1):
        text += chr(byte)
    return text


def value_of(fetch, kind, index=None):
    if array := re.fullmatch(r"(.*)\[(\d+)\]", kind):
        return [value_of(fetch, array[1], each) for each in range(int(array[2]))]
    if kind.endswith("string"):
        return string(address_of(fetch) if index is None else number(fetch, WORD, index))
    if field := re.fullmatch(r"b(\d+)@(\d+)/(\d+)", kind):
        width, shift, bits = map(int, field.groups())
        return (number(fetch, bits // 8) >> shift) % 2**width
    bits = int(kind[1:])
    value = number(fetch, bits // 8, index or 0)
    return value - 2 ** bits if kind[0] == "s" and value >> (bits - 1) else value


def main():
    for command in JOB["start"]:
        gdb.execute(command)
    gdb.execute("set language c")
    bias = (int(gdb.parse_and_eval(f"&'{JOB['anchor']}'")) & ~1) - (JOB["anchor_address"] & ~1)
    by_address = {}
    for record in JOB["records"]:
        by_address.setdefault(int(record["address"], 16) + bias, []).append(record)
    for address in by_address:
        gdb.Breakpoint(f"*{address}", internal=True)
    hits = []
    gdb.execute("continue")
    while gdb.selected_inferior().pid:
        for record in by_address.get(gdb.newest_frame().pc(), []):
            values = [value_of(each["fetch"], each["type"]) for each in record["arguments"]]
            hits.append((record["event"], values))
        gdb.execute("continue")
    print("HITS", json.dumps(hits))


main()
