#!/bin/bash
# AArch64 output runs with BTI enforced, with its code beyond a branch's reach, with each page
# size, and after it is stripped.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime trap
for arena in 1 $((200 << 20)); do
    check_program "$fixtures/guarded.c" cross_gcc -O2 -nostartfiles -DARENA="$arena"
    check_program "$fixtures/guarded.c" cross_gcc -O2 -nostartfiles -DARENA="$arena" \
        -mbranch-protection=standard -Wl,-z,now,-z,force-bti
    expect_status $((128 + $(kill -l ILL))) qemu-aarch64 program.san stray
done

cross_gcc -O2 "$programs/storage.c" -o program
rewrite program
while read -r _ offset address rest; do
    expect_equal "$(((address - offset) % 65536)) ${rest##* }" '0 0x10000'
done < <(readelf -lW program.san | grep LOAD)
for size in 4096 16384 65536; do
    QEMU_PAGESIZE=$size expect_same program
    QEMU_PAGESIZE=$size expect_report "global variable 'colours'" ./program.san relro
done
aarch64-linux-gnu-strip program.san
expect_same program
