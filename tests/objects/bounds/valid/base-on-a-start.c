/* The base, widths - 192, is exactly where an unrelated table starts. PCRE2 has this by chance. */
#include <stdio.h>

#define TABLE(name, size, fill)                                                      \
    ".globl " #name "; .type " #name ", %object; .size " #name ", " #size "\n" #name \
    ": .fill " #size ", 1, " #fill "\n"

__asm__(".pushsection .rodata; .balign 32\n" TABLE(classes, 64, 7) TABLE(filler, 128, 8)
            TABLE(widths, 64, 2) ".popsection");
extern const char classes[], filler[];

int width_of(long lead);
__asm__(".pushsection .text; .balign 4; .type width_of, %function; width_of:\n"
#ifdef __aarch64__
        "adrp x1, widths - 192; add x1, x1, :lo12:widths - 192; ldrb w0, [x1, x0]; ret\n"
#else
        "lea widths - 192(%rip), %rax; movzbl (%rax, %rdi), %eax; ret\n"
#endif
        ".size width_of, . - width_of; .popsection");

int main(int argc, char **argv)
{
    (void)argv;
    printf("%d %d\n", width_of(0xc2 + argc), classes[argc] + filler[argc]);
}
