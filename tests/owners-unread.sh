#!/bin/bash
# CREL is evidence. What is not understood, be it a table, a type or an instruction, is none.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang-19 ld.lld-19 python3
cat >app.c <<'END'
#include <stdio.h>
int table[10] = {1, 2, 3}, other[10] = {4, 5, 6}, *pointer = &table[1];
__attribute__((noinline)) int get(int i) { return table[i] + other[i]; }
int main(int argc, char **argv)
{
    table[1] = 20;
    *pointer += 1;
    printf("%d %d\n", get(argc), table[1]);
}
END
# expect_placement FILE GLOBAL PLACEMENT
expect_placement() {
    expect_status 0 "$postsan" explain --format json "$1" "$2"
    expect_json out ".globals[0].placement == \"$3\""
}
# shellcheck disable=SC2054
crel=(clang-19 -O2 -Wa,--crel,--allow-experimental-crel -fuse-ld=lld-19 app.c)
"${crel[@]}" -fno-pic -no-pie -Wl,--emit-relocs -o fixed
rewrite fixed
expect_same fixed
expect_placement fixed table moved
rewrite_linked linked -- "${crel[@]}"
expect_same linked

# retype FILE: its CREL sections get a type that nobody has defined.
retype() {
    python3 - "$1" <<'END'
import struct, sys
data = bytearray(open(sys.argv[1], "rb").read())
start, = struct.unpack_from("<Q", data, 40)
for at in range(start + 4, start + 64 * struct.unpack_from("<H", data, 60)[0], 64):
    if struct.unpack_from("<I", data, at)[0] == 0x40000014:
        struct.pack_into("<I", data, at, 0x60001234)
open(sys.argv[1], "wb").write(data)
END
}
"${crel[@]}" -Wl,--emit-relocs -o app
retype app
expect_placement app table in-place
rewrite app
expect_same app
retype fixed
expect_placement fixed table in-place
rewrite fixed
expect_same fixed
"${crel[@]}" -Wl,--pack-dyn-relocs=android -o packed
expect_refusal 'dynamic relocations are in a form' rewrite packed -o new

# Each refers to a static by an address far from it: an APX lea, a reserved opcode, a 16-bit offset.
for use in '.byte 0xd5, 0x48, 0x8d, 0x05; .long hidden - 4000 - .' '.byte 0x0f, 0x04; .long hidden - 4000 - .' \
    '.pushsection .rodata; .short hidden - 4000 - .; .popsection'; do
    cat >odd.c <<END
__attribute__((used)) static int hidden[10];
int other[10];
void odd(void) { __asm__ volatile("$use"); }
int main(int argc, char **argv) { return other[argc] + hidden[1]; }
END
    gcc -O2 -Wl,--emit-relocs odd.c -o odd
    expect_placement odd hidden in-place
done

# So does code that decodes, but that control is not seen to reach, or that is irregular.
# shellcheck disable=SC2016 # The assembler's.
for way in 'leaq 1f - 64(%%rip), %%rax; addq $64, %%rax; jmp *%%rax; 1:' 'jmp 1f + 1; 1: .byte 0x66; nop'; do
    cat >far.c <<END
__attribute__((used)) static int hidden[10];
int other[10];
__attribute__((noinline)) static int *far(void)
{
    int *base;
    __asm__ volatile("$way; leaq hidden - 4000(%%rip), %0" : "=d"(base) : : "rax");
    return base;
}
int main(int argc, char **argv) { hidden[1] = argc; printf("%d\n", far()[1001] + other[argc]); }
END
    gcc -O2 -include stdio.h -Wl,--emit-relocs far.c -o far
    expect_placement far hidden in-place
    expect_placement far other moved
    rewrite far
    expect_same far
done
