#!/bin/bash
# Files that are built for musl get a runtime that it can load, and that runtime starts.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need musl-gcc
loading=$objects/loading
musl-gcc -O2 "$root/examples/overflow.c" -o app
expect_status 0 "$postsan" rewrite app -o app.san
expect_text out 'runtime +trap \(no shared ASan library for musl'
expect_refusal 'for musl.*use --runtime trap' rewrite app -o new --runtime asan
expect_refusal 'another C library' rewrite app -o new --runtime-path "$(gcc -print-file-name=libasan.so)"

for name in trap guard; do
    use_runtime $name
    rewrite_linked library.so -- musl-gcc -O2 -fPIC -shared -Wl,-soname,./loaded.so "$loading/library.c"
    cp library.so loaded.so
    rewrite_linked program -- musl-gcc -O2 -rdynamic "$loading/host.c" library.so
    expect_same program
    expect_report "global variable 'own'" ./program.san own

    cp library.so.san loaded.so
    expect_status 0 ./program.san
    diff expected out
    expect_report "global variable 'slots'" ./program.san library

    rewrite_linked program -- musl-gcc -O2 -static "$loading/host.c" "$loading/library.c"
    expect_same program
    expect_report "global variable 'own'" ./program.san own
done

# The loader gives malloc what follows the last global in its page, so that is no redzone.
use_runtime trap
for size in 8 24 40 56; do
    musl-gcc -O2 -DSIZE=$size -fno-toplevel-reorder "$loading/donated.c" -o program
    rewrite program
    expect_same program
done
