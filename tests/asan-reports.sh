#!/bin/bash
# A program's own hooks and options reach ASan, and it can go on exactly after a report.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
fixtures=$objects/asan

for flags in -O2 '-O0 -rdynamic' '-O2 -fvisibility=hidden'; do
    # shellcheck disable=SC2086
    gcc $flags "$fixtures/hooks.c" -o hooks
    rewrite hooks
    expect_status 0 ./hooks.san
    expect_no_text err .
    expect_status 7 ./hooks.san bug
    expect_text err '^own hook'
    expect_text err "global variable 'table'"
    ASAN_OPTIONS=exitcode=9:symbolize=0 expect_status 9 ./hooks.san bug
done

# expect_going_on COMPILER...
expect_going_on() {
    "$@" -O2 "$objects/asan/going-on.c" -o going-on
    rewrite going-on
    "${emulator[@]}" ./going-on >expected
    rm -f log.*
    ASAN_OPTIONS=halt_on_error=0:log_path=log expect_status 0 "${emulator[@]}" ./going-on.san
    diff expected out
    expect_no_text err .
    expect_text log.* "global variable 'table'"
    [[ $1 == cross_gcc ]] || expect_equal "$(grep -c "^postsan: that this access means" log.*)" 1
}

expect_going_on gcc
for feature in avx:32 avx512f:64; do
    if grep -qw "${feature%:*}" /proc/cpuinfo; then
        expect_going_on gcc "-m${feature%:*}" "-DWIDTH=${feature#*:}"
    fi
done

. "$root/tests/lib/aarch64.sh"
expect_going_on cross_gcc -march=armv8.2-a+sve -msve-vector-bits=512 -DWIDTH=64
QEMU_CPU=cortex-a57 expect_going_on cross_gcc
aarch64-linux-gnu-g++ -O2 "$objects/asan/bad-alloc.cpp" -Wl,-z,now -o bad-alloc
use_runtime asan
rewrite bad-alloc
expect_same bad-alloc
