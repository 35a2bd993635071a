#!/bin/bash
# The dynamic section is read-only at run time if it was, also when it has had to move.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need ld.lld ld.mold
gcc -O2 -fPIC -fdata-sections -c "$objects/loading/relro.c" "$objects/hazards/main.c"
for linker in bfd lld mold; do
    for name in asan trap guard; do
        use_runtime $name
        rewrite_linked program -- gcc -fuse-ld=$linker -Wl,-z,relro relro.o main.o
        expect_same program
        expect_text out read-only
    done
done

use_runtime trap
gcc -fuse-ld=lld -Wl,-z,norelro relro.o main.o -o program
rewrite program
expect_same program
expect_text out writable

gcc -fuse-ld=lld -shared -nostartfiles relro.o -o library.so # No DT_INIT, so its tags grow.
"$postsan" rewrite --in-place library.so --runtime trap >out
gcc main.o ./library.so -o program
expect_equal "$(./program)" read-only
