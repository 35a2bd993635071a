#!/bin/bash
# The guard runtime copies no code, names the global at a faulting guard page, and no other.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq patchelf
use_runtime guard

# From symbols alone nothing moves, so there is no place for a guard page.
gcc -O2 -w "$programs/fenced.c" -o unproven
expect_refusal "guard pages need globals to move.*'postsan link'" rewrite unproven -o output --runtime guard

# A link in which nothing can move still gives its program.
gcc -O2 "$objects/bounds/valid/unnamed-slot.c" -o plain
expect_status 0 "$postsan" link --runtime guard -- gcc -O2 "$objects/bounds/valid/unnamed-slot.c" -o linked
[[ $(./linked) == "$(./plain)" ]]

each_toolchain check_linked "$programs/fenced.c"
check_program "$programs/fenced.c" gcc -O2 -Wl,--emit-relocs
expect_json program.json '.checks == 0 and .totals.checked_functions == 0'
expect_status 0 "$postsan" verify program.san --against program

for fault in null constant sent; do
    expect_status "$stop_status" ./program.san $fault
    expect_no_text err postsan
done
(
    trap '' SEGV
    expect_same program sent
)

# The guards, and the first values too, take no room in the file.
readelf -SW program.san | grep -E '\.postsan\.(rodata|relro|data|bss) ' >sections
expect_equal "$(grep -c NOBITS sections) of $(wc -l <sections)" '4 of 4'
strip program.san
patchelf --set-rpath /nowhere program.san
expect_same program
expect_bugs "$programs/fenced.c" program

# A kernel without MADV_GUARD_INSTALL, and an emulator that only pretends to have it.
gcc -O2 "$objects/runtimes/old-kernel.c" -o old-kernel
for error in 22 0; do
    launcher=(./old-kernel "$error")
    expect_same program
    expect_bugs "$programs/fenced.c" program
done
launcher=()

expect_status 0 ./program.san under
rewrite program --guard-side before
expect_same program
expect_report "4 bytes before global variable 'counts'" ./program.san under
expect_refusal 'add --runtime guard' rewrite program -o output --guard-side before

expect_status 0 "$postsan" explain --runtime guard --format json program
expect_json out '.globals | INDEX(.name) | .counts.slack == 0 and .loose.slack % 16 == 3 and
    .lone.reason.code == "not-addressed"'
expect_status 0 "$postsan" explain --runtime guard program loose
expect_text out '^  guards +[0-9]+ after globals, [1-9][0-9]* of them with slack'
expect_text out '^  loose +13 +(3|19) '

# Alignment, permissions, early code and a scan of the data survive.
for source in storage startup scanning; do
    for side in after before; do
        rewrite_linked $source --guard-side $side -- gcc -O2 -w -Wl,--emit-relocs "$programs/$source.c"
        expect_same $source
    done
done
expect_status 0 "$postsan" explain --runtime guard --format json startup preferences
expect_json out '.globals[0].reason.code == "read-early"'
