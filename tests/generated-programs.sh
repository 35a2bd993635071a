#!/bin/bash
# Generated loop nests in C and Fortran print the same after a rewrite, and nothing is reported.
# SEEDS chooses other programs, as in SEEDS=100-199. `make check-generated` runs a thousand.
. "$(dirname "$0")/lib/common.sh"

need /usr/bin/python3 clang gfortran
check() { POSTSAN=$postsan "$root/scripts/check-generated" --kind loops --kind fortran "$@"; }

# Any ten seeds in a row take each compiler through each level of optimisation.
check --seeds "${SEEDS:-20-29}"
check --seeds "${SEEDS:-0-2}" --runtime trap
check --seeds "${SEEDS:-4-5}" --mode link
