# A rewritten file in version 2 of the format, which is released: never change this to suit the
# code. The test links each section at the address that the numbers here give.
    .section .note.postsan, "a", @note
    .balign 4
    .long 1f - 0f, 0, 1
0:  .ascii "postsan format=2 input=0123456789abcdef manifest=0000000000030000"
    .asciz " size=0000000000000145 entries=00000006 runtime=trap --checks all"
1:  .balign 4

    .data # 0x10000
    .zero 32
    .globl buffer, tight
    .type buffer, @object; .size buffer, 20
buffer:
    .zero 20 + 4
    .type counter, @object; .size counter, 4
counter:
    .zero 4 + 4
    .type tight, @object; .size tight, 32
tight:
    .zero 32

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
    entry 0x10020, 20, 12, 0x10020, buffer_name, 8, 3, 0x39
    entry 0x10040, 32, 0, 0x10040, tight_name, 10, 3, 0x19
    entry 0x20000, 0, 32, 0, none, 0, 1, 0
    entry 0x20020, 20, 44, 0x10000, name, 7, 0, 0x20
    entry 0x10038, 4, 0, 0x10038, counter_name, 9, 4, 0x29 # Lent, and so last.
none:
    .byte 0
name:
    .asciz "table"
buffer_name:
    .asciz "buffer"
counter_name:
    .asciz "counter"
tight_name:
    .asciz "tight"
source:
    .asciz "source.c"
