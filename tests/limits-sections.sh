#!/bin/bash
# More sections than the ELF header can count: 65,279 is the most that it can.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
need ld.lld jq

# The example's own globals come after all of these, so their symbols need extended indices too.
build() {
    awk -v count="$1" 'BEGIN {
        for (i = 0; i < count; i++)
            printf ".section set%d, \"a\"\n.type item%d, @object\n.size item%d, 1\nitem%d: .byte 1\n",
                i, i, i, i
        print ".section .note.GNU-stack, \"\", @progbits"
    }' >many.s
    # Relocations name only globals that are not static, and so let them move.
    gcc -O2 -fuse-ld=lld -Wl,--emit-relocs -Dstatic= many.s "$root/examples/overflow.c" -o app
}
sections() {
    readelf -h "$1" | sed -n 's/.*Number of section headers: *\(0 (\)\?\([0-9]*\).*/\2/p'
}

build 1
base=$(($(sections app) - 1))
# The first file crosses the line only when it is rewritten.
for total in 65275 70000; do
    build $((total - base))
    expect_equal $(($(sections app) > 65279)) $((total > 65279))
    rewrite app
    (($(sections app.san) > 65279)) || fail 'the output has too few sections'
    expect_report "global variable 'scores'" ./app.san
    expect_status 0 "$postsan" verify app.san --against app
    expect_status 0 "$postsan" layout --format json app.san
    expect_json out ".sections | length == $(sections app.san) - 1"
    index=$(readelf -sW app.san | awk '$8 == "scores" { print $7 }')
    expect_json out ".sections[$index - 1].name | test(\"postsan.*bss\")"
done
expect_status 1 "$postsan" diff app app.san
expect_status 0 "$postsan" repair app -o same
cmp app same
