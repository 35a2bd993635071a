#!/bin/bash
# Call frame instructions read as written, and a copy's unwind as its original's do.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

"$unit/cfi"
