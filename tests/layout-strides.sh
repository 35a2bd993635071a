#!/bin/bash
# A change of stride leads the diff as an ABI break, in all three formats; a repair restores it.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

hip_library good.so good
hip_library padded.so padded
expect_status 0 "$postsan" layout padded.so
expect_text out '^  \.hipFatBinSegment +HIP wrapper +3 +24 +64 +padded$'
expect_status 1 "$postsan" diff --fail-on abi good.so padded.so
expect_equal "$(head -n 1 out)" 'ABI break: .hipFatBinSegment stride 24 -> 64'
"$postsan" layout --format json good.so >good.json
expect_status 1 "$postsan" diff --fail-on abi --format json good.json padded.so
expect_json out '.abi_breaks == 1 and .devices == [] and (.strides[0] |
    .abi_break and .old.stride == 24 and .new.stride == 64 and .new.offsets == [0, 64, 128])'

"$postsan" repair padded.so -o repaired.so >out
expect_status 0 "$postsan" diff --fail-on abi padded.so repaired.so
expect_equal "$(head -n 1 out)" 'ABI restored: .hipFatBinSegment stride 64 -> 24'
expect_status 0 "$postsan" diff --fail-on abi good.json repaired.so
expect_equal "$(head -n 1 out)" 'No record stride changed.'

clang-19 -shared good19-1.o padded19-2.o good19-3.o -o mixed.so
expect_status 1 "$postsan" diff --fail-on abi good.so mixed.so
expect_equal "$(head -n 1 out)" 'ABI break: .hipFatBinSegment stride 24 -> irregular'
expect_text out 'at offsets 0, 32, 96'

# Fewer records are no break, though the lost kernel's handle is; the hash that named its source
# file is not. The images that stay are not mistaken for changed ones.
clang-19 -shared good19-[13].o -o fewer.so
expect_status 1 "$postsan" diff --fail-on abi --format json good.so fewer.so
expect_json out '.abi_breaks == 1 and .strides == [] and [.exports[].old.name] == ["kernel2"]'
expect_json out '.devices | map(.changes) == [["removed"]]'
hip_bundle bundle4 4
host_object other.o hip bundle4 2 -fPIC
clang-19 -shared good19-1.o other.o good19-3.o -o other.so
expect_status 1 "$postsan" diff good.so other.so
expect_text out '^  gfx900 +code-object +content$'
expect_text out '^Device images: 1 of 3 differ'

# A section that arrives padded breaks its readers too.
clang-19 -shared -fPIC "$objects/layout/unit.c" -o none.so
expect_status 0 "$postsan" diff --fail-on abi none.so good.so
expect_status 1 "$postsan" diff --fail-on abi none.so padded.so

# A baseline remembers the user's own linker sets, on either side.
clang-19 -shared -fPIC "$objects/layout/globals.c" -o set.so
clang-19 -shared -fPIC -DSPACING=32 "$objects/layout/globals.c" -o spaced.so
expect_status 0 "$postsan" diff --fail-on abi set.so spaced.so
"$postsan" layout --record hooks=16 --format json set.so >set.json
expect_status 1 "$postsan" diff --fail-on abi set.json spaced.so
expect_text out '^ABI break: hooks stride 16 -> '
expect_status 0 "$postsan" diff --fail-on abi spaced.so set.json
expect_text out '^ABI restored: hooks '

need_lief
for kind in good padded; do
    hip_dll $kind.dll $kind x86_64
    hip_universal $kind.dylib $kind
done
expect_status 1 "$postsan" diff --fail-on abi good.dll padded.dll
expect_equal "$(head -n 1 out)" 'ABI break: .hipFatB stride 24 -> 64'
expect_status 1 "$postsan" diff --format json good.dylib padded.dylib
expect_json out '.new.format == "Mach-O" and (.strides | map([.section, .slice, .new.stride])) ==
    [["__HIP,__fatbin", "x86-64", 64], ["__HIP,__fatbin", "aarch64", 64]]'
"$postsan" layout --format json padded.dylib >padded.json
expect_json padded.json '.devices | length == 6'
expect_status 0 "$postsan" diff padded.json padded.dylib
