#!/bin/bash
# Padded AArch64 libraries are repaired without symbols, however their addresses are formed.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/aarch64.sh"

need "$QEMU_LD_PREFIX/lib/libasan.so.8"
# The libraries are linked without the C library's archive, which has atexit.
aarch64-linux-gnu-gcc -O1 -fsanitize=address -rdynamic "$offload/walker.c" -o walker.aarch64 \
    -Wl,--defsym=atexit=__hipUnregisterFatBinary
printf '#!/bin/sh\nexec qemu-aarch64 walker.aarch64 "$@"\n' >"walker$LLVM"
chmod +x "walker$LLVM"

hip_aarch64_library relaxed.so padded -s
hip_aarch64_library paged.so padded -s --no-relax
for library in relaxed.so paged.so; do
    expect_repair $library 3
done

# sample MACRO: `sample`, whose second wrapper starts a page, and moves into the one before.
wrapper_object first.o bundle1 --target=aarch64-linux-gnu -fsanitize=address
wrapper_object second.o bundle1 --target=aarch64-linux-gnu -fsanitize=address -DLINKAGE=
sample() {
    clang --target=aarch64-linux-gnu -D"$1" -c "$fixtures/reference.S" -o reference.o
    ld.lld-19 -shared --no-relax --section-start=.hipFatBinSegment=0x100fc0 first.o second.o \
        reference.o -o sample
}
sample COPIED
expect_status 0 "$postsan" repair sample -o fixed
aarch64-linux-gnu-objdump --disassemble=refer fixed >code
expect_text code 'adrp.x1, 100000 '
expect_text code 'add.x0, x2, #0xfd8'
rm fixed
sample SHARED
expect_refusal 'a page that it shares with other data' repair sample -o fixed
sample SPILLED
expect_refusal 'whose page the code keeps in memory' repair sample -o fixed

# A program's own linker set, whose end moves.
clang --target=aarch64-linux-gnu -O1 -fsanitize=address -c "$offload/commands.c"
aarch64-linux-gnu-gcc -s -fsanitize=address -Wl,-T,"$offload/commands.ld" commands.o -o commands
expect_status 0 "$postsan" repair --record .commands=16 --in-place commands
ASAN_OPTIONS=detect_leaks=0 expect_status 0 qemu-aarch64 commands
expect_equal "$(sort out | xargs)" 'build check clean'
