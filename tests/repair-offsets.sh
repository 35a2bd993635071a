#!/bin/bash
# A self-relative offset follows its record where the linker's relocations show it. Without them the
# repair is refused. A number that only happens to be such a distance refuses nothing.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

hip_bundle bundle 1

address_of() {
    echo "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }' | sort | tail -n 1)"
}

# excess FILE: how far past the last wrapper `offset` leads.
excess() {
    local place start
    place=$(address_of "$1" offset)
    start=$(readelf -lW "$1" | awk '$1 == "LOAD" { print $2, $3 }' |
        while read -r at address; do ((address > place)) || echo $((at - address)); done | tail -n 1)
    echo $(((place + $(peek "$1" $((place + start)) 4) - $(address_of "$1" wrapper)) << 32 >> 32))
}

for machine in x86_64 aarch64; do
    target=--target=$machine-linux-gnu
    wrapper_object first.o bundle $target -fsanitize=address
    wrapper_object second.o bundle $target -fsanitize=address -DLINKAGE=
    for form in IN_DATA:0 WIDE:0 UNALIGNED:0 TO_FIELD:8 IN_TABLE:4 IN_NOTE:0 IN_CODE:0; do
        clang-19 $target -D"${form%:*}" -c "$offload/offsets.S" -o offsets.o
        ld.lld-19 -shared first.o second.o offsets.o -o sample
        expect_refusal 'the possible offset at .*--emit-relocs' repair sample -o fixed
        ld.lld-19 -shared --emit-relocs first.o second.o offsets.o -o sample
        expect_status 0 "$postsan" repair sample -o fixed
        expect_text out '1 relative offset'
        expect_equal "$form $(excess sample) $(excess fixed)" "$form ${form#*:} ${form#*:}"
        rm fixed
    done
done

# Assembly in a HIP source can name the compiler's own wrapper, and its relocation only the section.
hip_bundle bundle1 1
host_object own1.o hip bundle1 1 -fPIC -fsanitize=address
echo 'asm(".data; .p2align 2; offset: .long __hip_fatbin_wrapper-.; .text");' >offset.h
host_object own2.o hip bundle1 2 -fPIC -fsanitize=address -include offset.h
ld.lld-19 -shared -s own[12].o -o sample
expect_refusal 'the possible offset at' repair sample -o fixed
ld.lld-19 -shared --emit-relocs own[12].o -o sample
expect_status 0 "$postsan" repair sample -o fixed
objcopy --redefine-sym __hip_fatbin_wrapper=wrapper fixed
expect_equal "$(excess fixed)" 0

# A record that assembly put in a set, with an offset to code, which stays.
cat >record.s <<'END'
    .section .commands, "aw"
    .p2align 3
offset:
    .long wrapper-., 0, 0, 0
    .data
    .text
wrapper:
    ret
END
clang-19 -fPIC -fsanitize=address -c "$offload/commands.c" record.s
set=(ld.lld-19 -shared -T "$offload/commands.ld" commands.o record.o -o set)
"${set[@]}"
expect_refusal 'the possible offset at' repair --record .commands=16 --in-place set
"${set[@]}" --emit-relocs
expect_status 0 "$postsan" repair --record .commands=16 --in-place set
expect_equal "$(excess set)" 0

# ASan's runtime puts hundreds of small numbers just before the wrappers.
wrapper_object many.o bundle -fsanitize=address
copy_object many.o 100
LLVM=14 link_walker program padded -s "${many[@]}"
expect_repair program 100
