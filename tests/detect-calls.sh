#!/bin/bash
# Formatting, input, and the calls that ASan's library does not wrap, against redzones and bounds.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang jq
source=$objects/detect/input-output.c
use_runtime asan
check_program "$source" gcc -O2
expect_status 0 "$postsan" explain --format json program line
expect_json out '.globals[0].redzone == 0'
check_linked "$source" clang -O2
use_runtime trap heap
check_program "$source" clang -O0
check_linked "$source" gcc -O2 -fno-plt
