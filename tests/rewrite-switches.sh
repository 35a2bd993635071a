#!/bin/bash
# Whatever is taken for a jump table, code reads what it did, and the cases stay checked.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

check_program "$programs/switches.c" gcc -O2
check_linked "$programs/switches.c" gcc -O2

# Only the switch that has no way to its copy is said to be checked in part.
expect_status 0 "$postsan" explain --format json program
expect_json out '[.functions[] | [.name, .checked, .reason.code]] ==
    [["with_nothing_to_spare", true, "switch-leaves-copy"]]'
