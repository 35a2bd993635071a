#!/bin/bash
# A merged test reads every granule that the tests of its members would have read.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

"$unit/coalesce"
