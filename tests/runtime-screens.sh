#!/bin/bash
# Under trap, an executable passes the heap by one comparison, and that loses no overflow of a global.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang objdump
use_runtime trap
source=$programs/screens.c
for build in 'gcc -O2 -static-pie' 'gcc -O2 -fno-pie -no-pie' 'clang -O1' 'gcc -O2'; do
    read -ra words <<<"$build"
    check_linked "$source" "${words[@]}"
    objdump --disassemble=three_fields program.san >code
    # A static PIE lies above its heap.
    expect_equal "$(grep -c 'jl .*__postsan_stubs' code || true)" "$([[ $build == *static* ]] && echo 0 || echo 1)"
done

# Started by the loader, the program is mapped above its heap.
launcher=("$(readelf -p .interp program | grep -o '/.*')")
expect_same program
expect_bugs "$source" program
