#!/bin/bash
# link gets exact evidence from each linker: for objects, archives and collected sections.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc g++ clang ld.gold ld.lld ld.mold jq

mkdir 'a (folder)' one two
for linker in bfd gold lld mold; do
    compile gcc -ffunction-sections
    expect_exact gcc -fuse-ld=$linker main.o stack.o letters.o -o app
    nm app >symbols
    expect_text symbols unused_table
    expect_exact gcc -fuse-ld=$linker main.o stack.o letters.o -Wl,--gc-sections -o app
    nm app >symbols
    expect_no_text symbols unused_table

    # One archive with two members of one name, and a thin one in another folder.
    compile clang
    cp stack.o one/part.o
    cp letters.o two/part.o
    rm -f libparts.a 'a (folder)/thin.a'
    ar qc libparts.a one/part.o two/part.o
    ar qcT 'a (folder)/thin.a' one/part.o two/part.o
    expect_exact clang -fuse-ld=$linker main.o -L. -lparts -o app
    expect_exact clang -fuse-ld=$linker main.o 'a (folder)/thin.a' -o app

    compile gcc -fno-pie -ffunction-sections
    expect_exact gcc -fuse-ld=$linker -no-pie main.o stack.o letters.o -o app
done

# gold and mold cannot both collect sections and give what a position-dependent file needs.
for linker in gold mold; do
    expect_status 0 "$postsan" link --format json -- \
        gcc -fuse-ld=$linker -no-pie ./*.o -Wl,--gc-sections -o app
    expect_no_text err .
    expect_json out '.totals.moved == 0 and (.advice | test("link with GNU ld or lld"))'
    nm app >symbols
    expect_no_text symbols unused_table
    expect_status 0 ./app
    expect_equal "$(xargs <out)" '14 320'
    expect_report "global variable 'public_table'" ./app public
done

# glibc's own objects. gold puts their IFUNC relocations just after the program headers.
for linker in gold lld; do
    expect_status 0 "$postsan" link -q --runtime trap --require cells -- \
        gcc -fuse-ld=$linker -static main.o stack.o letters.o -o app
    expect_no_text err .
    expect_status 0 ./app
    expect_equal "$(xargs <out)" '14 320'
done

# A library's worth of C++: names with ":(" in lld's map, and a crash of mold's --emit-relocs.
g++ -O1 -c "$objects/link/streams.cpp" -o streams.obj
for linker in lld mold; do
    expect_status 0 "$postsan" link -q --require widths -- \
        g++ -fuse-ld=$linker -static-libstdc++ -Wl,--gc-sections streams.obj -o app
    expect_no_text err .
    expect_equal "$(./app)" '  7'
    expect_report "global variable 'widths'" ./app one two
done

# Without -fdata-sections, an address in a file's section still cannot mean its non-statics.
gcc -w -O2 -c "${parts[@]}"
expect_status 0 "$postsan" link --exact --require unused_table -- gcc main.o stack.o letters.o -o app
expect_status 0 ./app

# Every section of a kind has one name here, so that only sizes and bytes tell them apart.
compile clang -ffunction-sections -fno-unique-section-names
for linker in gold lld mold; do
    expect_exact clang -fuse-ld=$linker main.o stack.o letters.o -Wl,--icf=all -o app
done

# A linker that is run directly, for a shared library.
compile gcc -fPIC
for linker in ld ld.gold ld.lld mold; do
    expect_status 0 "$postsan" link --exact --require cells --require counts -- \
        $linker -shared stack.o letters.o -olibparts.so
    "$postsan" link -q -- gcc main.o ./libparts.so -o app
    expect_protected ./app
done

# A constant that was merged away keeps its size in GNU ld's map, and is no sign of a changed object.
constant='.section .rodata.cst8,"aM",@progbits,8; .quad 12345; .section .note.GNU-stack'
as -o first.o <<<"$constant"
as -o second.o <<<"$constant; .section .rodata.table,\"a\"; .quad 1f; .data; 1: .quad 0"
gcc -c -x c - -o empty.o <<<'int main(void) { return 0; }'
expect_status 0 "$postsan" link -q -- gcc -no-pie empty.o first.o second.o -o merged
expect_no_text err .
./merged
