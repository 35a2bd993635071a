#!/bin/bash
# A global whose address escapes by a side path is called protected only if its overflow is caught.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

use_runtime trap
for name in from-end by-value local-list; do
    gcc -O2 -w "$bounds/$name.c" -o program
    rewrite program
    expect_same program
    expect_status 0 "$postsan" explain --format json program middle
    [[ $(jq -r '.globals[0].state' out) != protected ]] || expect_bugs "$bounds/$name.c" program
done
