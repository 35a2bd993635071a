#!/bin/bash
# Instructions read the same from the decoder, its cache and a packed list.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

"$unit/insns"
