#!/bin/bash
# Straddling accesses, formats, input and constant indexes on AArch64.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime trap heap heap-front heap-record
check_program "$objects/detect/straddles.c" cross_gcc -O2
check_program "$objects/detect/input-output.c" cross_gcc -O2
check_program "$objects/detect/input-output.c" cross_clang -O2

# The linker refuses the scalars, which are not aligned for their accesses.
printf 'int table[4], verbose, quiet, level, written;' >defines.c
use_runtime trap compared unaligned added written
check_program "$objects/detect/declares.c" cross_gcc -O2 defines.c -fno-pie -no-pie
check_program "$objects/detect/declares.c" cross_clang -O0 defines.c -fno-pie -no-pie
