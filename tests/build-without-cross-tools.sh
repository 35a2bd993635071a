#!/bin/bash
# Without the cross compiler, the build says what it leaves out, and the rest works.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

mkdir bin
cp -Ps /usr/bin/* bin
rm bin/aarch64-linux-gnu-*
copy_build
rm build/src/rewrite/runtime/images.o # Its dependencies name the other folder.
PATH=$PWD/bin make -s -C "$root" BUILD="$PWD/build" "$PWD/build/postsan" >log
expect_text log '^Left out: .* for aarch64, which need aarch64-linux-gnu-gcc'

postsan=$PWD/build/postsan
cross_gcc -O2 "$programs/storage.c" -o foreign
expect_refusal 'build it with aarch64-linux-gnu-gcc installed' rewrite foreign -o foreign.san
expect_status 0 "$postsan" verify foreign
emulator=()
check_program "$programs/storage.c" gcc -O2 -Wl,--emit-relocs
