#!/bin/bash
# An entry jump that runs into the padding after its function leaves a relay there alone.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

cat >entries.s <<'EOF'
        .text
        .p2align 5
        .globl  outer
        .type   outer, @function
outer:  mov     (%rdi), %eax
        .rept   54
        add     $1, %eax
        .endr
        lea     .Learly(%rip), %rax
        test    %esi, %esi
        jz      3f
        lea     .Llate(%rip), %rax
3:      jmp     *%rax
1:      mov     $1, %eax
        ret
2:      mov     $2, %eax
        ret
.Learly: jmp    1b
.Llate: jmp     2b
        .size   outer, . - outer
        .p2align 5
        .type   next, @function
next:   ret
        .size   next, . - next
        .section .note.GNU-stack, "", @progbits
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int outer(int *, int), value;
int main(void) { printf("%d %d\n", outer(&value, 0), outer(&value, 1)); }
EOF
use_runtime trap
gcc -O2 main.c entries.s -o app
rewrite app
expect_same app
