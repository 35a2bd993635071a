#!/bin/bash
# The trap runtime needs no library, says what went wrong where, and checks libc's ranges.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang ld.lld addr2line
use_runtime trap heap
check_program "$programs/startup.c" gcc -O2 -Wl,--emit-relocs
check_program "$programs/storage.c" clang -O1 -fuse-ld=lld -fno-pie -no-pie -Wl,--emit-relocs
use_runtime trap heap under # In place, the bytes before a global may be the end of other data.
check_program "$programs/storage.c" gcc -O2
use_runtime trap heap
check_linked "$programs/storage.c" gcc -O2
needed() { readelf -d "$1" | grep NEEDED; }
expect_equal "$(needed program.san)" "$(needed program)"

# It reserves no large shadow.
(
    ulimit -v $((256 << 10))
    expect_same program
)

expect_report "^postsan: READ of size 4 at 0x[0-9a-f]+, 4 bytes before global variable 'counts' \(20 bytes" \
    ./program.san under
code=$(sed -n 's/.*(\(0x[0-9a-f]*\) in its file)$/\1/p' err)
expect_equal "$(addr2line -f -e program.san "$code" | head -n 1)" element

check_program "$programs/ranges.c" gcc -O2
nm -D program >symbols
expect_text symbols __strcpy_chk
check_program "$programs/ranges.c" gcc -O2 -fno-plt -D_FORTIFY_SOURCE=2
check_program "$programs/ranges.c" clang -O2 -fuse-ld=lld
rewrite program --checks writes
expect_report "WRITE of size 14" ./program.san strcpy
expect_status 0 ./program.san memcmp

# A program's own index() is not the C library's.
own=(gcc -std=c11 -O0 "$objects/runtimes/own-index.c")
"${own[@]}" -DLIBRARY -fPIC -shared -o libindex.so
"${own[@]}" -DMAIN ./libindex.so -o linked
"${own[@]}" -DMAIN -DLIBRARY -static-pie -o static
for file in linked static; do
    rewrite $file
    expect_same $file
done
"${own[@]}" -DMAIN -o libc
"${own[@]}" -DMAIN -static-pie -o static-libc
for file in libc static-libc; do
    rewrite $file
    expect_report "global variable 'unterminated'" ./$file.san
done
