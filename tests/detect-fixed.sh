#!/bin/bash
# A constant index outside its array, and a global that is declared larger than it is defined.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang
source=$objects/detect/declares.c
gcc -O0 -fdata-sections -c "$objects/detect/defines.c"

use_runtime asan
check_linked "$source" gcc -O2 defines.o
check_linked "$source" clang -O0 defines.o
rewrite_linked program --exact -- gcc -O2 "$source" defines.o
expect_bugs "$source" program

# Only the link tells that `level` is aligned by chance, and only relocations which array is meant.
use_runtime trap added
check_program "$source" gcc -O2 defines.o -Wl,--emit-relocs
use_runtime asan added next far below
check_program "$source" gcc -O0 defines.o
check_program "$source" clang -O2 defines.o
rewrite program --strict-loads
expect_report "global variable 'aligned_flag'" ./program.san
