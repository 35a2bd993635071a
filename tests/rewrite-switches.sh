#!/bin/bash
# Whatever is taken for a jump table, code reads what it did, and the cases stay checked.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

check_program "$programs/switches.c" gcc -O2
check_linked "$programs/switches.c" gcc -O2
