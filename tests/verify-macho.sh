#!/bin/bash
# Mach-O files are judged slice by slice, with either kind of fixup.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need_lief

for machine in x86_64 arm64; do
    for fixups in -fixup_chains -no_fixup_chains; do
        hip_dylib good.dylib good $machine $fixups
        expect_status 0 "$postsan" verify good.dylib
        expect_text out '__HIP,__fatbin +3 x HIP wrapper, stride 24$'
        hip_dylib padded.dylib padded $machine $fixups
        expect_padding padded.dylib 64 1 24 64
    done
done

hip_universal good.fat good
expect_status 0 "$postsan" verify good.fat
expect_text out '^2 binaries checked, 0 with findings'
expect_status 0 "$postsan" devices --format json good.fat
expect_json out '[.images[].slice] | length == 6 and unique == ["aarch64", "x86-64"]'

# One bad slice is enough.
llvm-lipo-19 -create good.fat.x86_64 padded.dylib -output half.fat
expect_status 1 "$postsan" verify half.fat
expect_text out 'Mach-O x86-64 slice\): ok'
expect_text out 'Mach-O aarch64 slice\): 1 finding'

# A chained pointer is decoded, not trusted.
wrapper_object astray.o bundle1 --target=arm64-apple-macos13 -DPOINTER='image + 8' \
    -DWRAPPERS='"__HIP,__fatbin"' -DIMAGES='"__HIP,__hip_fatbin"'
link_dylib astray.dylib arm64 -fixup_chains astray.o
expect_status 1 "$postsan" verify astray.dylib
expect_text out 'where no offload bundle starts \[record-pointer\]'
