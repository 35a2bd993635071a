#!/bin/bash
# One library, rewritten with the defaults, serves any host with no variable set.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang g++ python3 jq
ulimit -c 0
gcc -O2 -fPIC -shared "$objects/library/plugin.c" -o plain.so
expect_status 0 "$postsan" rewrite --format json plain.so -o libplugin.so
expect_json out '.runtime | .name == "auto" and .host_environment == null'
expect_equal "$(readelf -d libplugin.so | grep NEEDED)" "$(readelf -d plain.so | grep NEEDED)"
gcc -O2 -fPIC -shared "$objects/library/heap.c" -o heap
rewrite heap

loader=("$objects/library/loader.c" -O2)
gcc "${loader[@]}" -o plain
gcc "${loader[@]}" -fsanitize=address -o gcc-asan
clang "${loader[@]}" -fsanitize=address -o clang-asan
clang "${loader[@]}" -fsanitize=undefined -o clang-ubsan
for name in asan trap; do
    expect_status 0 "$postsan" rewrite --runtime $name plain -o $name
done
./plain touch_private 5 ./plain.so >expected
for host in plain trap clang-ubsan gcc-asan clang-asan asan; do
    echo "in $host" >&2
    expect_status 0 ./$host touch_private 5 ./libplugin.so
    diff expected out
    expect_no_text err .
    expect_status 0 ./$host touch_block 2 ./heap.san
    if [[ $host == *asan ]]; then use_runtime asan; else use_runtime trap; fi
    expect_report "global variable 'private_slots'" ./$host touch_private 6 ./libplugin.so
    expect_report "global variable 'name'" ./$host fill_name 13 ./heap.san
    [[ $host != *asan ]] || expect_report heap-buffer-overflow ./$host touch_block 3 ./heap.san
done

use_runtime trap
call='import ctypes, sys; print(ctypes.CDLL("./libplugin.so").touch_private(int(sys.argv[1])))'
expect_status 0 python3 -c "$call" 1
expect_text out '^21$'
expect_report "global variable 'private_slots'" python3 -c "$call" 6

# A C host gets a C++ plugin's exceptions through the line that --runtime asan prints, too.
g++ -O2 -fPIC -shared "$objects/hazards/late-plugin.cpp" -o thrower
gcc -O2 "$objects/hazards/late-host.c" -o host
./host ./thrower >expected
for name in auto asan; do
    rewrite thrower --runtime $name
    read -ra environment < <(jq -r '.runtime.host_environment // ""' thrower.json)
    env "${environment[@]}" ./host ./thrower.san | diff expected -
done
