#!/bin/bash
# What a program does to its own process works as without ASan: forks among threads, limits on
# memory and on core files, and glibc's other names for its allocator.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang-19
libraries=("$(gcc -print-file-name=libasan.so)" "$(clang-19 -print-file-name=libclang_rt.asan-x86_64.so)")
need "${libraries[@]}"
fixtures=$objects/asan
ulimit -Sc hard

gcc -O2 -pthread "$fixtures/forks.c" -o forks
for library in "${libraries[@]}"; do
    rewrite forks --runtime-path "$library"
    expect_same forks
    expect_text out 'status 0$'
done

for binding in lazy now; do
    gcc -O2 "$fixtures/glibc.c" -Wl,-z,$binding -o glibc
    rewrite glibc
    expect_same glibc

    gcc -O2 -D_GNU_SOURCE -pthread "$fixtures/limits.c" -Wl,-z,$binding -o limits
    for library in "${libraries[@]}"; do
        rewrite limits --runtime-path "$library"
        expect_same limits space
        expect_same limits data
        expect_text out '^memory runs out'
    done
done

# shellcheck disable=SC2016
XDG_CACHE_HOME=$tmp/cache expect_status 0 "$postsan" run -- \
    sh -c 'ulimit -v 900000; words=$(seq 100000); echo ${#words}; sh -c "ulimit -v"'
expect_equal "$(cat out err)" $'588894\n900000'
