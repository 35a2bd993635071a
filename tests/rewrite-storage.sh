#!/bin/bash
# Globals of every section are protected, in place or moved, and keep their contents, alignment and
# permissions.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
use_runtime asan under # In place, the bytes before a global may be the end of other data.
check_toolchains "$programs/storage.c"
check_program "$programs/storage.c" gcc -O2
expect_json program.json '.totals | .moved == 0 and .in_place == .protected'

use_runtime asan
check_toolchains "$programs/storage.c" -Wl,--emit-relocs
each_toolchain check_linked "$programs/storage.c"
expect_json program.json '.totals | .moved == .protected and .pinned == 0'
expect_json program.json '.size.output_file < 1000000 and .size.output_memory > 128 * 1024 * 1024'
