#!/bin/bash
# --record counts a set's records and measures their stride, whatever their size and alignment.
. "$(dirname "$0")/lib/common.sh"
need gcc jq

build() {
    gcc -shared -fPIC -fno-toplevel-reorder "$objects/offload/aligned.c" -DSIZE="$1" -DALIGN="$2" \
        "${@:3}" -o set.so
}

# expect_set SIZE COUNT STRIDE
expect_set() {
    expect_status $(($3 != $1)) "$postsan" verify --format json --record "set=$1" set.so
    expect_json out ".binaries[0].sections[] | select(.name == \"set\") |
        .records == $2 and .stride == $3"
}

for size in 1 3 4 6 8 12 24 40; do
    for align in 1 4 16 32 64; do
        build $size $align
        expect_set $size 4 $(((size + align - 1) / align * align))
    done
done

# Zeros that a linker script appends close a packed set, and only lengthen a padded one.
script() {
    echo "SECTIONS { set : { *(set) $1 } } INSERT AFTER .data;" >set.ld
}
script 'LONG(0)'
build 4 4 -Wl,-T,set.ld
expect_set 4 5 4
script '. = ALIGN(64);'
build 4 64 -Wl,-T,set.ld
expect_set 4 4 64

# A baseline that called such a stride irregular still equals its binary.
build 24 32
"$postsan" layout --record set=24 --format json set.so |
    jq '(.sections[] | select(.name == "set")).records.stride = null' >early.json
expect_status 0 "$postsan" diff early.json set.so
expect_text out '^Still padded: set stride 32, record size 24$'
