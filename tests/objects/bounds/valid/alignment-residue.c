/* A table is placed to end on a 256-byte boundary, which is its loop's end test, as in OpenSSL. */
#include <stdint.h>
#include <stdio.h>

const char other[70] = "ab";
__asm__(".pushsection .rodata.iotas, \"a\"; .balign 256; .zero 64\n"
        ".globl iotas; .hidden iotas; .type iotas, %object\n"
        "iotas: .fill 24, 8, 3; .size iotas, . - iotas; .popsection");
extern const uint64_t iotas[] __attribute__((visibility("hidden")));

int main(void)
{
    const uint64_t *volatile next = iotas;
    unsigned long sum = 0;
    do
        sum += *next++;
    while ((uintptr_t)next & 255);
    printf("%lu %c\n", sum, other[sum & 1]);
}
