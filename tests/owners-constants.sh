#!/bin/bash
# String literals stay in place, with the constants that share their bytes; addresses on a
# boundary change no result.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
check_toolchains "$objects/owners/remainder.c"
check_program "$objects/owners/literals.c" clang -O2
check_program "$objects/owners/literals.c" clang -O2 -fuse-ld=lld -Wl,-O2
check_program "$objects/owners/literals.c" clang -O2 -Wl,--emit-relocs
expect_status 0 "$postsan" explain --format json program
expect_json out 'all(.globals[]; .symbol | startswith(".L") | not)'
expect_json out '.globals[] | select(.name == "tail") | .reason.code == "string-tail"'

# The link shows which global a relative table leads to, so its neighbours need not stay too.
expect_status 0 "$postsan" link --explain --format json -- \
    clang -O2 "$objects/owners/literals.c" -o program.san
expect_json out '[.globals[] | select(.reason.code == "relative-offset").name |
    select(contains("reltable") | not)] == ["steps"]'
expect_same program

# An address that is only returned may be one constant's start or the end of the one before.
check_program "$objects/owners/only-use.c" gcc -O2 -fno-toplevel-reorder
check_linked "$objects/owners/only-use.c" gcc -O2 -fno-toplevel-reorder

# The same for a string's.
cat >ends.s <<'EOF'
    .section .rodata
    .type kept, @object; .size kept, 8
kept: .quad 1
1:  .asciz "one user"
    .balign 8
    .type doubted, @object; .size doubted, 8
doubted: .quad 2
2:  .asciz "two users"
    .data
    .globl held
held: .quad 1b, 2b, doubted + 8, kept
    .section .note.GNU-stack
EOF
cat >ends.c <<'EOF'
#include <stdio.h>
extern struct { char *one, *two; long *end, *kept; } held;
int main(void) { printf("%s %s %ld %ld\n", held.one, held.two, held.end[-1], *held.kept); }
EOF
gcc -O2 ends.c ends.s -o ends
rewrite ends
expect_same ends
rewrite_linked ends -- gcc -O2 ends.c ends.s
expect_same ends

# A string between the members of a group stays readable.
cat >between.s <<'EOF'
    .section .rodata
    .type low, @object; .size low, 16
low: .quad 1, 2
1:  .asciz "a string that is longer than a granule"
    .balign 8
    .type high, @object; .size high, 16
high: .quad 3, 4
    .section .data.rel.ro, "aw"
    .globl text
text: .quad 1b
    .text
    .globl both
    .type both, @function
both: lea low(%rip), %rdx
    mov (%rdx), %rax
    add high-low(%rdx), %rax
    ret
    .size both, . - both
    .section .note.GNU-stack
EOF
cat >between.c <<'EOF'
#include <stdio.h>
extern char *text;
long both(void);
int main(void) { puts(text); printf("%ld\n", both()); }
EOF
gcc -O2 between.c between.s -o between
rewrite between
expect_same between
rewrite_linked between --explain=low -- gcc -O2 between.c between.s
expect_json between.json '.globals[0] | .placement == "moved" and .reason.code == "shared-section"'
expect_same between

# Each array's end is indexed backwards, by the code that would index its neighbour forwards.
gcc -O2 "$objects/owners/ambiguous.c" -o ambiguous
rewrite ambiguous
expect_same ambiguous
