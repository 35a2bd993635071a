/* A zeroed, unnamed slot in .data looks like alignment padding. */
#include <stdio.h>

__asm__(".pushsection .data; .balign 32\n"
        ".type before, %object; before: .quad 1; .size before, 8\n"
        ".quad 0; .Lslot: .quad 0; .balign 32\n"
        ".globl after; .type after, %object; after: .zero 96; .size after, 96; .popsection");

long swap(long value);
__asm__(".pushsection .text; .balign 4; .type swap, %function; .type inner, %function\n"
#ifdef __aarch64__
        "swap: stp x29, x30, [sp, -16]!; adrp x1, .Lslot; add x1, x1, :lo12:.Lslot; bl inner\n"
        "ldp x29, x30, [sp], 16; ret\n"
        "inner: ldr x2, [x1]; str x0, [x1]; mov x0, x2; ret\n"
#else
        "swap: lea .Lslot(%rip), %rax; call inner; ret\n"
        "inner: mov (%rax), %rdx; mov %rdi, (%rax); mov %rdx, %rax; ret\n"
#endif
        ".size swap, inner - swap; .size inner, . - inner; .popsection");

int main(void)
{
    swap(5);
    printf("%ld\n", swap(6));
}
