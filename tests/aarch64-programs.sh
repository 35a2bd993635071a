#!/bin/bash
# AArch64 programs from each toolchain run as before under qemu, and report their bugs.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime trap heap
for source in "$programs"/{flow,storage}.c; do
    check_program "$source" cross_gcc -O2 -mbranch-protection=standard
    check_program "$source" cross_gcc -O0 -fno-pie -no-pie
    check_program "$source" cross_clang -O2
done
expect_status 0 "$postsan" verify program.san --against program
check_program "$programs/flow.c" cross_clang -Oz -fno-pie -no-pie -mbranch-protection=standard
check_program "$programs/startup.c" cross_gcc -O2
check_program "$programs/ranges.c" cross_gcc -O2
check_program "$programs/unwinding.c" cross_gcc -O2 -mbranch-protection=standard -fexceptions
check_program "$programs/exceptions.cpp" cross_gxx -O2 -mbranch-protection=pac-ret+b-key
check_program "$programs/exceptions.cpp" cross_clang -O2 -mbranch-protection=standard -lstdc++
check_program "$programs/exceptions.cpp" cross_gxx -O2 -static
check_program "$programs/strings.c" cross_gcc -O2 -fno-builtin -static-pie
