#!/bin/bash
# Memcheck reports the overflows of a file rewritten for it, and names the global.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
use_runtime valgrind
gcc -O2 -w -fno-pie -no-pie -Wl,--emit-relocs "$programs/fenced.c" -o fenced
rewrite_linked storage -- gcc -O2 -g -w "$programs/storage.c"
rewrite fenced --redzone 1024
expect_json storage.json '.checks == 0'

expect_same storage
expect_same fenced
expect_status 0 "${launcher[@]}" ./storage data
expect_report "0 bytes inside a redzone after global variable 'counts' \(20 bytes, .*storage.c:10\)" ./storage.san data
expect_text err 'at 0x.*: main \(storage.c:[0-9]+\)'
expect_report "redzone before global variable 'counts'" ./storage.san under
expect_report "global variable 'colours'" ./storage.san relro
expect_report "global variable 'label'" ./fenced.san libc
expect_report "800 bytes inside a redzone after global variable 'pages'" ./fenced.san far

# From symbols alone nothing moves, and only the padding after a global is marked.
gcc -O2 -g -w "$programs/storage.c" -o padded
rewrite padded
expect_json padded.json '.checks == 0 and .totals.moved == 0 and .totals.bounded == 0'
expect_same padded
expect_report "0 bytes inside a redzone after global variable 'counts'" ./padded.san data
gcc -O2 -w "$programs/fenced.c" -o abutting
rewrite abutting
expect_same abutting
expect_status 0 "$postsan" explain --runtime valgrind --format json abutting squares
expect_json out '.globals[0] | .state == "pinned" and .catches == []'
expect_status 0 "${launcher[@]}" ./abutting.san rodata

# Outside Valgrind nothing happens.
launcher=()
expect_same storage
expect_status 0 ./storage.san byte
expect_no_text err .
