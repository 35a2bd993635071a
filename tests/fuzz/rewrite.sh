#!/bin/bash
# Seeds: programs and a library from several toolchains, under each runtime.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/fuzz.sh"
need g++ clang ld.lld aarch64-linux-gnu-gcc

programs=$objects/programs
gcc -w -O2 "${small[@]}" "$programs/flow.c" -o seeds/flow
gcc -w -O2 "${small[@]}" -Wl,-z,pack-relative-relocs "$programs/startup.c" -o seeds/startup
gcc -w -O2 "${small[@]}" "$programs"/assembly.{c,S} -o seeds/assembly
gcc -w -O2 "${small[@]}" -fPIC -shared "$objects/library/plugin.c" -o seeds/library.so
g++ -w -O2 "${small[@]}" -pthread "$programs/exceptions.cpp" -o seeds/exceptions
clang -w -O1 -fuse-ld=lld -fno-pie -no-pie -Wl,--emit-relocs "$programs/flow.c" -o seeds/fixed
aarch64-linux-gnu-gcc -w -O2 "${small[@]}" -Wl,--emit-relocs "$programs/flow.c" -o seeds/aarch64
# Globals move only with static relocations, and guard refuses a file where none does.
gcc -w -O2 "${small[@]}" -Wl,--emit-relocs "$programs/startup.c" -o seeds/proven
gcc -w -O2 "${small[@]}" -Wl,--emit-relocs -fPIC -shared "$objects/library/plugin.c" -o seeds/proven.so
for runtime in 1 2 3; do
    choose seeds/proven.so 0 $runtime
    choose seeds/proven 0 $runtime
done
for runtime in 1 3; do
    choose seeds/library.so 0 $runtime
    choose seeds/startup 0 $runtime
done
choose seeds/aarch64 0 2
choose seeds/flow 1 4
fuzz 600
