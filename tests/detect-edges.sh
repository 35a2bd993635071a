#!/bin/bash
# Accesses that are valid in part: those that straddle an end, and aligned loads.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang
source=$objects/detect/straddles.c
check_program "$source" gcc -O2
check_linked "$source" clang -O2
use_runtime trap heap heap-front heap-record
check_linked "$source" gcc -O2

for name in asan trap; do
    use_runtime $name
    rewrite_linked words -- gcc -O2 "$objects/detect/words.c"
    expect_same words
    rewrite_linked words --strict-loads -- gcc -O2 "$objects/detect/words.c"
    expect_report "global variable 'text'" ./words.san
    rewrite words
    expect_same words
    rewrite words --strict-loads
    expect_report "global variable 'text'" ./words.san
done
