#!/bin/bash
# Overflows of adjoining globals are reported by every route, from symbols alone and through `link`.
# SEEDS chooses other programs, as in SEEDS=100-119. Each has 25 overflows.
. "$(dirname "$0")/lib/common.sh"

need /usr/bin/python3 clang
check() { POSTSAN=$postsan "$root/scripts/check-generated" --verbose "$@"; }

# Any ten seeds in a row take each compiler through each level of optimisation.
check --kind overflows --seeds "${SEEDS:-0-9}"
check --kind overflows --seeds "${SEEDS:-10-13}" --mode link
check --kind literals --seeds "${SEEDS:-0-3}" --mode link --options=--strict-loads
