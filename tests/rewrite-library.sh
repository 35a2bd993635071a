#!/bin/bash
# A library that loads ASan works when linked and when opened, in a plain host and in a rewritten one.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq ld.gold ld.lld ld.mold
mkdir plain
# shellcheck disable=SC2016
runpath=(-Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker '$ORIGIN')
gcc -O2 "$objects/library/loader.c" "${runpath[@]}" -o loader
cp loader plain
rewrite loader
gcc -O2 -fPIC -shared "$objects/library/plugin.c" -o plugin
rewrite plugin --runtime asan
read -ra host < <(jq -r .runtime.host_environment plugin.json)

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

for build in {bfd,gold,lld,mold}-{moved,in_place}; do
    echo "$build" >&2
    linker=${build%-*} placement=${build#*-}
    library=(gcc -O2 -fPIC -shared "-fuse-ld=$linker" "$objects/library/plugin.c")
    for name in one two; do
        "${library[@]}" -o plain/lib$name.so
        if [[ $placement == moved ]]; then
            expect_status 0 "$postsan" link --runtime asan -- "${library[@]}" -fdata-sections -o lib$name.so
        else
            expect_status 0 "$postsan" rewrite --runtime asan plain/lib$name.so -o lib$name.so
        fi
    done
    program=(gcc -O2 "-fuse-ld=$linker" "$objects/library/linked.c" -Lplain -lone "${runpath[@]}")
    if [[ $placement == moved ]]; then
        rewrite_linked linked -- "${program[@]}"
    else
        "${program[@]}" -o linked
        rewrite linked
    fi
    readelf -r linked >out
    expect_text out R_X86_64_COPY
    cp linked plain

    expect_as_plain linked
    # Bounds hold only in the file that has the global, so another file's code needs a redzone.
    # mold puts the program's copy in a section of its own, with no free byte after it.
    if [[ $build == mold-in_place ]]; then
        expect_status 0 "$postsan" explain --format json linked shared_slots
        expect_json out '.globals[0].state == "pinned"'
    else
        expect_report "global variable 'shared_slots'" ./linked.san 4 1
    fi
    expect_report "global variable 'private_slots'" ./linked.san 1 6
    expect_report "global variable 'private_slots'" env "${host[@]}" ./linked 1 6

    expect_as_plain loader touch_private 5 libone.so
    expect_report "global variable 'private_slots'" ./loader.san touch_private 6 libone.so
    # Both define shared_slots, which is no ODR violation.
    expect_as_plain loader touch_shared 3 libone.so libtwo.so
    expect_as_plain loader touch_shared 3 libtwo.so libone.so
    expect_report "global variable 'shared_slots'" ./loader.san touch_shared 4 libone.so
    # Here libone's code overflows libtwo's array, which has a redzone only if it moves.
    [[ $placement == in_place ]] ||
        expect_report "global variable 'shared_slots'" ./loader.san touch_shared 4 libtwo.so libone.so
done

# A new program can be linked against the rewritten library.
gcc -O2 -fsanitize=address "$objects/library/linked.c" -L. -lone "${runpath[@]}" -o new
expect_equal "$(./new)" "$(plain/linked)"
