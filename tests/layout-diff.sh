#!/bin/bash
# `diff` names each kind of change, matches statics rightly, and takes a saved layout for a binary.
. "$(dirname "$0")/lib/common.sh"
need gcc objcopy jq
source=$objects/layout/globals.c

gcc -O1 -fno-toplevel-reorder "$source" -o old
gcc -O1 -fno-toplevel-reorder -DTABLE=4000 "$source" -o new
cp old copy
expect_status 0 "$postsan" diff old copy
expect_equal "$(head -n 1 out)" 'No differences.'
expect_status 0 "$postsan" diff --format json old copy
expect_json out '.equal and .sections + .segments + .globals + .sizes == []'

# A byte of the ELF header belongs to no section.
printf '\1' | dd of=copy bs=1 seek=15 conv=notrunc status=none
expect_status 1 "$postsan" diff old copy
expect_text out 'differ only outside their sections'

expect_status 0 "$postsan" diff --fail-on abi old new
expect_status 1 "$postsan" diff old new
expect_text out '^  table +.*resized .* 160 -> 16000$'
expect_text out '^ +\+15840 +\+15840 +\.data$'
expect_status 1 "$postsan" diff --format json old new
# shellcheck disable=SC2016 # A variable of jq's.
expect_json out '(.globals | INDEX(.new.name) | map_values(.changes)) as $of |
    $of.table == ["resized"] and $of.counter == ["moved"] and $of.first_hook == ["carried"] and
    $of.three == null'
expect_json out ".total.file == $(stat -c %s new) - $(stat -c %s old)"
expect_json out '(.sizes | map(.file) | add) == .total.file and
    (.sizes | map(.memory) | add) == .total.memory and
    (.sizes | map([.file, .memory] | map(fabs) | max) | . == (sort | reverse))'
expect_status 1 "$postsan" diff --format json new old
expect_json out 'any(.sizes[]; .section == ".data" and .file == -15840)'

echo note >note
objcopy --add-section .extra=note --remove-section .comment --set-section-alignment .interp=2 \
    --set-section-flags hooks=alloc,contents,readonly,data old edited
expect_status 1 "$postsan" diff --format json old edited
expect_json out '.sections | INDEX((.new // .old).name) | map_values(.changes) |
    .[".extra"] == ["added"] and .[".comment"] == ["removed"] and .[".interp"] == ["realigned"] and
    .hooks == ["permissions"] and .[".text"] == null'

# unit FILE FLAGS...: FILE.o, whose static `state` belongs to FILE.c.
unit() {
    mkdir -p "$(dirname "$1")"
    cp "$objects/layout/unit.c" "$1.c"
    gcc -fPIC "${@:2}" -c "$1.c" -o "$1.o"
}

# The two files swap both their places and their sizes, so only the file's name tells them apart.
unit a -DSIZE=8 && unit b -DSIZE=24 && gcc -shared a.o b.o -o before.so
unit a -DSIZE=24 && unit b -DSIZE=8 && gcc -shared b.o a.o -o after.so
expect_status 1 "$postsan" diff --format json before.so after.so
expect_json out '[.globals[] | select(.new.name == "state") | [.old.file, .new.file, .old.size, .new.size]] |
    sort == [["a.c", "a.c", 8, 24], ["b.c", "b.c", 24, 8]]'

# Here even the names are equal, and the files' other local symbols decide.
unit net/util -DSIZE=8 -DHELPER=send && unit disk/util -DSIZE=24 -DHELPER=seek
gcc -shared net/util.o disk/util.o -o before.so
unit net/util -DSIZE=24 -DHELPER=send && unit disk/util -DSIZE=40 -DHELPER=seek
gcc -shared disk/util.o net/util.o -o after.so
expect_status 1 "$postsan" diff --format json before.so after.so
expect_json out '[.globals[] | select(.new.name == "state") | [.old.size, .new.size]] |
    sort == [[8, 24], [24, 40]]'

# One file's static is never taken for another's.
gcc -shared a.o -o before.so
gcc -shared b.o -o after.so
expect_status 1 "$postsan" diff --format json before.so after.so
expect_json out '[.globals[] | select((.new // .old).name == "state").changes[]] == ["added", "removed"]'

strip old -o stripped
expect_status 1 "$postsan" diff old stripped
expect_text out 'Only the globals that both .*: the old file has .symtab, and the new has .dynsym'

seq 80 | sed 's/.*/int extra& = 1;/' >extra.c
gcc -O1 -fno-toplevel-reorder "$source" extra.c -o longer
expect_status 1 "$postsan" diff old longer
expect_equal "$(grep -c '^  extra' out)" 50
expect_text out 'more; --all lists them'
expect_status 1 "$postsan" diff --all old longer
expect_equal "$(grep -c '^  extra' out)" 80

# Mere moves are left out first, though they come first by address.
"$postsan" layout --globals --format json longer >longer.json
jq '(.globals[] | select(.name | test("^extra")) | select(.name != "extra80")).section_index -= 1 |
    (.globals[] | select(.name == "extra80")).redzone_after = 32' longer.json >moved.json
expect_status 1 "$postsan" diff longer.json moved.json
expect_equal "$(grep -cE '^  extra[0-9]+ +moved' out)" 49
expect_text out '^  extra80 +redzone'

# A saved layout stands for its binary on either side, in every form.
"$postsan" layout --globals --format json old >old.json
"$postsan" layout --globals --format json new >new.json
expect_status 0 "$postsan" layout --globals --format json old.json
cmp out old.json
for format in text json html; do
    expect_status 1 "$postsan" diff --format $format old new
    mv out wanted
    expect_status 1 "$postsan" diff --format $format old.json new
    cmp out wanted
    expect_status 1 "$postsan" diff --format $format old new.json
    cmp out wanted
done
{ printf '\xef\xbb\xbf\r\n' && jq -S '.added_later = 1' old.json | sed 's/$/\r/'; } >edited.json
expect_status 0 "$postsan" diff edited.json old
"$postsan" layout --format json old >brief.json
expect_status 0 "$postsan" diff brief.json old
expect_status 1 "$postsan" diff brief.json new
expect_text out 'Save a baseline with --globals'

# A --record that checks nothing says so: a misspelt one, or one that the baseline was saved without.
"$postsan" layout --record hooks=16 --format json old >hooks.json
for command in 'layout old' 'layout hooks.json' 'diff --fail-on abi old new'; do
    read -ra words <<<"$command"
    expect_status 0 "$postsan" "${words[@]}" --record hooks=16 --record hoks=16
    expect_text err "no file has records in a section named 'hoks'"
    expect_equal "$(wc -l <err)" 1
done
for command in 'layout --record hooks=16 brief.json' 'diff --record hooks=16 brief.json old' \
    'diff --record hooks=16 old brief.json' 'diff hooks.json brief.json'; do
    read -ra words <<<"$command"
    expect_status 0 "$postsan" "${words[@]}"
    expect_text err "brief.json: saved without the records of 'hooks'.*--record hooks=16"
    expect_equal "$(wc -l <err)" 1
done
objcopy --rename-section hooks=others old renamed
expect_status 0 "$postsan" diff --fail-on abi --record hooks=16 renamed old
expect_no_text err .

# expect_bad_baseline JQ_EDIT REASON
expect_bad_baseline() {
    jq "$1" old.json >bad.json
    expect_refusal "bad.json: .*$2" diff bad.json old
}
expect_bad_baseline '.version = 2' 'newer postsan'
expect_bad_baseline '.kind = "diff"' 'not a saved layout'
expect_bad_baseline 'del(.sections)' '\.sections is missing'
expect_bad_baseline '.sections[2].address = 5' '\.sections\[2\]\.address'
expect_bad_baseline '.sections[0].file_size = -1' '\.sections\[0\]\.file_size'
expect_bad_baseline '.globals[0].section_index = 99' '\.globals\[0\]\.section_index'
expect_bad_baseline '(.sections[].records | objects).count = 1000000' 'records\.count'
head -c 500 old.json >bad.json
expect_refusal 'bad.json:[0-9]+: damaged layout' diff old bad.json
truncate -s 300M bad.json
expect_refusal 'limited to 256 MiB' diff bad.json old
expect_status 2 "$postsan" diff old
expect_status 2 "$postsan" diff --fail-on everything old new
