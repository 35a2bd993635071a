#!/bin/bash
# link learns which linker will run and what it will be told, however those were chosen.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc clang ld.gold mold ld.lld-22 jq
inputs=(main.o stack.o letters.o)
compile gcc -ffunction-sections

# expect_collected COMMENT COMMAND...: the linker that left that mark dropped the unused table.
expect_collected() {
    expect_exact "${@:2}" -o app
    readelf -p .comment -n -W --syms app >listing
    expect_text listing "$1"
    expect_no_text listing unused_table
}

mkdir chosen
ln -s "$(command -v ld.gold)" chosen/ld
for driver in gcc clang; do
    expect_collected GOLD_VERSION $driver -Bchosen "${inputs[@]}" -Wl,--gc-sections
    expect_collected GOLD_VERSION $driver -fuse-ld=gold "${inputs[@]}" --for-linker=--gc-sections
    expect_collected 'mold [0-9]' mold -run $driver "${inputs[@]}" --for-linker --gc-sections
    expect_collected 'mold [0-9]' mold -run $driver -w -O2 -ffunction-sections "${parts[@]}" -Wl,--gc-sections
done
touch app.map
expect_exact gcc "${inputs[@]}" --for-linker=-Map=app.map --for-linker=-o --for-linker=app
expect_text app.map '\.bss\.cells'

# Identical functions stay folded where gold can give no relocations.
echo 'int one(int a) { return a * 77; } int two(int a) { return a * 77; }' >twins.c
gcc -O1 -fno-pie -ffunction-sections -c twins.c
expect_status 0 "$postsan" link -- gcc -Bchosen -no-pie "${inputs[@]}" twins.o -Wl,--icf=all -o app
expect_no_text err .
expect_equal "$(nm app | awk '$3 == "one" || $3 == "two" { print $1 }' | uniq | wc -l)" 1
expect_report "global variable 'public_table'" ./app public

# The questions must not use up a source that can be read only once.
expect_status 0 "$postsan" link -- gcc -x c <(echo 'int main(void) { return 7; }') -o piped
expect_status 7 ./piped

# Section headers go once the rewrite has read them.
for option in -Wl,-z,nosectionheader '-z nosectionheader'; do
    read -ra words <<<"$option"
    expect_exact clang --ld-path="$(command -v ld.lld-22)" "${inputs[@]}" "${words[@]}" -o app
    readelf -h app >header
    expect_text header 'Number of section headers: +0$'
    expect_no_text app 'GCC: '
done
