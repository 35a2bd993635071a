#!/bin/bash
# A file is rewritten when code follows its program headers, and when they lie in a last load.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/tools.sh"

need python3 ld.lld llvm-strip-19 eu-strip eu-elflint patchelf qemu-x86_64
use_runtime trap
# tests/real/rosegment.sh sets this to a linker that has the layout built in.
read -ra code_first <<<"${CODE_FIRST:--Wl,-T,$objects/loading/code-first.ld}"
gcc -O2 "$objects/library/loader.c" -o loader
gcc -O2 -fPIE -c "$objects/debug/overflow.c" -o program.o
gcc -O2 -fPIC -c "$objects/library/plugin.c" -o library.o

# qemu finds the headers as Linux did before 5.18.
check_program() {
    expect_equal "$(qemu-x86_64 "./$1")" "$(./program)"
    expect_report "global variable 'table'" "./$1" 10
}
check_library() {
    expect_equal "$(./loader touch_private 5 "./$1")" "$(./loader touch_private 5 ./library)"
    expect_report "global variable 'private_slots'" ./loader touch_private 6 "./$1"
}

# check_edits program|library [EDIT...]: llvm-strip 14 breaks even an input with code first.
check_edits() {
    local edit
    rewrite "$1"
    expect_no_new_complaint "$1" "$1.san"
    for edit in true strip objcopy llvm-strip-19 eu-strip "${@:2}"; do
        echo "$1: $edit" >&2
        cp "$1.san" edited
        $edit edited 2>err
        expect_no_text err .
        "check_$1" edited
        expect_status 0 "$postsan" verify edited
    done
}

gcc "${code_first[@]}" program.o -o program
check_edits program
gcc "${code_first[@]}" -shared library.o -o library
check_edits library

# A small library's first load ends before the larger table does.
echo 'const int data[4] = {7};' >data.c
echo 'extern const int data[]; int main(void) { return data[0]; }' >user.c
gcc -shared -fPIC -nostdlib -Wl,-z,separate-code data.c -o data.so
gcc user.c ./data.so -o user
rewrite data.so
expect_no_new_complaint data.so data.so.san
expect_text <(readelf -h data.so.san) 'program headers: +64 '
for edit in true strip llvm-strip-19 eu-strip 'patchelf --set-rpath /nowhere'; do
    cp data.so.san data.so
    $edit data.so
    expect_status 7 ./user
done

for linker in bfd lld; do
    gcc -fuse-ld=$linker program.o -o program
    gcc -fuse-ld=$linker -shared library.o -o library
    for file in program library; do
        python3 "$objects/loading/move-headers.py" $file
        check_edits $file 'patchelf --set-rpath /nowhere'
    done
done
