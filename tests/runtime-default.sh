#!/bin/bash
# The default is asan where that can serve, and else trap, with the reason.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

gcc -O2 "$programs/fenced.c" -Wl,--emit-relocs -o dynamic
gcc -O2 "$programs/fenced.c" -Wl,--emit-relocs -static-pie -o static
gcc -O2 "$programs/allocator.c" -o allocator
gcc -O2 -fPIC -shared "$objects/runtimes/no-libraries.c" -o no-libraries.so

# expect_default FILE REGEX
expect_default() {
    expect_status 0 "$postsan" rewrite "$1" -o "$1.san"
    expect_text out "^  runtime +$2"
}

expect_default dynamic 'asan \(/.*asan'
expect_default static 'trap \(.*linked statically\)'
expect_default allocator 'trap \(.*its own malloc\)'
# A postsan that runs under ASan would refuse to start behind the preloaded library.
export ASAN_OPTIONS=verify_asan_link_order=0
LD_PRELOAD=./no-libraries.so expect_default dynamic 'trap \(no shared ASan library is installed\)'

# A library that is named decides for ASan, whether or not `auto` is spelt out.
library=$(gcc -print-file-name=libasan.so)
expect_status 0 "$postsan" rewrite dynamic -o named --runtime-path "$library"
expect_status 0 "$postsan" rewrite dynamic -o output --runtime auto --runtime-path "$library"
expect_text out '^  runtime +asan'
rm output

asan=(-o output --runtime asan)
expect_refusal 'linked statically; use --runtime trap' rewrite static "${asan[@]}"
expect_refusal 'its own malloc; use --runtime trap' rewrite allocator "${asan[@]}"
LD_PRELOAD=./no-libraries.so expect_refusal 'install libasan8' rewrite dynamic "${asan[@]}"
unset ASAN_OPTIONS

use_runtime trap
for file in dynamic static; do
    expect_same $file
    expect_report "global variable 'counts'" ./$file.san data
done
check_program "$programs/allocator.c" gcc -O2
for name in guard valgrind; do
    use_runtime $name
    check_linked "$programs/allocator.c" gcc -O2
done
