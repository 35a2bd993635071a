#!/bin/bash
# What repair writes and reports, and the files that it will not take.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

hip_library good.so good
expect_status 0 "$postsan" repair good.so -o copy.so
expect_text out 'nothing to repair'
cmp good.so copy.so
inode=$(stat -c %i good.so)
expect_status 0 "$postsan" repair --in-place good.so
expect_equal "$(stat -c %i good.so)" "$inode"

hip_library padded.so padded
cp padded.so original.so
expect_status 0 "$postsan" repair --dry-run --in-place padded.so
expect_text out '3 x HIP wrapper at stride 24, 192 -> 72 bytes'
expect_text out 'ASan descriptor .* 64 -> 24 bytes +__hip_fatbin_wrapper'
expect_status 0 "$postsan" repair --dry-run --format json padded.so -o never.so
expect_json out '.output == null and .sections ==
    [{name: ".hipFatBinSegment", records: 3, record_size: 24, old_size: 192, slice: null}] and
    (.changes | group_by(.kind) | map({(.[0].kind): length}) | add) == {record: 2, relocation: 2,
        pointer: 2, instruction: 2, descriptor: 3, symbol: 2, "symbol-size": 3}'
cmp padded.so original.so
[[ ! -e never.so ]]

# In place, a link stays a link and the mode is kept.
chmod 750 padded.so
ln -s padded.so link.so
expect_status 0 "$postsan" repair --in-place link.so
expect_status 0 "$postsan" repair original.so -o fixed.so
cmp padded.so fixed.so
expect_equal "$(readlink link.so) $(stat -c %a padded.so)" 'padded.so 750'

expect_refusal 'cannot write' repair original.so -o absent/fixed.so
expect_refusal 'not linked yet' repair padded19-1.o -o never.so
expect_refusal 'not an ELF, PE or Mach-O file' repair bundle1 -o never.so
expect_status 2 "$postsan" repair original.so
expect_text err 'give either -o OUT or --in-place'

# Padding is the only fault that it cures.
wrappers=$(section_field original.so .hipFatBinSegment offset)
cp original.so bad.so
poke bad.so $((wrappers + 64 + 4)) 4 9
expect_refusal 'has version 9, not 1, which ASan does not cause' repair --in-place bad.so

# verify recommends no repair that would be refused.
wrapper_object narrow.o bundle1 --target=i386-linux-gnu -fsanitize=address
ld.lld-19 -shared narrow.o -o narrow.so
expect_refusal 'cannot repair 32-bit x86 code' repair --in-place narrow.so
expect_status 1 "$postsan" verify narrow.so
expect_text out 'to fix it: compile it again'

# CREL's entries vary in length, so they cannot be changed where they lie.
hip_objects compact -fPIC -fsanitize=address -Wa,--crel,--allow-experimental-crel
ld.lld-19 -shared --emit-relocs compact[123].o -o compact.so
llvm-readelf-19 -S compact.so >sections
expect_text sections ' CREL '
expect_refusal 'its relocations are neither RELA nor RELR' repair --in-place compact.so
# Without --emit-relocs the linker keeps none of them.
clang-19 -shared -fuse-ld=lld-19 compact[123].o -o linked.so
expect_repair linked.so 3
