#!/bin/bash
# Guarded libraries share SIGSEGV with their host and each other, and leave the host mappings.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

use_runtime guard
gcc -O2 "$objects/runtimes/host.c" -o host
gcc -O2 "$objects/runtimes/old-kernel.c" -o old-kernel
for i in {1..300}; do
    echo "char filler${i}[64];"
done >fillers.c
rewrite_linked plugin -- gcc -O2 -fPIC -shared "$objects/library/plugin.c" fillers.c
for name in a b c; do
    cp plugin.san $name
done

opening=(handle open=./{a,b,c})
for order in 'a b c' 'b a c' 'c b a'; do
    read -r first second third <<<"$order"
    expect_status 0 ./host "${opening[@]}" fault close=./{"$first","$second"} fault "close=./$third" fault
    expect_equal "$(grep -c recovered out) $(grep -c unloaded out)" '3 3'
    expect_report "global variable 'private_slots'" \
        ./host "${opening[@]}" close=./{"$first","$second"} "overflow=./$third"
done
expect_status "$stop_status" ./host open=./a fault
expect_no_text err postsan

(($(</proc/sys/vm/max_map_count) <= 1 << 20)) || skip 'needs a limit on mappings within reach'
expect_status 0 ./old-kernel 22 ./host crowd=400 open=./a map=180
expect_text err '^postsan: 2[0-9][0-9] guard pages are missing.*vm.max_map_count'
