#!/bin/bash
# A global whose address escapes only as a pointer to its end is not called protected by an index.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

use_runtime trap
gcc -O2 -w "$bounds/from-end.c" -o program
rewrite program
expect_same program
expect_status 0 "$postsan" explain --format json program middle
[[ $(jq -r '.globals[0].state' out) != protected ]] || expect_bugs "$bounds/from-end.c" program
