#!/bin/bash
# Each input that once crashed or hung a fuzz target, or made postsan fail its own verification,
# made again from a sound file.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/elf.sh"

gcc "$objects/damaged/action-loop.s" -o action-loop
expect_refusal 'an exception table is malformed' rewrite action-loop -o output

gcc -O2 "$root/examples/overflow.c" -o app

# Each repeat of a repeat multiplies the size of a regular expression.
for pattern in "a$(printf '+%.0s' {1..60})" '((ab{9999}c){9999}d){9999}'; do
    printf '#!special-case-list-v1\nglobal:%s\n' "$pattern" >list
    (cap_memory 1000 && expect_refusal 'list:2: not a regular' explain --ignorelist list app)
done

# Each level of this C++ name mentions the one before twice, so it would take terabytes to print.
name=_Z1f1A1BIS_S_E
for level in {1..9} {A..Z}; do
    name+=S0_IS${level}_S${level}_E
done
objcopy --redefine-sym "scores=$name" app long-name
(cap_memory 1000 && expect_status 0 "$postsan" layout --globals long-name)
expect_text out " $name"

# poke_symbol FILE NAME OFFSET WIDTH VALUE: changes a field of an entry in .symtab.
poke_symbol() {
    local index
    index=$(readelf -sW "$1" | awk -v name="$2" '$8 == name { last = $1 + 0 } END { print last }')
    poke "$1" $(($(section_field "$1" .symtab offset) + 24 * index + $3)) "$4" "$5"
}

cp app huge-symbol
poke_symbol huge-symbol bonus 16 8 $((2 ** 48))
expect_refusal "damaged.*'bonus' runs past the last segment" rewrite huge-symbol -o output

# A function's symbol that lies across a global.
cp app stray-symbol
poke_symbol stray-symbol main 8 8 $((0x$(nm app | awk '$3 == "scores" { print $1 }') + 8))
expect_status 0 "$postsan" explain stray-symbol scores
expect_text out 'scores .* pinned .* overlapped'
expect_status 0 "$postsan" rewrite stray-symbol -o stray-symbol.san
expect_equal "$(./stray-symbol.san)" "$(./app)"

for address in "$(section_field app .dynamic address)" 0x100000; do
    cp app stray-relocation
    poke stray-relocation "$(section_field app .rela.plt offset)" 8 "$address"
    expect_refusal "damaged.*a relocation lies outside" rewrite stray-relocation -o output
done

gcc -O2 -static -Wl,--emit-relocs "$root/examples/overflow.c" -o static
poke static "$(section_field static .init_array offset)" 8 $((2 ** 40))
expect_refusal 'damaged.*first constructor is not code' rewrite static -o output

# A static relocation that takes a constructor for an offset from a global.
gcc -O2 -Wl,--emit-relocs "$root/examples/overflow.c" -o misled
poke misled $(($(section_field misled .rela.init_array offset) + 12)) 4 \
    "$(readelf -sW misled | awk '$8 == "scores" { print $1 + 0 }')"
expect_status 0 "$postsan" rewrite misled -o misled.san --checks none
expect_status 0 ./misled.san

cp app no-tags
poke_section no-tags .dynamic size 0
expect_refusal 'damaged.*dynamic tables are missing' rewrite no-tags -o output

cp app into-table
poke into-table $(($(section_field app .rela.dyn offset) + 16)) 8 "$(section_field app .interp address)"
expect_refusal "damaged.*points into a loader's table" rewrite into-table -o output

for table in .dynstr .strtab; do
    cp app no-strings
    poke_section no-strings $table type 1
    expect_refusal 'damaged.*not in a string table' rewrite no-strings -o output
done
