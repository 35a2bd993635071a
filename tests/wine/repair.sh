#!/bin/bash
# A repaired x64 DLL loads away from its base, and its constructors register the packed records.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/offload.sh"
need wine wineserver
need_lief

export WINEPREFIX=$tmp/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
unset DISPLAY
trap 'wineserver -k || true; wineserver -w; rm -rf "$tmp"' EXIT
target=--target=x86_64-pc-windows-msvc
clang-19 $target -O1 -c "$offload/windows.c" -o windows.o
clang-19 $target -c -xc - -o host.o <<<'int walk(void); int start(void) { return walk(); }'
hip_objects hip $target -fsanitize=address
wrapper_object local.o bundle1 $target -fno-PIC -fsanitize=address "${pe_wrapper[@]}" \
    -DLINKAGE='static const'
copy_object local.o 147

# check RECORDS OBJECTS...: the program has the address that the library would like.
check() {
    lld-link-19 /dll /entry:attach /nodefaultlib /force:unresolved /base:0x140000000 /release \
        /export:walk windows.o "${@:2}" /out:gpu.dll 2>link.log
    lld-link-19 /entry:start /subsystem:console /nodefaultlib /fixed host.o gpu.lib /out:host.exe
    expect_status 201 wine host.exe
    expect_status 0 "$postsan" repair --in-place gpu.dll
    expect_status "$1" wine host.exe
}
check 3 hip[123].o
check 150 hip[123].o "${many[@]}"
