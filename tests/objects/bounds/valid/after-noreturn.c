/* An unrelated block, which uses the same register, follows a call that never returns. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    long pad[4], count;
};
char third[32] = "third", second[32] = "second", first[32] = "first message";

/* gcc moves abort() to die.cold, which hides that die() never returns. */
__attribute__((noinline, noreturn)) void die(const char *text)
{
    if (printf("[%s]\n", text) < 0)
        abort();
    exit(0);
}

/* A block order that gcc chose in real code. */
long walk(struct node *node, int is_sound);
__asm__(".pushsection .text; .balign 16; .globl walk; .type walk, %function; walk:\n"
#ifdef __aarch64__
        "cbnz w1, 1f; stp x29, x30, [sp, -16]!; adrp x0, first; add x0, x0, :lo12:first; bl die\n"
        ".balign 32; 1: ldr x0, [x0, 32]; ret\n"
#else
        "push %rax; test %esi, %esi; jne 1f; lea first(%rip), %rdi; call die\n"
        ".balign 32; 1: mov 32(%rdi), %rax; pop %rdx; ret\n"
#endif
        ".size walk, . - walk; .popsection");

int main(int argc, char **argv)
{
    struct node node = {.count = second[argc] + third[argc]};
    printf("%ld\n", walk(&node, argc));
    return (int)walk(&node, argv[1] != NULL);
}
