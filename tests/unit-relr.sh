#!/bin/bash
# RELR tables are read, and encoded again after a repair, as a model of the format says.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

"$unit/relr"
