#!/bin/bash
# LLVM's tools find a repaired Mach-O file packed, with either kind of fixup, and validly signed.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need_lief

hip_bundle bundle1 1
head -c 64 bundle1 >stub
for machine in x86_64 arm64; do
    target=(--target="$machine-apple-macos13" -g "${macho_wrapper[@]}")
    wrapper_object plain.o stub "${target[@]}"
    wrapper_object local.o stub "${target[@]}" -fsanitize=address
    wrapper_object exported.o stub "${target[@]}" -fsanitize=address -DLINKAGE= -DEXTRA=image
    wrapper_object importing.o stub "${target[@]}" -fsanitize=address -DEXTRA=imported
    clang-19 "${target[@]}" -c -xc - -o after.o <<<'
        __attribute__((section("__HIP,__after"))) void *after[] = {after, 0, after};'
    # More than a page of records, with other pointers on their last page.
    copy_object local.o 300
    for fixups in -fixup_chains -no_fixup_chains; do
        hip_dylib padded.dylib padded $machine $fixups
        expect_packed padded.dylib 3
        link_dylib many.dylib $machine $fixups -ignore_optimization_hints plain.o "${many[@]}" \
            exported.o after.o
        expect_packed many.dylib 302
    done
    link_dylib import.dylib $machine -fixup_chains local.o importing.o
    expect_packed import.dylib 2
    link_dylib import.dylib $machine -no_fixup_chains local.o importing.o
    expect_refusal "a record holds an import's address" repair --in-place import.dylib
done

# A program's own set, whose end is also the start of ASan's descriptors.
clang-19 --target=arm64-apple-macos13 -O1 -fsanitize=address -c "$offload/macho-set.c"
for fixups in -fixup_chains -no_fixup_chains; do
    link_dylib set.dylib arm64 $fixups macho-set.o
    expect_status 0 "$postsan" repair --record __DATA,__commands=16 --in-place set.dylib
    llvm-objdump-19 -hd set.dylib >listing
    expect_text listing '__commands +00000030 '
    end=$(($(awk '$2 == "__commands" { print "0x" $4 }' listing) + 48))
    expect_text listing "adr\s+x[0-9]+, 0x$(printf %x $end) "
done

# Each slice is repaired as it would be alone, and a healthy one is left.
hip_universal padded.fat padded
expect_status 0 "$postsan" repair --format json padded.fat -o fixed.fat
expect_json out '[.sections[].slice] == ["x86-64", "aarch64"] and .signature == "renewed"'
for machine in x86_64 arm64; do
    expect_packed padded.fat.$machine 3
    llvm-lipo-19 -thin $machine fixed.fat -output slice
    cmp slice fixed-padded.fat.$machine
done
llvm-lipo-19 -create fixed-padded.fat.x86_64 padded.fat.arm64 -output half.fat
expect_status 0 "$postsan" repair --in-place half.fat
cmp half.fat fixed.fat

# A signer's code directory lacks the ad-hoc flag.
cp padded.fat.arm64 signed.dylib
signature=$(llvm-objdump-19 --macho --private-headers signed.dylib |
    awk '/LC_CODE_SIGNATURE/ { found = 1 } found && /dataoff/ { print $2; exit }')
poke signed.dylib $((signature + $(peek signed.dylib $((signature + 19)) 1) + 12)) 4 0
expect_refusal 'it is signed.*--remove-signature' repair --in-place signed.dylib
expect_packed signed.dylib 3 --remove-signature
expect_text out 'signature replaced by an ad-hoc one'
expect_equal "$(peek fixed-signed.dylib $((signature + 20 + 12)) 4)" $((0x02000200))

ld64.lld-19 -arch x86_64 -platform_version macos 10.13 10.13 -undefined dynamic_lookup -no_pie \
    -e _enrol macho-padded-x86_64-[123].o -o program 2>/dev/null
expect_status 0 "$postsan" repair --in-place program
expect_text out 'changed 4 pointers, 2 instructions, 3 ASan descriptors'
