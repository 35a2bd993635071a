#!/bin/bash
# The guard runtime works on AArch64 with each page size. Memcheck does not run under qemu, so the
# valgrind runtime is only shown to leave a program as it was.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime guard
for size in 4096 16384 65536; do
    QEMU_PAGESIZE=$size check_program "$fixtures/guarded.c" cross_gcc -O2 -nostartfiles
done
check_program "$fixtures/guarded.c" cross_clang -O2 -nostartfiles -mbranch-protection=standard

for name in guard valgrind; do
    use_runtime $name
    for kind in -pie -static-pie; do
        rewrite_linked program -- aarch64-linux-gnu-gcc -O2 -w $kind "$programs/startup.c"
        expect_json program.json '.totals.moved > 0'
        launcher=("${emulator[@]}")
        expect_same program
    done
done
