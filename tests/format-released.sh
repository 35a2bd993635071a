#!/bin/bash
# The note and the manifest of every released format version are still read, even when stripped.
. "$(dirname "$0")/lib/common.sh"
need jq

# read_stored VERSION: leaves the layout of that version's file in `out`, and its verdict in `verdict`.
read_stored() {
    gcc -nostdlib -shared "$objects/layout/format-$1.s" -o stored -Wl,--section-start=.data=0x10000 \
        -Wl,--section-start=.postsan.data=0x20000,--section-start=.postsan.manifest=0x30000
    strip stored
    expect_refusal 'already rewritten' rewrite stored -o again
    expect_status 0 "$postsan" verify --format json stored
    expect_json out '.binaries[0].rewritten'
    mv out verdict
    expect_status 0 "$postsan" layout --globals --format json stored
    expect_json out '.globals[] | select(.name == "table") |
        [.address, .size, .redzone_before, .redzone_after, .redzone_by, .original_address, .placement] ==
        ["0x20020", 20, 32, 44, "postsan", "0x10000", "moved"]'
}

read_stored 1
expect_json verdict '.binaries[0].globals == {moved: 1, in_place: 0, with_redzone: 1, with_bounds: 0}'

read_stored 2
expect_json verdict '.binaries[0].globals == {moved: 1, in_place: 3, with_redzone: 2, with_bounds: 3}'
expect_json out '.globals | INDEX(.name) |
    [.buffer, .counter, .tight | [.address, .size, .redzone_after, .placement, .bounds]] == [
        ["0x10020", 20, 12, "in-place", "index,pointer,libc"],
        ["0x10038", 4, 0, "in-place", "index"],
        ["0x10040", 32, 0, "in-place", "index,pointer,libc"]]'

# What is written today is the last of these.
gcc -x c - -o app <<<'int main(void) { return 0; }'
expect_status 0 "$postsan" rewrite --runtime trap app -o app.san
expect_text app.san 'postsan format=2 '
