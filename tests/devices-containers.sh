#!/bin/bash
# Each kind of container lists the images that were put into it; a bad one is refused.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need clang-offload-bundler-19 clang-offload-packager-19 xxhsum zstd pigz

hip_bundle bundle 1 --offload-arch=gfx90a:xnack+ --offload-arch=gfx10-3-generic \
    -mcode-object-version=6 -w
clang-offload-bundler-19 --unbundle --type=o --targets=hipv4-amdgcn-amd-amdhsa--gfx900 \
    --input=bundle --output=image
listed=".target == \"gfx900\" and .triple == \"amdgcn-amd-amdhsa\" and .kind == \"code-object\" and
    .size == $(stat -c %s image) and .xxh3 == \"$(xxhsum -H3 image | grep -oE '[0-9a-f]{16}')\""

# expect_image FILE CONTAINER: FILE holds `image`, in a container of that kind.
expect_image() {
    expect_status 0 "$postsan" devices --format json "$1"
    expect_json out "any(.images[]; $listed and .container == \"$2\")"
}
expect_image image none
expect_image bundle bundle
expect_json out '[.images[].target] | sort == ["gfx10-3-generic", "gfx900", "gfx90a:xnack+"]'

# compress VERSION PLAIN_SIZE: the three headers, of which no one compiler writes all.
zstd -q bundle
compress() {
    local width=$(($1 == 3 ? 8 : 4))
    printf CCOB
    le 2 "$1" 1
    (($1 == 1)) || le $width $((16 + 2 * width + $(stat -c %s bundle.zst)))
    le $width "$2"
    le 8 0
    cat bundle.zst
}
for version in 1 2 3; do
    compress $version "$(stat -c %s bundle)" >compressed
    expect_image compressed compressed-bundle
done
{ printf CCOB && le 2 1 0 && le 4 "$(stat -c %s bundle)" 0 0 && pigz --zlib <bundle; } >deflated
expect_image deflated compressed-bundle
hip_bundle by-clang 1 --offload-compress
expect_status 0 "$postsan" devices by-clang
expect_text out '^    #  TARGET  KIND {15}SIZE  XXH3 {14}XNACK {8}SANITIZER$'
expect_text out '^compressed-bundle at 0x0$'
expect_text out '^    0  gfx900  code-object  [ 0-9]{10}  [0-9a-f]{16}  any {10}unknown +\(zstd\)$'

clang-offload-packager-19 --image=file=image,triple=amdgcn-amd-amdhsa,arch=gfx900,kind=hip -o packaged
clang-19 -c -Xclang -fembed-offload-object=packaged "$offload/peek.c" -o embedded.o
expect_image embedded.o offload-binary

# Version 2 counts its entries, and gives each string value a length.
size=$(stat -c %s image)
{
    le 4 0xad10ff10 2
    le 8 $((160 + size)) 32 1
    le 4 0x40001 0
    le 8 72 2 160 "$size"
    le 8 120 132 17 127 149 6
    printf 'triple\0arch\0amdgcn-amd-amdhsagfx900.....'
    cat image
} >version2
expect_image version2 offload-binary

# An image is found wherever a wrapper points.
fatbin fatbin
wrapper_object hip.o compressed -DWRAPPERS='".hipFatBinSegment"' -DIMAGES='".rodata"'
wrapper_object cuda.o fatbin "${cuda_wrapper[@]}"
clang-19 -shared hip.o cuda.o -o both.so
expect_image both.so compressed-bundle
expect_json out '[.images[] | select(.section == ".nv_fatbin") | [.target, .kind, .size, .compression]]
    == [["sm_90a", "cubin", 8, null], ["compute_80", "ptx", 4000, "zstd"],
        ["lto_100f", "lto-ir", 8, null]]'
expect_status 0 "$postsan" devices "$postsan"
expect_text out ': 0 device images$'

compress 3 $((2 ** 31 + 1)) >bad
expect_refusal 'expands past the limit of 2 GiB' devices bad
compress 3 100 >bad
expect_refusal 'is damaged or truncated' devices bad
compress 4 100 >bad
expect_refusal 'unknown version or compression' devices bad
for file in bundle compressed packaged fatbin; do
    for length in 28 60 $(($(stat -c %s $file) - 9)); do
        head -c $length $file >bad
        expect_refusal 'is damaged or truncated' devices bad
    done
done
