#!/bin/bash
# verify judges a rewritten file from its bytes, and finds each kind of damage to one.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

. "$root/tests/lib/offload.sh"
gcc -O2 -Wl,--emit-relocs "$programs/startup.c" -o app
rewrite app
expect_status 0 "$postsan" verify app.san
expect_status 0 "$postsan" verify app.san --against app
strip app.san -o stripped
expect_status 0 "$postsan" verify stripped --against app
expect_refusal rewritten verify app --against app

# expect_finding CODE SECTION OFFSET WIDTH VALUE
expect_finding() {
    cp app.san damaged
    poke damaged $(($(section_field app.san "$2" offset) + $3)) "$4" "$5"
    expect_status 1 "$postsan" verify --format json damaged --against app
    expect_json out "[.. | .code? // empty] | any(. == \"$1\")"
}
expect_finding kept-section-changed .tdata 0 1 99
expect_finding relocation-changed .rela.dyn 16 8 12345
moved=$(nm app.san | awk '$3 == "preferences" { print "0x" $1 }')
expect_finding moved-global-changed .postsan.data \
    $((moved - $(section_field app.san .postsan.data address))) 4 77
# The address and the redzone of the first entry that has one; see docs/format.md.
entry=$(od -An -v -w48 -t u8 -j "$(section_field app.san .postsan.manifest offset)" -N 480 app.san |
    awk '$3 && !found++ { print 48 * (NR - 1) }')
expect_finding redzone-misplaced .postsan.manifest "$entry" 8 "$(section_field app hooks address)"
expect_finding redzone-overlap .postsan.manifest $((entry + 16)) 8 $((1 << 20))

objcopy --rename-section hooks=other app renamed
expect_status 1 "$postsan" verify --format json app.san --against renamed
expect_json out '[.. | .code? // empty] | any(. == "kept-section-moved")'

# verify counts the globals as explain lists them.
gcc -O2 "$programs/startup.c" -o plain
rewrite plain
for file in app plain; do
    counts=$("$postsan" explain --format json $file | jq -c '.globals | {
        moved: map(select(.placement == "moved")), in_place: map(select(.placement == "in-place")),
        with_redzone: map(select(.redzone > 0)), with_bounds: map(select(.catches | index("index")))
    } | map_values(length)')
    expect_status 0 "$postsan" verify --format json $file.san --against $file
    expect_json out ".binaries[0].globals == $counts"
done
expect_json out '.binaries[0].globals | .moved == 0 and .with_bounds > 0'
expect_status 0 "$postsan" verify --format json plain
expect_json out '.binaries[0].globals == null'

# In place, a redzone may neither lie in a packed section nor run over the next global.
mv plain app
mv plain.san app.san
entry_of() {
    od -An -v -w48 -t x8 -j "$(section_field app.san .postsan.manifest offset)" -N 960 app.san |
        awk -v at="$(nm app | awk -v name="$1" '$3 == name { print $1 }')" \
            '$1 "" == at "" && !found++ { print 48 * (NR - 1) }'
}
expect_finding redzone-misplaced .postsan.manifest $(($(entry_of run_first) + 16)) 8 8
expect_finding redzone-overlap .postsan.manifest $(($(entry_of choice) + 16)) 8 8
