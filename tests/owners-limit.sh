#!/bin/bash
# Where every reference could mean every global, only what is proven moves.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
awk -v count="${COUNT:-4000}" 'BEGIN {
    print ".globl total; .type total, @function; total: xor %eax, %eax"
    for (i = 0; i < count; i++)
        printf "lea cell%d - 1000000(%%rip), %%rdx; add (%%rdx, %%rdi), %%eax\n", i
    print "ret; .size total, . - total; .data"
    for (i = 0; i < count; i++)
        printf ".type cell%d, @object; cell%d: .long %d; .size cell%d, 4\n", i, i, i, i
    print ".section .note.GNU-stack"
}' >cells.s
cat >main.c <<'EOF'
#include <stdio.h>
int total(long index), proven[4];
int main(int argc, char **argv) { printf("%d %d\n", total(1000000), proven[2 + argc]); }
EOF
gcc -O2 main.c cells.s -Wl,--emit-relocs -o app
rewrite app --require proven
expect_same app
expect_report "global variable 'proven'" ./app.san overflow
expect_status 0 "$postsan" explain --format json app
expect_json out '(.globals | INDEX(.name) | .proven.placement == "moved") and .totals.grouped == 0 and
    all(.globals[] | select(.name | startswith("cell")); .placement == "in-place")'
