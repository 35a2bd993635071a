#!/bin/bash
# conda-forge's R computes the same with its interpreter, modules and libraries rewritten.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/trees.sh"

fetch_tree conda-r r-base

# The script bin/R would start the original, whose path it holds.
work() {
    R_HOME=$1/lib/R LC_ALL=C.UTF-8 OPENBLAS_NUM_THREADS=1 \
        "$1/lib/R/bin/exec/R" --vanilla --no-echo <"$objects/real/work.R"
}
work "$original" >expected
for runtime in auto trap; do
    rewrite_tree $runtime 20 "$original"/lib/R/{bin/exec/R,modules/lapack.so} \
        "$original"/lib/R/library/{stats,methods,utils,tools,graphics}/libs/*.so \
        "$original"/lib/R/library/grDevices/libs/grDevices.so
    rm -f loaded*
    LD_DEBUG=files LD_DEBUG_OUTPUT=loaded work "$tmp/rewritten" >got 2>err || fail "$(head -n 30 err)"
    diff expected got
    expect_no_text err .
    cat loaded.* >loaded
    expect_text loaded "calling init: $tmp/rewritten/.*/libR\.so"
    expect_text loaded "calling init: $tmp/rewritten/.*/stats\.so"
done
