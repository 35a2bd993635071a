#!/bin/bash
# The AArch64 decoder agrees with objdump, on random words and on the C library.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

libc=/usr/aarch64-linux-gnu/lib/libc.so.6
need aarch64-linux-gnu-objdump "$libc"

list() { aarch64-linux-gnu-objdump -z -M no-aliases "$@"; }

"$unit/aarch64" 150000 >words
list -D -b binary -m aarch64 --adjust-vma=0x10000000 words | "$unit/aarch64" >out
expect_text out "^150000 compared"

# Each distinct word once.
list -d "$libc" | awk '!seen[$2]++' | "$unit/aarch64" >out
expect_text out "^[0-9]{5,} compared"
