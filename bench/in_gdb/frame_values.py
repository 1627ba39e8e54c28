"""Run by gdb for bench/frame-values: judges the JSON beside each of $CORES by gdb's own values."""

import json
import math
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gdb

RECORDS = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
KEPT_BY_CALLS = re.compile(r"r?sp|rbx|rbp|r1[2-5]|x19|x2\d|[vds](8|9|1[0-5])")

# What is found of each part of a value.
EQUAL, DIFFERENT, UNMATCHED, LACKING = "equal", "different", "unmatched", "only dwfind"


def members(value: gdb.Value) -> Iterator[tuple[str, gdb.Value]]:
    """With those of base classes and anonymous members."""
    for field in value.type.strip_typedefs().fields():
        if not hasattr(field, "bitpos") or (field.type.sizeof == 0 and field.name != "__0"):
            continue
        if field.is_base_class or not field.name:
            if field.type.strip_typedefs().code in RECORDS and not field.artificial:
                yield from members(value[field])
        else:
            yield field.name, value[field]


def plain(value: gdb.Value) -> gdb.Value:
    return value.referenced_value() if value.type.strip_typedefs().code in REFERENCES else value


def is_shown(value: gdb.Value, depth: int = 0) -> bool:
    """Whether gdb knows some part of it. A record with no members holds nothing to know."""
    try:
        value = plain(value)
        kind = value.type.strip_typedefs()
        if kind.code in RECORDS:
            return depth < 12 and any(is_shown(part, depth + 1) for _, part in members(value))
        if kind.code == gdb.TYPE_CODE_ARRAY:
            return kind.sizeof > 0 and is_shown(value[kind.range()[0]], depth + 1)
        if "<synthetic pointer>" in value.format_string(raw=True, max_elements=1):
            return is_shown(value.dereference(), depth + 1)
        return not value.is_optimized_out and kind.sizeof > 0
    except (gdb.error, RuntimeError):
        return False


def descendant(value: gdb.Value, *names: str) -> gdb.Value | None:
    """The nearest member, at any depth, that has one of the names."""
    level = [value]
    while level:
        parts = [part for each in level if each.type.strip_typedefs().code in RECORDS for part in members(each)]
        for name, part in parts:
            if name in names and part.type.strip_typedefs().code not in RECORDS:
                return part
        level = [part for _, part in parts]
    return None


def same(is_equal: bool) -> list[str]:
    return [EQUAL if is_equal else DIFFERENT]


def judge_text(start: gdb.Value, ours: str, length: int | None = None) -> list[str]:
    """JSON has U+FFFD for bytes that are not UTF-8, so only what precedes the first counts."""
    is_whole = not ours.endswith("...") and "\ufffd" not in ours
    wanted = ours.removesuffix("...").partition("\ufffd")[0].encode()
    if is_whole and length is not None and length != len(wanted):
        return [DIFFERENT]
    if is_whole and length is None:
        wanted += b"\0"
    if start.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
        wanted = wanted[: start.type.sizeof]
    else:
        start = start.cast(gdb.lookup_type("u8" if gdb.current_language() == "rust" else "char").pointer())
    return same(bytes(int(start[i]) & 255 for i in range(len(wanted))) == wanted)


def judge_elements(start: gdb.Value, ours: list[Any], length: int) -> list[str]:
    is_cut = ours[-1:] == ["..."]
    counted = same(length >= len(ours) if is_cut else length == len(ours))
    return counted + [found for i, each in enumerate(ours[: len(ours) - is_cut]) for found in judge(start[i], each)]


def judge_container(value: gdb.Value, ours: str | list[Any]) -> list[str]:
    start = descendant(value, "_M_p", "_M_str", "_M_start", "data_ptr", "pointer")
    end = descendant(value, "_M_finish")
    length = descendant(value, "_M_string_length", "_M_len", "length", "len")
    if start is None or (end is None and length is None):
        return [UNMATCHED]
    count = int(end - start) if end is not None else int(length)
    if isinstance(ours, str):
        return judge_text(start, ours, count)
    if str(value.type).startswith("alloc::vec::Vec<"):
        start = start.cast(value.type.template_argument(0).pointer())
    return judge_elements(start, ours, count)


def judge_record(value: gdb.Value, ours: Any) -> list[str]:
    parts = dict(members(value))
    if ours == {} and descendant(value, "_M_ptr", "_M_head_impl") is None:
        return same(not any(is_shown(part) for name, part in parts.items() if "_vptr" not in name))
    if isinstance(ours, str) and not parts and value.type.sizeof:
        return same(value.format_string(raw=True).endswith(ours))
    if isinstance(ours, list) and "__0" in parts and (len(parts) > 1 or len(ours) == 1):
        return [found for part, each in zip(parts.values(), ours) if each != "..." for found in judge(part, each)]
    if ours == ["..."] and gdb.current_language() == "rust":
        return []
    known = [name for name in ours if ours[name] is not None and "base." not in name] if isinstance(ours, dict) else []
    if known and all(name in parts for name in known):
        return [found for name in known for found in judge(parts[name], ours[name])]
    if isinstance(ours, dict) and ours and not known:
        return []
    if isinstance(ours, (str, list)) and (found := judge_container(value, ours)) != [UNMATCHED]:
        return found
    # A smart pointer, a wrapper or a tuple of one stands for its content.
    content = descendant(value, "_M_ptr", "_M_head_impl")
    if content is None and len(parts) == 1:
        (content,) = parts.values()
    if content is None:
        return [UNMATCHED if parts else LACKING]
    return judge(content, ours)


def judge_number(value: gdb.Value, ours: Any) -> list[str]:
    kind = value.type.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_FLT:
        rounded = struct.unpack("f", struct.pack("f", float(ours)))[0] if kind.sizeof == 4 else float(ours)
        return same(float(value) == rounded or (math.isnan(float(value)) and math.isnan(rounded)))
    if not isinstance(ours, str):
        return same(int(value) == ours)
    if re.fullmatch(r"-?0x[0-9a-f]+", ours):
        return same(int(value) == int(ours, 16))
    return same(any(f.name.rpartition("::")[2] == ours and f.enumval == int(value) for f in kind.fields()))


def judge_pointer(value: gdb.Value, ours: Any) -> list[str]:
    kind = value.type.strip_typedefs()
    target = kind.target().strip_typedefs()
    if isinstance(ours, str) and re.fullmatch(r"0x[0-9a-f]+", ours) and value.format_string(format="x") == ours:
        return [EQUAL]
    # To gdb, a reference or a Box of Rust is a plain pointer.
    if gdb.current_language() == "rust" and target.code != gdb.TYPE_CODE_FUNC:
        return judge(value.dereference(), ours)
    if target.code == gdb.TYPE_CODE_FUNC:
        name = value.format_string(raw=True)
        return [EQUAL] if re.split(r"[<(]", ours)[0] in name else [DIFFERENT if ours[:2] == "0x" else UNMATCHED]
    if isinstance(ours, str) and target.code not in RECORDS:
        return judge_text(value, ours) if target.sizeof == 1 and ours[:2] != "0x" else [DIFFERENT]
    return judge(value.dereference(), ours)


def judge(value: gdb.Value, ours: Any) -> list[str]:
    if ours is None:
        return []
    try:
        value = plain(value)
        kind = value.type.strip_typedefs()
        if kind.code in RECORDS:
            return judge_record(value, ours)
        if kind.is_scalar and not is_shown(value):
            return [LACKING]
        if kind.code == gdb.TYPE_CODE_PTR:
            return judge_pointer(value, ours)
        if kind.code != gdb.TYPE_CODE_ARRAY:
            return judge_number(value, ours) if kind.is_scalar else [UNMATCHED]
        if isinstance(ours, list):
            return judge_elements(value, ours, kind.range()[1] + 1)
        is_address = value.address is not None and ours == hex(int(value.address))
        return [EQUAL] if is_address else judge_text(value, ours)
    except gdb.error:
        return [LACKING]
    except (TypeError, ValueError):
        return [UNMATCHED]


def variables(frame: gdb.Frame) -> Iterator[tuple[str, gdb.Symbol]]:
    """Named as dwfind does: the innermost of each name bears it plain, and the rest count from outside."""
    found: dict[str, list[list[gdb.Symbol]]] = {}
    try:
        block = frame.block()
    except RuntimeError:
        return
    while block:
        own: dict[str, list[gdb.Symbol]] = {}
        for symbol in block:
            if (symbol.is_argument or symbol.is_variable or symbol.is_constant) and symbol.name:
                is_enumerator = symbol.is_constant and symbol.type.code == gdb.TYPE_CODE_ENUM
                if symbol.addr_class != gdb.SYMBOL_LOC_UNRESOLVED and not is_enumerator:
                    own.setdefault(re.sub(r"#\d+$", "", symbol.name), []).append(symbol)
        for name, symbols in own.items():
            found.setdefault(name, []).append(symbols)
        block = None if block.function else block.superblock
    for name, blocks in found.items():
        yield name, blocks[0][0]
        hidden = [symbol for symbols in reversed(blocks) for symbol in symbols if symbol is not blocks[0][0]]
        for number, symbol in enumerate(hidden, 2):
            yield f"{name}#{number}", symbol


def is_in_lost_register(frame: gdb.Frame, name: str) -> bool:
    """gdb takes a register that no callee saved to be unchanged, though a call may overwrite it."""
    newer = frame.newer()
    while newer and newer.type() == gdb.INLINE_FRAME:
        newer = newer.newer()
    if newer is None or newer.type() == gdb.SIGTRAMP_FRAME or "#" in name:
        return False
    place = gdb.execute(f"info address {name}", to_string=True)
    for low, high, text in re.findall(r"Range (\w+)-(\w+): (.*?)(?=Range |\Z)", place, re.S):
        if int(low, 16) < frame.pc() <= int(high, 16):
            place = text
    registers = [] if "entry_value" in place else re.findall(r"\$(\w+)", place)
    return any(not KEPT_BY_CALLS.fullmatch(register) for register in registers)


def say(verdict: str, where: str, name: str, ours: Any, value: gdb.Value | None) -> None:
    try:
        theirs = "" if verdict == EQUAL or value is None else value.format_string(raw=True, max_elements=20)
    except gdb.error as error:
        theirs = str(error)
    print(json.dumps({"verdict": verdict, "where": where, "name": name, "ours": json.dumps(ours)[:300], "gdb": theirs[:300]}))


def judge_frame(where: str, frame: gdb.Frame | None, ours: dict[str, Any]) -> None:
    ours = {name: value for name, value in ours.items() if value is not None}
    for name, symbol in variables(frame) if frame else []:
        try:
            frame.select()
            value = symbol.value(frame)
        except gdb.error:
            continue
        if ours.get(name) == {} and not is_shown(value):
            del ours[name]
        elif name in ours:
            found = judge(value, ours[name])
            ranked = (DIFFERENT, UNMATCHED, EQUAL) if is_shown(value) else (DIFFERENT,)
            say(next((each for each in ranked if each in found), LACKING), where, name, ours.pop(name), value)
        elif is_shown(value):
            lost = is_in_lost_register(frame, name)
            say("only gdb, from a lost register" if lost else "only gdb", where, name, None, value)
    for name, value in ours.items():
        if value != {}:
            say(LACKING, where, name, value, None)


def judge_core(core: Path) -> None:
    """Frames are paired by their address, from the outside: gdb hides a copy that is just entered."""
    gdb.execute(f"core-file {core}", to_string=True)
    theirs = [gdb.newest_frame()]
    while older := theirs[-1].older():
        theirs.append(older)
    ours = json.loads(core.with_suffix(".json").read_text().splitlines()[0])["frames"]
    names = [frame["function"] or "" for frame in ours]
    mains = [i for i, name in enumerate(names) if name in ("main", "library::main")]
    ours = ours[: mains[0] + 1] if mains else ours
    for address in {frame["address"] for frame in ours} | {hex(frame.pc()) for frame in theirs}:
        at_ours = [(i, frame) for i, frame in enumerate(ours) if frame["address"] == address]
        at_theirs = [frame for frame in theirs if hex(frame.pc()) == address]
        while at_ours or at_theirs:
            number, frame = at_ours.pop() if at_ours else (-1, {"function": None, "values": {}})
            where = f"{core.name} #{number} {address} {(frame['function'] or '')[:60]}"
            judge_frame(where, at_theirs.pop() if at_theirs else None, frame["values"])


for path in os.environ["CORES"].split(":"):
    judge_core(Path(path))
