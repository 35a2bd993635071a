#!/bin/bash
# A rewritten library works when linked and when opened, in a plain host and in a rewritten one.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq ld.gold ld.lld ld.mold
mkdir plain
# shellcheck disable=SC2016
runpath=(-Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker '$ORIGIN')
gcc -O2 "$objects/library/loader.c" "${runpath[@]}" -o loader
cp loader plain
rewrite loader

# expect_as_plain PROGRAM ARGUMENTS...: beside the rewritten libraries, both forms of PROGRAM do
# what it does beside the plain ones.
expect_as_plain() {
    "plain/$1" "${@:2}" >expected
    expect_status 0 "./$1.san" "${@:2}"
    diff expected out
    # ASan's own dlopen ignores the RUNPATH of a host that was not rewritten.
    expect_status 0 env "${host[@]}" LD_LIBRARY_PATH=. "./$1" "${@:2}"
    diff expected out
}

for linker in bfd gold lld mold; do
    for name in one two; do
        gcc -O2 -fPIC -shared -fuse-ld=$linker "$objects/library/plugin.c" -o plain/lib$name.so
        expect_status 0 "$postsan" rewrite plain/lib$name.so -o lib$name.so
    done
    read -ra host < <(grep LD_PRELOAD out)
    gcc -O2 -fuse-ld=$linker "$objects/library/linked.c" -Lplain -lone "${runpath[@]}" -o linked
    readelf -r linked >out
    expect_text out R_X86_64_COPY
    cp linked plain
    rewrite linked

    expect_as_plain linked
    expect_report "global variable 'shared_slots'" ./linked.san 4 1
    expect_report "global variable 'private_slots'" ./linked.san 1 6
    expect_report "global variable 'private_slots'" env "${host[@]}" ./linked 1 6

    expect_as_plain loader touch_private 5 libone.so
    expect_report "global variable 'private_slots'" ./loader.san touch_private 6 libone.so
    # Both define shared_slots, which is no ODR violation.
    expect_as_plain loader touch_shared 3 libone.so libtwo.so
    expect_as_plain loader touch_shared 3 libtwo.so libone.so
    expect_report "global variable 'shared_slots'" ./loader.san touch_shared 4 libtwo.so libone.so
done

# A new program can be linked against the rewritten library.
gcc -O2 -fsanitize=address "$objects/library/linked.c" -L. -lone "${runpath[@]}" -o new
expect_equal "$(./new)" "$(plain/linked)"

# A host that has ASan linked in serves a library that loads none.
need clang patchelf
patchelf --remove-needed libasan.so.8 libone.so
clang -O2 -fsanitize=address "$objects/library/linked.c" -L. -lone "${runpath[@]}" -o built-in
expect_equal "$(./built-in)" "$(plain/linked)"
expect_report "global variable 'private_slots'" ./built-in 1 6
