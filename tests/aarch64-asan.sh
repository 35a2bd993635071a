#!/bin/bash
# ASan's own library reports on AArch64 programs and libraries, with a trace through the check.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

need "$QEMU_LD_PREFIX/lib/libasan.so.8"
use_runtime asan
cross_gcc -O2 -g -mbranch-protection=standard "$fixtures"/accesses.{c,S} -o program
rewrite program
expect_same program
expect_report "global variable 'cells'" ./program.san load_crowded
expect_report "global variable 'cells'" ./program.san last_third
expect_report "WRITE of size 32" ./program.san store_vectors
for frame in 0:store_vectors 1:main; do
    offset=$(sed -n "s/^ *#${frame%:*} .*program.san+\(0x[0-9a-f]*\).*/\1/p" err)
    expect_equal "$(aarch64-linux-gnu-addr2line -f -e program.san "$offset" | head -n 1)" "${frame#*:}"
done

cross_clang -O2 -fPIC -shared "$objects/library/plugin.c" -o plain.so
expect_status 0 "$postsan" rewrite --runtime asan plain.so -o libone.so
cross_gcc -O2 "$objects/library/linked.c" -L. -lone -Wl,-rpath,"$PWD",--allow-shlib-undefined -o linked
rewrite linked
expect_report "global variable 'private_slots'" ./linked.san 1 6
