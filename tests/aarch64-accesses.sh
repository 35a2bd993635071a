#!/bin/bash
# Every kind of AArch64 access is checked, in code that linkers have relaxed or given veneers.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime trap
check_accesses() {
    check_program "$fixtures/accesses.c" "$@" -O2 "$fixtures/accesses.S"
    expect_equal "$(xargs <expected)" '0 6 42 7 843419 50 60 4096 31 0 0 0 0'
    for name in halves behind_erratum upper twice whole_page; do
        expect_global program $name '.state == "protected" and .placement == "moved"'
    done
    expect_global program nearby '.placement == "in-place" and .reason.code == "too-large"'
}

check_accesses cross_gcc -Wl,--fix-cortex-a53-843419=adr
aarch64-linux-gnu-objdump --disassemble=meet_erratum program >code
expect_text code $'\tadr\t'
check_accesses cross_gcc -Wl,--fix-cortex-a53-843419=adrp
nm program >symbols
expect_text symbols e843419
check_accesses cross_clang -Wl,--fix-cortex-a53-843419
nm program >symbols
expect_text symbols __CortexA53843419

# Nothing stands between an exclusive load and its store.
aarch64-linux-gnu-objdump --disassemble=add_exclusive --no-show-raw-insn program.san >code
expect_equal "$(sed -n '/ldaxr/,/stlxr/p' code | cut -f 2 | xargs)" 'ldaxr add stlxr'

# A trap may read any register, but none that a PLT entry has overwritten since: no check spills.
cat >trapping.c <<'EOF'
#include <stdio.h>
long cell, *volatile pointer = &cell;
int main(void)
{
    printf("%ld\n", *pointer);
    if (fflush(stdout))
        __builtin_trap();
}
EOF
cross_gcc -O2 trapping.c -o trapping
rewrite trapping
expect_same trapping
aarch64-linux-gnu-objdump --disassemble=main trapping.san >code
expect_text code __postsan_stubs
expect_no_text code 'stp.x16, x17'

expect_status 0 "$postsan" explain program
expect_text out 'load_scalable +[0-9]+ +partly checked +scalable-access'
