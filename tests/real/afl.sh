#!/bin/bash
# The recipes for AFL++ find an overflow of a global, and only inputs that cause it.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/link.sh"
need afl-fuzz afl-clang-fast gcc
put_on_path
cp "$objects"/fuzzing/* .
export AFL_NO_UI=1 AFL_BENCH_UNTIL_CRASH=1 AFL_SKIP_CPUFREQ=1 AFL_NO_AFFINITY=1
export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1
mkdir seeds
echo Fz >seeds/near
gcc -O2 main.c parse.c -o program

for heading in AFL++ 'AFL++, without the source'; do
    rm -rf findings
    expect_status 0 bash -ec "$(recipe fuzzing.md "$heading")"
    mapfile -t crashes < <(find findings -path '*/crashes/*' -type f ! -name README.txt)
    ((${#crashes[@]})) || fail "$heading found nothing"
    for crash in "${crashes[@]}"; do
        expect_equal "$(head -c 1 "$crash")" G
        expect_status 1 ./target <"$crash"
        expect_text err "global variable 'tally'"
    done
done
