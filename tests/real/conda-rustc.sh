#!/bin/bash
# conda-forge's rustc compiles a program to the same code with its driver and LLVM rewritten.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/trees.sh"

need gcc
fetch_tree conda-rustc rust
rewrite_tree trap 3 "$original/bin/rustc"

# work TREE LEVEL
work() {
    "$1/bin/rustc" --sysroot "$original" -C linker=gcc -C opt-level="$2" -g --emit asm,link \
        "$objects/real/words.rs"
    cat words.s
    ./words
}
for level in 0 3; do
    work "$original" $level >expected
    work rewritten $level >got
    cmp expected got
done
LD_DEBUG=files rewritten/bin/rustc --version 2>loaded
expect_text loaded "calling init: $tmp/rewritten/.*/librustc_driver"
expect_text loaded "calling init: $tmp/rewritten/.*/libLLVM"
