#!/bin/bash
# The diff of a file and its rewrite shows which globals moved, what guards the others, and the
# kept sections unchanged.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/page.sh"
source=$objects/layout/globals.c

gcc -O1 -Wl,--emit-relocs "$source" -o pie
gcc -O1 -no-pie -fno-pie -Wl,--emit-relocs "$source" -o fixed
for file in fixed pie; do
    "$postsan" rewrite $file -o $file.san >out
    expect_status 0 "$postsan" diff --fail-on abi --record hooks=16 --format json $file $file.san
    expect_json out '.strides == [] and
        ([".tbss", ".init_array", "hooks", "watched"] - [.kept[].section] == [])'
    expect_json out '.globals | all(.old and .new) and (INDEX(.new.name) |
        .first_hook == null and (.three | .changes == ["moved", "redzone"] and .new.size == 3 and
            .new.original_address == .old.address and .new.redzone_by == "postsan" and
            .new.placement == "moved" and .new.bounds == null and
            .new.redzone_after > 0 and (.new.section | startswith(".postsan."))))'
done
expect_status 1 "$postsan" diff pie pie.san
expect_text out '^  three +moved, redzone +0x[0-9a-f]+ -> 0x[0-9a-f]+ +0 -> [0-9+]+ +moved +\.data -> \.postsan\.'
expect_text out '^Kept sections, unchanged'
expect_status 1 "$postsan" diff --format html pie pie.san
mv out rewrite.html
expect_page rewrite.html 1300 light rewrite

# The manifest still names what was moved when the symbols are gone.
guarded() {
    "$postsan" layout --globals --format json "$1" |
        jq -c '[.globals[] | select(.redzone_by) | [.address, .size, .redzone_before, .redzone_after]] | unique'
}
strip pie.san -o stripped
expect_equal "$(guarded stripped)" "$(guarded pie.san)"
guarded stripped >out
expect_json out 'length >= 2 and any(.[2] > 0)'

# From symbols alone every global keeps its address. The ABI note is carried with the headers.
gcc -O1 "$source" -o plain
"$postsan" rewrite plain -o plain.san >out
expect_status 0 "$postsan" diff --fail-on abi --record hooks=16 --format json plain plain.san
expect_json out '.globals | map(select(.changes != ["carried"])) | length > 0 and
    all(.old.address == .new.address and .new.placement == "in-place" and .changes == ["redzone"])'
expect_status 0 "$postsan" layout --globals --format json plain.san
expect_json out '.globals | INDEX(.name) | .three.placement == "in-place" and .three.bounds != null and
    .first_hook.bounds == null and .first_hook.redzone_by == null'

hip_library good.so good
"$postsan" rewrite good.so -o good.san.so >out
expect_status 0 "$postsan" diff --fail-on abi --format json good.so good.san.so
expect_json out '.devices == [] and ([".hip_fatbin", ".hipFatBinSegment"] - [.kept[].section] == [])'
