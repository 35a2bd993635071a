#!/bin/bash
# Static executables, whose C library is rewritten with them, work under trap and guard.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq g++ ld.lld
fixed=(-static -fno-pie '-Wl,--emit-relocs')

# check_string_functions CHECK FLAGS...: glibc picks them by what the processor offers.
check_string_functions() {
    local features
    "$1" "$programs/strings.c" gcc -O2 -fno-builtin "${@:2}"
    expect_json program.json '.totals.protected > 200'
    for features in -AVX512F,-AVX512VL{,\,-AVX2{,\,-SSE4_2\,-SSSE3}}; do
        GLIBC_TUNABLES=glibc.cpu.hwcaps=$features expect_same program
    done
}

use_runtime trap heap
check_string_functions check_program -static-pie
check_string_functions check_program "${fixed[@]}"
check_program "$programs/ranges.c" gcc -O2 -static-pie
check_program "$programs/ranges.c" gcc -O2 "${fixed[@]}"
check_program "$programs/startup.c" gcc -O2 -static-pie -fuse-ld=lld -Wl,--emit-relocs
check_program "$programs/storage.c" gcc -O2 "${fixed[@]}"
check_program "$programs/exceptions.cpp" g++ -O2 -static-pie

use_runtime guard
check_string_functions check_linked -static-pie
check_string_functions check_linked "${fixed[@]}"
rewrite program --guard-side before
expect_same program
check_program "$programs/fenced.c" gcc -O2 -static-pie -fuse-ld=lld -Wl,--emit-relocs
use_runtime guard relro # GNU ld puts that array where the destructors' array ends, which pins it.
check_program "$programs/fenced.c" gcc -O2 -static-pie -Wl,-z,pack-relative-relocs -Wl,--emit-relocs
check_program "$programs/fenced.c" gcc -O2 "${fixed[@]}"
for source in startup.c exceptions.cpp; do
    rewrite_linked program -- gcc -O2 -w -static-pie "$programs/$source" -lstdc++
    expect_same program
done
