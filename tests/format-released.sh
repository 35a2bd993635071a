#!/bin/bash
# The note and the manifest of every released format version are still read, even when stripped.
. "$(dirname "$0")/lib/common.sh"
need jq

gcc -nostdlib -shared "$objects/layout/format-1.s" -o stored -Wl,--section-start=.data=0x10000 \
    -Wl,--section-start=.postsan.data=0x20000,--section-start=.postsan.manifest=0x30000
strip stored
expect_status 0 "$postsan" verify --format json stored
expect_json out '.binaries[0].rewritten'
expect_status 0 "$postsan" layout --globals --format json stored
expect_json out '.globals[] | select(.name == "table") |
    [.address, .size, .redzone_before, .redzone_after, .redzone_by, .original_address] ==
    ["0x20020", 20, 32, 44, "postsan", "0x10000"]'
expect_refusal 'already rewritten' rewrite stored -o again
