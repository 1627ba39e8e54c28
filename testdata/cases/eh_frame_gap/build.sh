#!/bin/sh
# usage: build.sh OUTDIR
set -eu
mkdir -p "$1"
cd "$(dirname "$0")"
gcc -O2 -g prog.c -o "$1/prog"
# Zeros in place of the first FDE, which is that of _start or of the PLT, read as terminators.
start=$(readelf -SW "$1/prog" | sed -n 's/.* \.eh_frame  *[A-Z0-9_]*  *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')
length=$(readelf -wf "$1/prog" | sed -n 's/^00000018 \([0-9a-f]*\) .* FDE .*/\1/p')
dd if=/dev/zero of="$1/prog" bs=1 seek=$((0x$start + 24)) count=$((0x$length + 4)) conv=notrunc status=none
# Here ld itself leaves such padding, and writes no .eh_frame_hdr.
gcc -O2 -g -Wl,--traditional-format prog.c -o "$1/traditional"
