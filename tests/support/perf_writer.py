"""Writing a perf recording byte by byte."""

import struct

from .running import run

MMAP, LOST, COMM, EXIT, SAMPLE, KSYMBOL, CALLCHAIN_DEFERRED = 1, 2, 3, 4, 9, 17, 22
ATTR, FINISHED_ROUND, FEATURE, OS_RELEASE = 64, 68, 80, 4
IP, TID, TIME, CALLCHAIN, REGS_USER = 1, 2, 4, 32, 4096
USER_MODE, USER_CONTEXT, ABI_64, ARM64_LR = 2, 2**64 - 512, 2, 30
KERNEL_MODE, KERNEL_CONTEXT, DEFERRED_CONTEXT = 1, 2**64 - 128, 2**64 - 640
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

    def add(self, kind, body=b"", mode=USER_MODE):
        self.bytes += self.pack("IHH", kind, mode, 8 + len(body)) + body

    def add_timed(self, kind, body, time, tid=PID, mode=USER_MODE):
        self.add(kind, body + self.pack("IIQ", PID, tid, time), mode)

    def add_named(self, kind, fields, name, time, mode=USER_MODE):
        padded = name + bytes(8 - len(name) % 8)
        self.add_timed(kind, self.pack("II", PID, PID) + fields + padded, time, mode=mode)

    def release(self, text):
        self.add(FEATURE, self.pack("QI68s", OS_RELEASE, 68, text.encode()))

    def map_kernel(self, text):
        fields = self.pack("QQQ", text, 1 << 20, text)
        self.add_named(MMAP, fields, b"[kernel.kallsyms]_text", 0, KERNEL_MODE)

    def map(self, program, time=0):
        segments = run("readelf", "-lW", program).lines
        start = next(int(line.split()[2], 16) for line in segments if "LOAD" in line)
        self.add_named(MMAP, self.pack("QQQ", start, 1 << 20, 0), bytes(program), time)

    def sample(self, time, *chain, link=0):
        words = [time, len(chain) + 1, USER_CONTEXT, *chain, ABI_64, link]
        self.add(SAMPLE, self.pack(f"QII{len(words)}Q", chain[0], PID, PID, *words))

    def kernel_sample(self, time, address, cookie=None, tid=PID, callers=()):
        chain = [KERNEL_CONTEXT, address, *callers, *([DEFERRED_CONTEXT, cookie] if cookie else [])]
        words = [time, len(chain), *chain, 0]
        self.add(SAMPLE, self.pack(f"QII{len(words)}Q", address, PID, tid, *words), KERNEL_MODE)

    def deferred_chain(self, time, cookie, *chain, tid=PID):
        body = self.pack(f"{2 + len(chain)}Q", cookie, len(chain), *chain)
        self.add_timed(CALLCHAIN_DEFERRED, body, time, tid)
