#!/bin/bash
# Valid programs whose addresses lie outside the globals that they mean run as before, in silence.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

need clang ld.lld
for source in "$bounds"/valid/*.c; do
    runtimes='asan trap'
    # ASan's library prints a warning for swapcontext().
    ! grep -q ucontext.h "$source" || runtimes='trap'
    check_in_place "$runtimes" "$source" gcc -O2
    check_in_place trap "$source" clang -O2 -fuse-ld=lld

    # Relocations let some of the globals move.
    gcc -O2 -w -pthread -Wl,--emit-relocs "$source" -o program
    rewrite program
    expect_same program
done
check_in_place 'asan trap' "$bounds/valid/year-index.c" gcc -Os
for name in shared-callee struct-copy setjmp-slot container-of end-pointer-slot; do
    check_in_place 'asan trap' "$bounds/valid/$name.c" gcc -O0
done
