#!/bin/bash
# Mach-O rebase opcodes are encoded briefly, and read back as the same slots.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/unit.sh"

"$unit/rebases"
