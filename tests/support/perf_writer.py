"""Writing a perf recording byte by byte."""

import struct

from .running import run

MMAP, LOST, COMM, SAMPLE, ATTR, FINISHED_ROUND = 1, 2, 3, 9, 64, 68
IP, TID, TIME, CALLCHAIN, REGS_USER = 1, 2, 4, 32, 4096
USER_MODE, USER_CONTEXT, ABI_64, ARM64_LR = 2, 2**64 - 512, 2, 30
PID = 7


class Pipe:
    """A recording in pipe mode, of `--call-graph fp`, that does not name its machine."""

    def __init__(self, order="<"):
        self.order = order
        self.bytes = self.pack("QQ", int.from_bytes(b"PERFILE2", "little"), 16)
        sample_id_all = 1 << (18 if order == "<" else 63 - 18)
        fields = IP | TID | TIME | CALLCHAIN | REGS_USER
        self.add(ATTR, self.pack("II16xQ8xQ32xQ8x", 1, 96, fields, sample_id_all, 1 << ARM64_LR))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, body=b""):
        self.bytes += self.pack("IHH", kind, USER_MODE, 8 + len(body)) + body

    def add_named(self, kind, fields, name, time):
        padded = name + bytes(8 - len(name) % 8)
        self.add(
            kind, self.pack("II", PID, PID) + fields + padded + self.pack("IIQ", PID, PID, time)
        )

    def map(self, program, time=0):
        segments = run("readelf", "-lW", program).lines
        start = next(int(line.split()[2], 16) for line in segments if "LOAD" in line)
        self.add_named(MMAP, self.pack("QQQ", start, 1 << 20, 0), bytes(program), time)

    def sample(self, time, *chain, link=0):
        words = [time, len(chain) + 1, USER_CONTEXT, *chain, ABI_64, link]
        self.add(SAMPLE, self.pack(f"QII{len(words)}Q", chain[0], PID, PID, *words))
