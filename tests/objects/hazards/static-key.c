/* Patches its own code, at a place that a table in SECTION records by ENTRY. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#ifndef SECTION
#define SECTION ".data"
#endif

#ifdef ABSOLUTE
#define ENTRY ".quad 1b, %l[on]"
#define PLACE(field) ((char *)(field))
extern intptr_t key[2];
#else
#define ENTRY ".long 1b - ., %l[on] - ."
#define PLACE(field) ((char *)&(field) + (field))
extern int32_t key[2];
#endif

int table[10];

__attribute__((noinline)) int is_on(int i)
{
    table[i] = i;
    __asm__ goto("1: .byte 0x0f, 0x1f, 0x44, 0, 0\n"
                 ".pushsection " SECTION "\n.balign 8\nkey: " ENTRY "\n.popsection" :: ::on);
    return 0;
on:
    return 1;
}

int main(int argc, char **argv)
{
    (void)argv;
    int before = is_on(argc);
    char *code = PLACE(key[0]);
    int32_t distance = (int32_t)(PLACE(key[1]) - code - 5);
    mprotect(code - (uintptr_t)code % 4096, 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
    *code = (char)0xe9;
    memcpy(code + 1, &distance, sizeof distance);
    printf("%d %d\n", before, is_on(argc));
}
