#!/bin/bash
# USDT probes fire in the copies, with their arguments. An SFrame table, which lacks the copies, goes.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need gdb "/usr/include/$(gcc -print-multiarch)/sys/sdt.h"
gcc -O2 -Wa,--gsframe "$objects/hazards/probes.c" -o app
rewrite app
expect_same app
# shellcheck disable=SC2016
ASAN_OPTIONS=detect_leaks=0 expect_status 0 gdb -nx -batch -ex 'break -probe test:first' \
    -ex 'break -probe test:later' -ex run -ex 'print $_probe_arg0' -ex continue \
    -ex 'printf "%d %d %d\n", $_probe_arg0, $_probe_arg1, $_probe_arg2' -ex continue ./app.san
expect_text out '= 3$'
expect_text out '^33 11 21$'
expect_text out 'exited normally'

readelf -SlW app >before
expect_text before '\.sframe'
strip app.san
expect_same app
readelf -SlW app.san >after
expect_no_text after '\.sframe|SFRAME'
