#!/bin/bash
# explain gives each global's state and evidence, what caused any doubt, and a remedy that works.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
build=(gcc -O2 -fno-toplevel-reorder "$objects/owners/doubts.c")
"${build[@]}" -o app
"${build[@]}" -Wl,--emit-relocs -o relocs

# expect_global NAME 'STATE PLACEMENT CATCHES EVIDENCE CODE PLACE'
expect_global() {
    expect_equal "$(jq -r --arg name "$1" '.globals[] | select(.name == $name) |
        "\(.state) \(.placement) [\(.catches | join(","))] \(.evidence) \(.reason.code) " +
        (.reason.place // "null" | split("+")[0])' out)" "$2"
}

touch out err
before=$(ls -A)
expect_status 0 "$postsan" explain app
expect_equal "$(ls -A)" "$before"
expect_text out '^  globals +[0-9]+ protected \(0 moved, [0-9]+ in place\), 0 grouped, [0-9]+ pinned'
expect_text out '^  alone +32 +\.data +doubts\.c +protected +in-place +index +inferred +unproven'
expect_text out '^  right +32 .* pinned +in-place +index,pointer,libc +inferred +unproven'
expect_text out '^  entry +8 +entries +pinned +in-place +nothing +kept-section +a linker set'
expect_text out "^unproven: .*; compile with -fdata-sections and link through 'postsan link'"
expect_text out '^To protect [0-9]+ more, compile with -fdata-sections'

expect_status 0 "$postsan" explain --format json app
expect_global shared 'protected in-place [index] inferred unproven null'
expect_global after 'pinned in-place [index,pointer,libc] inferred unproven null'
expect_global entry 'pinned in-place [] null kept-section null'
expect_json out '.globals | INDEX(.name) |
    (.left.reason.remedy | contains("-fdata-sections")) and .entry.reason.remedy == null'
# shellcheck disable=SC2016
expect_json out '(.globals | map(select(.state != "protected" and .catches != [])) | length) as $bounded |
    .totals | .moved == 0 and .in_place == .protected and .bounded == $bounded'

# rewrite does what explain says.
rewrite app
expect_equal "$(jq -c '.totals, .advice' app.json)" "$(jq -c '.totals, .advice' out)"

# Relocations settle the non-statics, a link the input sections, and the remedy the rest.
expect_status 0 "$postsan" explain --format json relocs
expect_global before 'protected moved [redzone] exact null null'
expect_global alone 'protected in-place [redzone,index] inferred unproven main'
"${build[@]}" -c
expect_status 0 "$postsan" link --explain --format json -- gcc doubts.o -o linked
expect_global before 'protected moved [redzone] exact null null'
expect_json out '.globals | INDEX(.name) | .left.placement == "in-place" and
    (.left.reason | .code == "unproven" and .address != null and .place != null)'
expect_status 0 "$postsan" link --explain --format json -- "${build[@]}" -fdata-sections -o linked
expect_global left 'protected moved [redzone] exact null null'
expect_json out '.advice == null'

expect_status 0 "$postsan" explain --format json app '*left'
expect_json out '[.globals[].name] == ["left"] and
    [.functions[] | [.name, .checked, .reason]] == [["end_of_left", true, null]]'
expect_refusal "no global or function matches 'lft'" explain app lft

echo 'fun:end_of_*' >list
expect_status 0 "$postsan" explain --ignorelist list app
expect_text out '^  end_of_left +[0-9]+ +unchecked +ignore-list'
expect_text out '^ignore-list: .*take it off the ignore list'
gcc -O2 "$programs"/assembly.{c,S} -o assembly
expect_status 0 "$postsan" explain --format json assembly
expect_json out '.totals.functions - .totals.checked_functions == (.functions | length) and
    (.functions | length > 0 and all(.checked == false and (.reason.text | length > 0)))'
