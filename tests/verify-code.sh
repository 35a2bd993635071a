#!/bin/bash
# verify --against finds damage to copies, entry jumps, tables, checks, operands and pointers.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/aarch64.sh"
need aarch64-linux-gnu-objdump

# symbol FILE NAME [COLUMN]: its address, or with 2 its size.
symbol() {
    echo $((0x$(nm -S "$1" | awk -v name="$2" -v column="${3:-1}" '$4 == name { print $column }')))
}

# offset_of FILE ADDRESS
offset_of() {
    local type offset address size
    while read -r type offset address _ size _; do
        [[ $type != LOAD ]] || (($2 < address || $2 >= address + size)) || echo $(($2 - address + offset))
    done < <(readelf -lW "$1")
}

peek() {
    echo $(($(od -An -j "$2" -N "$3" -t "u$3" "$1")))
}

# expect_found CODE_REGEX: of the file `damaged`.
expect_found() {
    expect_status 1 "$postsan" verify --format json damaged --against app
    expect_text out "\"code\": *\"($1)\""
}

# expect_flips CODE_REGEX ADDRESS SIZE: one seeded bit of each byte in turn.
expect_flips() {
    local start at
    start=$(offset_of app.san "$2")
    (($3)) || fail "nothing to damage"
    for ((at = start; at < start + $3; at++)); do
        cp app.san damaged
        poke damaged $at 1 $(($(peek app.san $at 1) ^ 1 << RANDOM % 8))
        expect_found "$1"
    done
}

# expect_store CODE_REGEX OFFSET WIDTH VALUE
expect_store() {
    cp app.san damaged
    poke damaged "${@:2}"
    expect_found "$1"
}

# find_insn FUNCTION REGEX: the address of the first such instruction in its copy.
find_insn() {
    echo $((0x$("$objdump" --disassemble="$1" app.san | awk -F: -v re="$2" '$0 ~ re && !n++ { print $1 }' |
        tr -d ' ')))
}

build() {
    "$@" -Os -fdata-sections -Wl,--emit-relocs "$objects/verified.c" -o app
    rewrite app
    expect_status 0 "$postsan" verify app.san --against app
}

# check_code JUMP_SIZE
check_code() {
    local name section
    for name in compute address; do
        expect_flips 'copy-changed|(branch|operand)-misplaced' \
            "$(symbol app.san $name)" "$(symbol app.san $name 2)"
    done
    expect_flips code-changed "$(symbol app compute)" $(($1 + 2))
    expect_flips check-changed "$(symbol app.san __postsan_stubs)" 1
    expect_flips runtime-changed "$(symbol app.san __postsan_runtime)" 1

    # An entry jump that leads to the start of another copy.
    local entry distance=$(($(symbol app.san twice) - $(symbol app.san compute)))
    entry=$(($(offset_of app.san "$(symbol app compute)") + $1 - 4))
    expect_store code-changed $entry 4 $(($(peek app.san $entry 4) + distance / ($1 == 4 ? 4 : 1)))

    for section in text:copy-changed claims:claims-damaged; do
        cp app.san damaged
        dd if=/dev/zero of=damaged bs=1 conv=notrunc status=none \
            seek=$(($(section_field app.san ".postsan.${section%:*}" offset))) \
            count=$(($(section_field app.san ".postsan.${section%:*}" size)))
        expect_found "${section#*:}"
    done
}

# check_pointers CODE: pointers into `first` and to its end move as far as `second` did.
check_pointers() {
    local name old shift=$(($(symbol app.san second) - $(symbol app second)))
    ((shift != $(symbol app.san first) - $(symbol app first))) || fail "the globals moved together"
    for name in pointer end; do
        old=$(peek app "$(offset_of app "$(symbol app $name)")" 8)
        expect_store "$1" "$(offset_of app.san "$(symbol app.san $name)")" 8 $((old + shift))
    done
}

RANDOM=17
objdump=objdump emulator=()
use_runtime trap
build gcc -fjump-tables
expect_same app
check_code 5
check_pointers moved-global-changed
expect_flips 'copy-changed|table-misplaced' "$(find_insn choose '\tjae ')" 17
expect_flips table-misplaced "$(section_field app.san .postsan.switch address)" 12
expect_flips 'copy-changed|check-changed' "$(find_insn load '\tjl ')" 6

# Both exits of its detour.
detour=$("$objdump" --disassemble=load app.san | awk '$0 ~ /\tjl / { print "0x" $(NF - 1); exit }')
exits=$("$objdump" -d --start-address="$detour" --stop-address=$((detour + 60)) app.san |
    awk -F: '/\t0f 83 / { print $1; exit }' | tr -d ' ')
expect_flips check-changed $((0x$exits)) 11

build gcc -fno-pie -no-pie
check_pointers pointer-misplaced
slot=$(offset_of app.san "$(symbol app.san pointer)")
expect_store pointer-misplaced "$slot" 8 $(($(symbol app first) + 4))
# An absolute table's entry that leads to another case.
table=$("$objdump" --disassemble=choose app | sed -n 's/.*jmp  *\*\(0x[0-9a-f]*\)(.*/\1/p')
slot=$(offset_of app.san $((table)))
expect_store kept-section-changed "$slot" 8 "$(peek app.san $((slot + 8)) 8)"

# With guard pages nothing is copied, and the original code must follow the globals.
use_runtime guard
build gcc
slot=$(($(offset_of app.san "$(symbol app address)") + 3))
expect_store code-changed $slot 4 "$(peek app "$(($(offset_of app "$(symbol app address)") + 3))" 4)"

objdump=aarch64-linux-gnu-objdump
use_runtime trap
build aarch64-linux-gnu-gcc
check_code 4
check_pointers moved-global-changed
expect_flips 'copy-changed|check-changed' "$(find_insn load '\tb\t')" 4
