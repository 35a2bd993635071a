#!/bin/bash
# A signal may arrive at any instruction of a check, its detour, its stub or the runtime. The stack
# unwinds from there, and the result is the same.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

source=$objects/stepped.c
gcc -O2 "$source" -Wl,-z,now -o program
for way in trap asan; do
    rewrite program --runtime $way
    expect_same program
    expect_text out 'many steps, 0 lost'
    nm program.san >symbols
    expect_text symbols __postsan_loops
done

gcc -O2 -DLIBRARY -fPIC -shared "$source" -Wl,-z,now -o libwork.so
gcc -O2 -DMAIN "$source" ./libwork.so -Wl,-z,now -o host
"$postsan" rewrite --in-place libwork.so >/dev/null
expect_status 0 ./host
diff expected out
