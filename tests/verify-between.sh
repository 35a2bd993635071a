#!/bin/bash
# The verifier accepts a right operand that lies among the old places of moved globals.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
use_runtime trap
cat >flags.c <<'END'
#include <stdio.h>
char first = 1;
static volatile char stays = 2;
int last = 3;
int main(void)
{
    stays = 7;
    printf("%d %d %d\n", first, stays, last);
}
END
echo 'global:stays' >ignored
gcc -O2 -fno-toplevel-reorder -Wl,--emit-relocs flags.c -o program
rewrite program --ignorelist ignored
expect_same program
expect_status 0 "$postsan" explain --format json --ignorelist ignored program
expect_json out '[.globals[] | select(.name | IN("first", "stays", "last")) | .placement] ==
    ["moved", "in-place", "moved"]'

# This program has a base so far below its array that it follows it into another's old place.
POSTSAN=$postsan expect_status 0 "$root/scripts/check-generated" --kind overflows --seeds 16 --mode link
