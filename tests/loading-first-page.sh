#!/bin/bash
# The build ID stays in the first page, which is all that a core file keeps of a mapped file.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/elf.sh"
. "$root/tests/lib/tools.sh"

need ld.gold ld.lld ld.mold
use_runtime trap
gcc -O2 -fPIC -c "$objects/debug/overflow.c" -o program.o
for flags in -fuse-ld={bfd,gold,lld,mold}\ {-pie,-shared} '-static -Wl,--emit-relocs'; do
    echo "$flags" >&2
    # shellcheck disable=SC2086
    gcc $flags -Wl,--build-id program.o -o program
    rewrite program
    [[ $flags == *-shared ]] || expect_same program
    # With no section headers, readelf goes by the segments as a debugger does.
    head -c 4096 program.san >page
    poke page 40 8 0
    poke page 60 4 0
    build_id page >out 2>err || true
    expect_text out "^$(build_id program.san)\$"
    expect_text out .
done
