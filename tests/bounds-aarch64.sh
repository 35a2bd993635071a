#!/bin/bash
# Bounds catch overflows and give way to valid code on AArch64, with section anchors and without.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"
. "$root/tests/lib/aarch64.sh"

need "$QEMU_LD_PREFIX/lib/libasan.so.8"
for source in "$bounds"/valid/*.c; do
    check_in_place trap "$source" cross_gcc -O2 -fno-data-sections
done

# The arrays are statics, which relocations alone do not prove.
for source in "$bounds"/adjoining/*.c; do
    check_in_place trap "$source" cross_gcc -O0
    expect_global program middle '.placement == "in-place" and .redzone == 0'
    check_in_place trap "$source" cross_gcc -Os -fno-data-sections
    check_in_place trap "$source" cross_clang -O2
done
check_in_place asan "$bounds/adjoining/callee-walks.c" cross_gcc -O0
