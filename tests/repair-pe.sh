#!/bin/bash
# LLVM's tools find a repaired PE file packed, with every relocation, export and symbol in place.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need_lief

hip_bundle bundle1 1
head -c 64 bundle1 >stub
for machine in x86_64 aarch64; do
    hip_dll padded.dll padded $machine
    expect_packed padded.dll 3

    target=(--target="$machine-pc-windows-msvc" -fno-PIC "${pe_wrapper[@]}")
    wrapper_object plain.o stub "${target[@]}"
    wrapper_object local.o stub "${target[@]}" -fsanitize=address
    wrapper_object exported.o stub "${target[@]}" -fsanitize=address -DLINKAGE= -DEXTRA=image
    link_dll mixed.dll /release /debug:symtab /export:wrapper,DATA plain.o local.o exported.o
    expect_packed mixed.dll 3

    # Records on several pages leave some empty, and those need a section of their own.
    copy_object local.o 200
    link_dll many.dll /release /debug:symtab plain.o "${many[@]}" exported.o
    expect_packed many.dll 202
    llvm-objdump-19 -h fixed-many.dll >sections
    expect_text sections '\.unused'
done

# Two blocks of base relocations come to hold an odd number each, and so the table grows.
copy_object plain.o 171
tee another.o <local.o >third.o
link_dll grown.dll local.o another.o third.o "${many[@]}"
expect_packed grown.dll 174
table_size=$(($(peek grown.dll 0x3c 4) + 24 + 156))
(($(peek fixed-grown.dll $table_size 4) > $(peek grown.dll $table_size 4)))

fatbin fatbin
for n in 1 2; do
    host_object cuda$n.o cuda fatbin $n --target=x86_64-pc-windows-msvc \
        -Xclang -target-sdk-version=12.0 -fsanitize=address
done
link_dll cuda.dll cuda[12].o
expect_packed cuda.dll 2

# GNU ld writes MinGW's DLLs, with symbols and a checksum.
hip_objects mingw --target=x86_64-w64-mingw32 -fsanitize=address
ld -m i386pep --shared --noinhibit-exec mingw[123].o -o mingw.dll 2>link.log
expect_packed mingw.dll 3

# With a fixed address, only ASan's descriptors are known to be pointers.
link_dll fixed.dll /fixed pe-padded-x86_64-[123].o
expect_status 0 "$postsan" repair --in-place fixed.dll
expect_text out 'changed 2 pointers, 2 instructions, 3 ASan descriptors'

optional=$(($(peek many.dll 0x3c 4) + 24))
cp many.dll full.dll
poke full.dll $((optional + 240 + 40 * $(peek full.dll $((optional - 18)) 2))) 1 1
expect_refusal 'the headers have no room' repair --in-place full.dll

# A certificate table, at the end of the file.
cp mixed.dll signed.dll
poke signed.dll $((optional + 144)) 8 $(($(stat -c %s signed.dll) | 16 << 32))
le 4 16 0x20200 1 2 >>signed.dll
expect_refusal 'it is signed.*--remove-signature' repair --in-place signed.dll
expect_status 0 "$postsan" repair --remove-signature --in-place signed.dll
expect_text out 'signature removed'
cmp signed.dll fixed-mixed.dll

# The load configuration of an ARM64EC file leads to a map of its two kinds of code.
clang-19 --target=x86_64-pc-windows-msvc -c -xc - -o hybrid.o <<<'
    const unsigned long long _load_config_used[32] = {256, [25] = 1};'
link_dll hybrid.dll hybrid.o pe-padded-x86_64-[123].o
expect_refusal 'the code of two machines' repair --in-place hybrid.dll
