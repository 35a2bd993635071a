#!/bin/bash
# Compiler options that change how code jumps, calls and returns.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang ld.gold
flow=$programs/flow.c
check_program "$flow" gcc -O2 -mindirect-branch=thunk -mfunction-return=thunk
# gcc's unwind records are wrong after an inline thunk, and would lead ASan to stale stack words.
export ASAN_OPTIONS=fast_unwind_on_fatal=1
check_program "$flow" gcc -O2 -mindirect-branch=thunk-inline -fno-omit-frame-pointer
for thunk in thunk thunk-inline; do # These push their target from the GOT.
    check_program "$flow" gcc -O2 -mindirect-branch=$thunk -fno-omit-frame-pointer -fno-plt \
        -fno-pie -no-pie -Wl,--emit-relocs
done
unset ASAN_OPTIONS
check_program "$flow" clang -O2 -mretpoline
check_program "$flow" clang -O2 -fbasic-block-sections=all
check_program "$flow" gcc -O2 -fsplit-stack -fuse-ld=gold
check_program "$flow" gcc -O2 -mcmodel=medium -fno-plt -fstack-protector-all

# The large model reaches globals by offsets from the GOT, so they stay where they are.
for compiler in gcc clang; do
    $compiler -O2 -mcmodel=large "$flow" -o large
    rewrite large
    expect_same large
done

# A resolver runs before there is any shadow, and so does what it calls, however it finds that.
cat >resolver.c <<'EOF'
#include <stdio.h>
int levels[2] = {0, 1}, *volatile level = &levels[1];
__attribute__((noinline)) int ask(void) { return *level; }
int ask_again(void) { return *level; }
int (*volatile asker)(void) = ask_again;
static int slow(void) { return 1; }
static int fast(void) { return 2; }
static int (*choose(void))(void) { return ask() && asker() ? fast : slow; }
int work(void) __attribute__((ifunc("choose")));
int (*volatile worker)(void) = work;
int main(void) { printf("%d\n", worker()); }
EOF
for flags in '-fno-pie -no-pie -Wl,-q' '-mcmodel=large -fno-pie -no-pie -Wl,-q' -mcmodel=large \
    '-mcmodel=large -fPIC' -s '-s -fno-pie -no-pie' '-s -mcmodel=large -fPIC'; do
    for compiler in gcc clang; do
        # shellcheck disable=SC2086 # Several flags.
        $compiler -O2 $flags resolver.c -o resolver
        rewrite resolver
        expect_same resolver
    done
done
gcc -O2 -mindirect-branch=thunk resolver.c -o resolver
rewrite resolver
expect_same resolver
gcc -O2 -shared -fPIC -fno-plt -Dmain=run resolver.c -o libresolver.so
gcc -x c - -L. -lresolver -Wl,-rpath,"$PWD" -o host <<<'int run(void); int main(void) { run(); }'
./host >expected
rewrite host
"$postsan" rewrite --in-place libresolver.so >summary
expect_status 0 ./host.san
diff expected out
