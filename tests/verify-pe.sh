#!/bin/bash
# PE files for x64 and ARM64 are judged by their virtual sizes.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need_lief

for machine in x86_64 aarch64; do
    hip_dll good.dll good $machine
    expect_status 0 "$postsan" verify good.dll
    expect_text out "^good.dll \(PE ${machine/_/-}\): ok"
    expect_text out '\.hipFatB +3 x HIP wrapper, stride 24$'
    hip_dll padded.dll padded $machine
    expect_padding padded.dll 64 1 24 64
    expect_json out '.binaries[0].findings[0].remedy | test("postsan repair --in-place")'
done
expect_status 0 "$postsan" devices good.dll
expect_text out '3 device images'

fatbin fatbin
for kind in good padded; do
    host_object cuda-$kind.o cuda fatbin 1 --target=x86_64-pc-windows-msvc \
        -Xclang -target-sdk-version=12.0 "$(sanitizer_of $kind)"
    link_dll cuda-$kind.dll cuda-$kind.o
done
expect_status 0 "$postsan" verify cuda-good.dll
expect_text out '\.nvFatBi +1 x CUDA wrapper'
expect_padding cuda-padded.dll 64 1 24 64
