#!/bin/bash
# The globals that a stripped library exports are protected where they lie.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang
source=$objects/stripped/exported.c
echo 'int run(char **); int main(int argc, char **argv) { return run(argv); }' >host.c
for name in asan trap; do
    for compiler in gcc clang; do
        use_runtime $name
        $compiler -O2 -s -shared -fPIC "$source" -o libexported.so
        gcc -s -fno-pie -no-pie host.c -L. -lexported -Wl,-rpath,"$PWD" -o host
        ./host >before
        rewrite host
        "$postsan" rewrite --format json --runtime $name --in-place libexported.so >summary
        expect_json summary '.totals | .moved == 0 and .protected + .bounded == 3'
        expect_status 0 ./host.san
        diff before out
        expect_bugs "$source" host
    done
done

# Padding that nothing refers to is a redzone, which other files' checks see too.
use_runtime asan
echo 'int first[9] = {1}, second[9] = {2}, third[9] = {3};' >data.c
echo 'static char far[512] = {1}; void *keep(void) { return far; }' >spacer.c
gcc -O2 -s -shared -fPIC spacer.c data.c -o libdata.so
cat >user.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) { return ((volatile int *)dlsym(dlopen("./libdata.so", RTLD_NOW), "second"))[7 + argc]; }
END
gcc -s user.c -o user
rewrite user
"$postsan" rewrite --in-place libdata.so >summary
expect_status 0 ./user.san
expect_report "after global variable 'second'|right of global variable 'second'" ./user.san over
