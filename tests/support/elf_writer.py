"""Writing a small ELF executable for any machine, from sections and symbols."""

import struct
from dataclasses import dataclass
from pathlib import Path

TEXT = 0x401000
TEXT_SIZE = 0x1000

PAGE = 0x1000
ET_EXEC, PT_LOAD, PF_RX = 2, 1, 5
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHF_ALLOC_EXEC = 1, 2, 3, 6
STB_GLOBAL, STT_NOTYPE, STT_FUNC = 1, 0, 2
TEXT_INDEX, STRTAB_INDEX = 1, 2


@dataclass(frozen=True)
class Machine:
    number: int
    address_size: int
    byte_order: str
    nop: bytes

    def pack(self, layout, *values):
        """struct.pack in this byte order, where A is a number as wide as an address."""
        order = "<" if self.byte_order == "little" else ">"
        word = "Q" if self.address_size == 8 else "I"
        return struct.pack(order + layout.replace("A", word), *values)


X86_64 = Machine(62, 8, "little", b"\x90")
I386 = Machine(3, 4, "little", b"\x90")
S390X = Machine(22, 8, "big", b"\x07\x07")


@dataclass
class Symbol:
    name: str
    address: int
    size: int = 0
    is_global: bool = True
    is_function: bool = True


class Strings(bytearray):
    """A string table that starts with the empty string."""

    def __init__(self):
        super().__init__(b"\0")
        self.offsets = {}

    def add(self, text):
        if text not in self.offsets:
            self.offsets[text] = len(self)
            self += text.encode(errors="surrogateescape") + b"\0"
        return self.offsets[text]


def symbol_entry(machine, symbol, strings):
    name = strings.add(symbol.name)
    kind = STT_FUNC if symbol.is_function else STT_NOTYPE
    info = (STB_GLOBAL << 4 if symbol.is_global else 0) | kind
    if machine.address_size == 8:
        return machine.pack("IBBHAA", name, info, 0, TEXT_INDEX, symbol.address, symbol.size)
    return machine.pack("IAABBH", name, symbol.address, symbol.size, info, 0, TEXT_INDEX)


def program_header(machine, text):
    place = (PAGE, text, text, TEXT_SIZE, TEXT_SIZE)
    if machine.address_size == 8:
        return machine.pack("IIAAAAAA", PT_LOAD, PF_RX, *place, PAGE)
    return machine.pack("IAAAAAIA", PT_LOAD, *place, PF_RX, PAGE)


def write_elf(path, sections, symbols=(), machine=X86_64, text=TEXT):
    """Writes TEXT_SIZE bytes of no-ops at `text`, the symbols, and `sections`: {name: bytes}."""
    strings = Strings()
    entry_size = len(symbol_entry(machine, Symbol("", 0), strings))
    ordered = sorted(symbols, key=lambda symbol: symbol.is_global)
    table = bytes(entry_size) + b"".join(symbol_entry(machine, s, strings) for s in ordered)
    first_global = 1 + sum(not symbol.is_global for symbol in symbols)
    for name in (".text", ".strtab", ".symtab", *sections):
        strings.add(name)

    image = bytearray(PAGE)
    headers = [machine.pack("IIAAAAIIAA", *[0] * 10)]

    def add(name, kind, data, flags=0, address=0, link=0, info=0, size=0):
        image.extend(bytes(-len(image) % 8))
        fields = (strings.add(name), kind, flags, address, len(image), len(data), link, info)
        headers.append(machine.pack("IIAAAAIIAA", *fields, 1, size))
        image.extend(data)

    add(".text", SHT_PROGBITS, machine.nop * (TEXT_SIZE // len(machine.nop)), SHF_ALLOC_EXEC, text)
    add(".strtab", SHT_STRTAB, strings)
    add(".symtab", SHT_SYMTAB, table, link=STRTAB_INDEX, info=first_global, size=entry_size)
    for name, data in sections.items():
        add(name, SHT_PROGBITS, data)
    image.extend(bytes(-len(image) % 8))

    elf_class, encoding = machine.address_size // 4, 1 if machine.byte_order == "little" else 2
    segment = program_header(machine, text)
    layout = "4sBBB9xHHIAAAIHHHHHH"
    size = len(machine.pack(layout, b"", *[0] * 16))
    identity = (b"\x7fELF", elf_class, encoding, 1, ET_EXEC, machine.number, 1)
    tables = (size, len(image), 0, size, len(segment), 1, len(headers[0]), len(headers))
    start = machine.pack(layout, *identity, text, *tables, STRTAB_INDEX) + segment
    image[: len(start)] = start
    Path(path).write_bytes(image + b"".join(headers))
    return Path(path)
