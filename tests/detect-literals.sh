#!/bin/bash
# Through `link`, string literals get redzones. Without it, ranges that leave one are reported.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang jq ld.lld ld.mold
source=$objects/detect/literals.c
check_linked "$source" gcc -O0
check_linked "$source" clang -O2
check_linked "$source" clang -O0 -fno-pie -no-pie -fuse-ld=lld
check_linked "$source" gcc -O2 -fuse-ld=mold
check_linked "$source" gcc -O2
expect_report "'<string literal>' is ascii string 'northwest'" ./program.san plain

# They are counted apart from the named globals.
expect_status 0 "$postsan" link --explain --format json -- gcc -O2 "$source" -o program.san
expect_json out '.totals | .literals_with_redzone >= 10 and .literals_in_ranges == 0'
expect_json out '(.globals | length) == (.totals | .protected + .grouped + .pinned)'
expect_json out '.globals[].name | startswith("<") | not'
count=$(jq '.totals | .literals_with_redzone + .literals_with_bounds' out)
expect_status 0 "$postsan" layout --globals --format json program.san
expect_json out ".literals == $count and all(.globals[].name; startswith(\"<\") | not)"

use_runtime trap
check_linked "$source" gcc -O1
expect_report '\(12 bytes, "Sun\\0Mon\\0Tue"\)' ./program.san embedded

echo 'global:<string literal>' >ignored
rewrite_linked program --ignorelist ignored -- gcc -O2 "$source"
expect_status 0 ./program.san plain
expect_status 0 ./program.san range

for name in asan trap; do
    use_runtime $name plain front tail embedded wide
    check_program "$source" gcc -O0
    expect_text err "'<string literal>' was inferred"
    check_program "$source" clang -O0
done
for option in --exact --ignorelist=ignored; do
    rewrite program $option
    expect_status 0 ./program.san range
done
