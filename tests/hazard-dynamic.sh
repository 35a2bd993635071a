#!/bin/bash
# Code that reads _DYNAMIC finds the section that the loader uses, and the tables that it names.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need ld.gold ld.lld ld.mold
hazards=$objects/hazards
gcc -O2 -fPIC -c "$hazards/dynamic.c" "$hazards/main.c"
gcc -O2 -fno-pie -c "$hazards/dynamic.c" -o fixed.o

expect_agreement() {
    expect_same program
    expect_equal "$(grep -c ': 1$' out)" 4
}

for linker in bfd gold lld mold; do
    echo $linker >&2
    link=(gcc "-fuse-ld=$linker" -rdynamic '-Wl,--hash-style=both')
    for inputs in dynamic.o 'dynamic.o -s' 'fixed.o -no-pie -Wl,--emit-relocs'; do
        # shellcheck disable=SC2086
        "${link[@]}" $inputs main.o -o program
        rewrite program
        expect_agreement
    done
    "${link[@]}" -shared dynamic.o -o library.so
    "$postsan" rewrite --in-place library.so --runtime trap >out
    "${link[@]}" main.o ./library.so -o program
    rewrite program
    expect_agreement
done

# With no relocations its address is a mere number, so the section must have room to stay.
gcc -rdynamic -Wl,--hash-style=both -no-pie -s fixed.o main.o -o program
rewrite program
expect_agreement
gcc -rdynamic -fuse-ld=lld -no-pie -s fixed.o main.o -o program
expect_refusal 'read its own dynamic section.*--emit-relocs' rewrite program -o output

# A stripped program still finds its notes by their addresses.
cat >note.c <<'END'
__attribute__((section(".note.own"), aligned(4))) static const volatile int note[] = {4, 4, 77, 0x6e776f, 12345};
int main(void) { printf("%d %d\n", note[2], note[4]); }
END
for flags in -pie '-fno-pie -no-pie'; do
    # shellcheck disable=SC2086
    gcc -O2 -s -include stdio.h $flags note.c -o program 2>warnings
    rewrite program
    expect_same program
done
