#!/bin/bash
# A reference to a wrapper follows it, or the repair is refused with nothing written.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

hip_bundle bundle 1
wrapper_object first.o bundle -fsanitize=address
wrapper_object second.o bundle -fsanitize=address -DLINKAGE=

# sample MACRO LINK_FLAGS...: `sample`, whose second wrapper moves. See reference.S.
sample() {
    clang-19 -D"$1" -c "$offload/reference.S" -o reference.o
    ld.lld-19 --unresolved-symbols=ignore-all -e refer first.o second.o reference.o "${@:2}" -o sample
}

wrapper_address() {
    nm fixed | awk '$3 == "wrapper" { print "0x" $1 }' | sort | tail -n 1
}

sample CODE_FIELD -shared
expect_status 0 "$postsan" repair sample -o fixed
objdump --disassemble=refer fixed >code
expect_text code "# $(printf %x $(($(wrapper_address) + 4))) <wrapper\+0x4>"

sample DATA_POINTER -shared
expect_status 0 "$postsan" repair sample -o fixed
readelf -rW fixed >relocs
expect_text relocs "^0*$(printf %x "$(section_field fixed .data address)") .* $(
    printf %x "$(wrapper_address)")$"

# At a fixed address, only a kept relocation tells a pointer from a number.
sample DATA_POINTER --emit-relocs
expect_status 0 "$postsan" repair sample -o fixed
expect_equal "$(od -An -tu8 -N8 -j "$(section_field fixed .data offset)" fixed | xargs)" \
    $(($(wrapper_address)))

rm fixed
while IFS='|' read -r macro flags reason; do
    # shellcheck disable=SC2086
    sample "$macro" $flags
    expect_refusal "cannot repair .hipFatBinSegment: $reason" repair sample -o fixed
done <<'END'
DATA_POINTER||the word at .* may be a mere number
CODE_NUMBER||the instruction at .* may be a mere number
CODE_PADDING|-shared|the instruction at .* lies in the padding
DATA_PADDING|-shared|the pointer at .* lies in the padding
CODE_HIDDEN|-shared|the undecodable code at
END
