#!/bin/bash
# The options of rewrite change what is checked, what is kept and which library is loaded.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang
gcc -O2 "$programs/storage.c" -o app
gcc -O2 -Wl,--emit-relocs "$programs/storage.c" -o proven

rewrite app --checks writes
expect_same app
expect_report "WRITE of size" ./app.san byte
expect_status 0 ./app.san rodata
rewrite app --checks none
expect_json app.json '.checks == 0 and .totals.checked_functions == 0'
expect_status 0 ./app.san byte
expect_report "global variable 'label'" ./app.san libc

rewrite app --keep-section '.ro*' --keep-section .data
expect_json app.json '[".rodata", ".data"] - [.kept_sections[].name] == []'
expect_same app
expect_status 0 ./app.san rodata
expect_report "global variable 'label'" ./app.san byte

library=$(clang -print-file-name=libclang_rt.asan-x86_64.so)
need "$library"
for file in app proven; do
    rewrite $file --runtime-path "$library"
    ldd $file.san >out
    expect_text out libclang_rt.asan
    expect_same $file
done
expect_bugs "$programs/storage.c" proven
use_runtime '' under # In place, the bytes before a global may be the end of other data.
expect_bugs "$programs/storage.c" app

# Equal input gives equal bytes, wherever they go.
rewrite app
mkdir elsewhere
cp app elsewhere/other
chmod 750 elsewhere/other
expect_status 0 "$postsan" rewrite --in-place elsewhere/other
expect_text out '^  globals +[0-9]+ protected'
cmp app.san elsewhere/other
expect_equal "$(stat -c %a elsewhere/other)" 750
expect_equal "$(ls -A elsewhere)" other
