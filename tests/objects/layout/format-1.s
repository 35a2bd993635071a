# A rewritten file in version 1 of the format, which is released: never change this to suit the
# code. The test links each section at the address that the numbers here give.
    .section .note.postsan, "a", @note
    .balign 4
    .long 1f - 0f, 0, 1
0:  .ascii "postsan format=1 input=0123456789abcdef manifest=0000000000030000"
    .asciz " size=00000000000000a0 entries=00000003 runtime=trap --checks all"
1:  .balign 4

    .data # 0x10000
    .zero 24

    .section .postsan.data, "aw" # 0x20000
    .zero 32
    .globl table
    .type table, @object
    .size table, 20
table:
    .zero 20 + 44

.macro entry address, size, redzone, origin, name, line, kind, flags
    .quad \address, \size, \redzone, \origin
    .long \name - entries, source - entries, \line
    .short \kind, \flags
.endm

    .section .postsan.manifest, "a" # 0x30000
entries:
    entry 0x10000, 0, 16, 0, none, 0, 2, 0
    entry 0x20000, 0, 32, 0, none, 0, 1, 0
    entry 0x20020, 20, 44, 0x10000, name, 7, 0, 1
none:
    .byte 0
name:
    .asciz "table"
source:
    .asciz "source.c"
