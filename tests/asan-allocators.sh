#!/bin/bash
# A shared allocator with entry points of its own keeps the heap, however it enters the process.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
fixtures=$objects/asan
gcc -O2 "$programs/fenced.c" -o fenced
rewrite fenced
for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
    allocator=$(gcc -print-file-name=$name)
    need "$allocator"
    echo "with $name" >&2
    gcc -O2 "$fixtures"/{host,entry-points}.c -Wl,--no-as-needed "$allocator" -o direct
    rewrite direct
    expect_json direct.json ".runtime | .name == \"trap\" and (.why | contains(\"$name\"))"
    expect_same direct

    # Under another name the file does not show it, and it is found at start-up.
    need patchelf
    cp "$allocator" libother.so
    patchelf --set-soname "$PWD/libother.so" libother.so
    gcc -O2 "$fixtures"/{host,entry-points}.c -Wl,--no-as-needed ./libother.so -o renamed
    rewrite renamed
    expect_json renamed.json '.runtime.name == "asan"'
    expect_same renamed

    gcc -O2 -fPIC -shared "$fixtures/entry-points.c" -o plugin.so
    gcc -O2 "$fixtures/host.c" -o host
    rewrite host
    expect_status 0 env LD_PRELOAD="$allocator" ./host.san ./plugin.so
    diff expected out
    expect_no_text err .
    expect_report "global variable 'counts'" env LD_PRELOAD="$allocator" ./fenced.san data
done
