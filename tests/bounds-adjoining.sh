#!/bin/bash
# From symbols alone, an overflow into the next global is reported by each route to its address.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

need clang ld.gold ld.lld
for source in "$bounds"/adjoining/*.c; do
    check_in_place 'asan trap' "$source" gcc -O2
    expect_status 0 "$postsan" explain --format json program middle
    expect_json out '.globals[0] | .redzone == 0 and .placement == "in-place"'
    check_in_place 'asan trap' "$source" clang -O2 -fuse-ld=lld
    check_in_place trap "$source" gcc -O0 -fuse-ld=gold
done

# A call through a pointer enters the original, where a jump to the copy would cover a loop's head.
check_in_place 'asan trap' "$bounds/early-loop.c" gcc -Os -fcf-protection=none
objdump --disassemble=count_up program >code
expect_text code 'j[a-z]+ .*<count_up\+0x[1-4]>'
