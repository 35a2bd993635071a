#!/bin/bash
# A plugin may bring the C++ library whose __cxa_throw ASan wraps, though it found none at start-up.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need g++
plugin=(g++ -O2 -fPIC -shared "$objects/hazards/late-plugin.cpp")
"${plugin[@]}" -o plain.so
"${plugin[@]}" -static-libstdc++ -o static.so
rewrite plain.so

gcc -O2 "$objects/hazards/late-host.c" -o host
gcc -O2 "$objects/hazards/late-host.c" -Wl,--no-as-needed -lstdc++ -o prepared
for host in host prepared; do
    rewrite $host --runtime asan
    expect_same $host ./static.so
    expect_same $host ./plain.so
    expect_text out '^thrown here$'
    "./$host.san" ./plain.so.san | diff expected -
done
