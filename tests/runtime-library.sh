#!/bin/bash
# Every runtime but asan serves a library in a plain host, with nothing preloaded.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need python3
build=(gcc -O2 -fPIC -shared "$objects/library/plugin.c")
"${build[@]}" -o libplugin.so
# This one copies the library's array before the library's constructors run.
gcc -O2 "$objects/library/linked.c" -L. -lplugin -o linked
gcc -O2 "$objects/library/loader.c" -o loader
export LD_LIBRARY_PATH=$PWD
./linked >linked.expected
./loader touch_private 5 libplugin.so >loader.expected
mv libplugin.so plugin
ln -s plugin.san libplugin.so

# An index of 8 is past the slack that alignment may leave before a guard page.
call='import ctypes, sys; print(ctypes.CDLL("libplugin.so").touch_private(int(sys.argv[1])))'
for way in trap-in-place trap guard valgrind; do
    name=${way%-in-place}
    use_runtime "$name"
    if [[ $way == "$name" ]]; then
        rewrite_linked plugin -- "${build[@]}"
    else
        rewrite plugin
    fi
    expect_status 0 "${launcher[@]}" ./linked
    diff linked.expected out
    expect_status 0 "${launcher[@]}" ./loader touch_private 5 libplugin.so
    diff loader.expected out
    expect_report "global variable 'private_slots'" ./loader touch_private 8 libplugin.so
    [[ $name != valgrind ]] || continue # It is slow to start Python.
    expect_status 0 python3 -c "$call" 1
    expect_text out '^21$'
    expect_report "8 bytes after global variable 'private_slots'" python3 -c "$call" 8
done
