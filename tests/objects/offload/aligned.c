/* A linker set of four records, each SIZE bytes and aligned to ALIGN. The third is all zeros. */
#ifndef SIZE
#define SIZE 4
#endif
#ifndef ALIGN
#define ALIGN 1
#endif

#define RECORD(name, value) \
    __attribute__((section("set"), aligned(ALIGN), used)) char(name)[SIZE] = {value}

RECORD(first, 1);
RECORD(second, 2);
RECORD(third, 0);
RECORD(fourth, 4);
