#!/bin/bash
# AArch64 files need neither symbols nor static relocations.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

export ASAN_OPTIONS=detect_leaks=0
clang='clang --target=aarch64-linux-gnu -fuse-ld=lld'
use_runtime asan
check_program "$objects/stripped/heap.c" aarch64-linux-gnu-gcc -O2 -s

use_runtime trap
for build in aarch64-linux-gnu-gcc{,' -s',' -s -fno-pie -no-pie'} "$clang -s"; do
    for source in "$programs"/{flow,unwinding,storage}.c "$objects"/bounds/valid/{far-bias,one-before}.c; do
        echo "$build $source" >&2
        $build -O2 -w -pthread -rdynamic "$source" -o program
        rewrite program
        expect_json program.json '.totals | .moved == 0 and .checked_code_bytes > 0.9 * .code_bytes'
        expect_same program
    done
done

source=$objects/stripped/exported.c
echo 'int run(char **); int main(int argc, char **argv) { return run(argv); }' >host.c
aarch64-linux-gnu-gcc -O2 -s -shared -fPIC "$source" -o libexported.so
aarch64-linux-gnu-gcc host.c -L. -lexported -Wl,-rpath,"$PWD" -o host.san
"$postsan" rewrite --runtime trap --in-place libexported.so >summary
expect_status 0 "${emulator[@]}" ./host.san
expect_bugs "$source" host
