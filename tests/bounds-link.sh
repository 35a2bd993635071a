#!/bin/bash
# What needs the evidence of a link: groups, moved globals and guard pages.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

need clang ld.lld

# link_program SOURCE [FLAGS...]: `program`, and `program.san` with its explanation in program.json.
link_program() {
    gcc -O2 -w "$@" -o program
    "$postsan" link --explain --format json --runtime "$runtime" -- gcc -O2 -w "$@" -o program.san >program.json
    expect_same program
}

# The members of a group move together, and have bounds between them.
gcc -O2 -w -c "$bounds/group.c"
for name in asan trap; do
    use_runtime $name
    link_program group.o
    expect_json program.json '[.globals[] | select(.name | IN("low", "middle", "high"))] |
        length == 3 and (map(.group) | unique | length == 1) and
        all(.placement == "moved" and (["index", "pointer"] - .catches == []))'
    expect_bugs "$bounds/group.c" program
done

# The padding between members is poisoned, and their pointers keep their bounds all the same.
gcc -O2 -w -c "$bounds/strides.c"
link_program strides.o
expect_json program.json '.globals[] | select(.name == "middle") | .redzone == 8'
expect_bugs "$bounds/strides.c" program
clang -O0 -w -DWITH_END -c "$bounds/strides.c"
link_program strides.o -fuse-ld=lld
expect_status 0 "$postsan" verify program.san --against program

# Unnamed data that only a biased base reaches is not taken for padding, moved or in place.
gcc -O2 -fno-pie -fno-toplevel-reorder -c "$bounds/hidden.c"
strip --strip-unneeded hidden.o
link_program -DMAIN -fno-pie -no-pie "$bounds/hidden.c" hidden.o
rewrite program
expect_same program

# A moved global keeps its address's remainder modulo its input section's alignment.
for name in asan trap guard; do
    use_runtime $name
    link_program "$bounds/valid/alignment-residue.c"
    expect_json program.json '.globals[] | select(.name == "iotas") | .placement == "moved"'
    expect_equal $((0x$(nm program.san | awk '$3 == "iotas" { print $1 }') % 256)) 64
done

use_runtime guard
gcc -O2 -w "$bounds/adjoining/direct.c" -o program
expect_refusal "'postsan link'" rewrite --runtime guard program -o never
link_program "$bounds/adjoining/direct.c"
expect_bugs "$bounds/adjoining/direct.c" program

# A set between labels stays in place, and keeps no other global from its guard page.
link_program "$bounds/sets.c" -fdata-sections
expect_json program.json '.globals | INDEX(.name) |
    [.ordinary, .step_one, .item_one | .placement] == ["moved", "in-place", "in-place"]'
