# shellcheck shell=bash disable=SC2034,SC2154
# Finds the programs of tests/unit. Source it after common.sh.
# A sanitized postsan has sanitized ones beside it.
unit=$(dirname "$postsan")/unit
[[ -d $unit ]] || unit=$built/unit
[[ -d $unit ]] || skip "needs the programs that 'make unit-programs' builds"
