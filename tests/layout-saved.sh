#!/bin/bash
# A layout that was saved in version 1 of the format opens whole in every later release.
#
# saved-v1.json is released output: never save it again. It came from `postsan layout --globals
# --record hooks=16` of a small rewritten C++ program with an uneven linker set and a device image.
. "$(dirname "$0")/lib/common.sh"
need jq
cp "$objects/layout/saved-v1.json" saved.json

# Every member comes back with its value. Later releases may add others.
expect_status 0 "$postsan" layout --globals --format json saved.json
# shellcheck disable=SC2016 # Variables of jq's.
jq -c --slurpfile now out 'del(.version) | tostream | select(length == 2) |
    select(. as [$path, $value] | $now[0] | getpath($path) != $value)' saved.json >lost
expect_no_text lost .
for format in text html; do
    expect_status 0 "$postsan" layout --globals --format $format saved.json
    expect_text out 'ns::table'
done
expect_status 0 "$postsan" diff saved.json saved.json
expect_no_text err .

# expect_change LIST SELECTOR JQ_EDIT CHANGE: editing those elements shows as that change alone.
expect_change() {
    jq "(.$1[] | select($2)) |= ($3)" saved.json >edited.json
    expect_status 1 "$postsan" diff --format json saved.json edited.json
    expect_json out "[.$1[].changes[]] | unique == [\"$4\"]"
}
hash='"0123456789abcdef"'
expect_change segments '.name == "GNU_STACK"' '.permissions = "rwx"' permissions
expect_change sections '.name == ".text"' '.address = "0x10"' moved
expect_change sections '.name == ".text"' '.file_size += 1' resized
expect_change sections '.name == ".text"' '.align *= 2' realigned
expect_change sections '.name == ".text"' ".xxh3 = $hash" content
expect_change sections '.name == "hooks"' ".xxh3 = $hash" pointers
expect_change sections '.name == "hooks"' '.records.offsets[1] = 24' stride
expect_change globals '.demangled == "ns::table"' '.size += 4' resized
expect_change globals '.demangled == "ns::table"' '.redzone_before = 32' redzone
expect_change devices true ".xxh3 = $hash" content
