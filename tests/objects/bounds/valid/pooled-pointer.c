/* An unnamed, relocated pointer stands between two globals, as newer gcc puts one in FreeType. */
#include <stdio.h>

int one(void)
{
    return 1;
}

__asm__(".pushsection .data.rel.ro.local, \"aw\"; .balign 16\n"
        ".globl left; .type left, %object; left: .quad 1, 2, 3, 4; .size left, 32\n"
        ".Lpool: .quad one; .balign 16\n"
        ".globl right; .type right, %object; right: .fill 8, 8, 5; .size right, 64; .popsection");
extern const long left[];

int (*pooled(void))(void);
__asm__(".pushsection .text; .balign 4; .type pooled, %function; pooled:\n"
#ifdef __aarch64__
        "adrp x0, .Lpool; ldr x0, [x0, :lo12:.Lpool]; ret\n"
#else
        "mov .Lpool(%rip), %rax; ret\n"
#endif
        ".size pooled, . - pooled; .popsection");

const long *volatile cursor;

int main(void)
{
    cursor = &left[3];
    printf("%ld %d\n", *cursor, pooled()());
}
