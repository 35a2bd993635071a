#!/bin/bash
# A Rust program works as before, panics included, and through link reports an overflow in unsafe code.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"

need rustc jq
for level in 0 3; do
    rustc -g -C opt-level=$level "$objects/real/words.rs" -o words
    rewrite words
    expect_same words
    # The overflow is a single access through a pointer into the array, which bounds give way to.
    rustc -g -C opt-level=$level -C "linker=$built/postsan-cc" "$objects/real/words.rs" -o words.san
    expect_same words
    expect_report "global variable 'words::SLOTS" ./words.san overflow
done
