#!/bin/bash
# An executable's thread-local arrays have bounds, in every thread.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

source=$objects/detect/thread-locals.c
check_toolchains "$source"
expect_text program.json '"thread_locals": 5'
use_runtime trap
check_program "$source" clang -O0
check_program "$source" gcc -O2 -static-pie
check_program "$source" gcc -O2 -fPIC

echo 'global:second' >ignored
rewrite program --ignorelist ignored
expect_status 0 ./program.san index
expect_report "'name'" ./program.san range
rewrite program --exact
expect_status 0 ./program.san range
