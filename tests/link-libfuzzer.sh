#!/bin/bash
# The recipes for libFuzzer find overflows of a global and of the heap, and save the input.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need clang clang-19 jq
put_on_path
cp "$objects"/fuzzing/* .

# expect_find REGEX COMMANDS: they end in that report, and leave an input that repeats it.
expect_find() {
    rm -f crash-*
    expect_status 1 bash -ec "${2/-max_total_time=60/-seed=1 -runs=2000000}"
    expect_text err "$1"
    expect_equal "$(head -c 1 crash-*)" G
    expect_status 1 ./fuzzer crash-*
    expect_text err "$1"
}

commands=$(recipe fuzzing.md libFuzzer)
expect_find "global variable 'tally'" "$commands"
expect_find heap-buffer-overflow "${commands/clang/clang-19 -DHEAP}"

clang -O1 -fPIC -shared parse.c -o libparse.so
expect_find "global variable 'tally'" "$(recipe fuzzing.md 'libFuzzer, without the source')"

# clang's own ASan library shares the most names with the UBSan that comes with libFuzzer.
clang-19 -O1 -DHEAP -fsanitize=fuzzer fuzz.c parse.c -o fuzzer
expect_status 0 postsan rewrite --in-place fuzzer --format json \
    --runtime-path "$(clang-19 -print-file-name=libclang_rt.asan-x86_64.so)"
expect_json out '.totals | .checked_functions == .functions'
expect_find heap-buffer-overflow './fuzzer -max_total_time=60'

# With the bug gone, libFuzzer's own code draws no report.
sed -i 's/? 31/? 15/' parse.c
postsan link --require tally -- clang -O1 -fsanitize=fuzzer fuzz.c parse.c -o fuzzer
expect_status 0 ./fuzzer -seed=1 -runs=20000 -use_value_profile=1
