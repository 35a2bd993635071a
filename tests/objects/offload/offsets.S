/* Self-relative offsets to the exported `wrapper` of wrapper.c, in the one form that a macro
 * selects. Each is labelled `offset`. */
    .hidden wrapper
    .globl offset
#if defined IN_DATA
    .data
offset:
    .long wrapper-.
#elif defined WIDE
    .section .rodata
offset:
    .quad wrapper-.
#elif defined UNALIGNED
    .section .rodata
    .p2align 2
    .byte 0
offset:
    .long wrapper-.
#elif defined TO_FIELD
    .section .rodata
    .p2align 2
offset:
    .long wrapper+8-.
#elif defined IN_TABLE
    .section .rodata
    .p2align 2
table:
    .long function-table
offset:
    .long wrapper-table
#elif defined IN_NOTE
    .section .note.offset, "a", @note
    .p2align 2
    .long 0, 4, 1
offset:
    .long wrapper-.
#endif

    .text
    .type function, @function
function:
    ret
#if defined IN_CODE
offset:
    .long wrapper-.
#endif
    .section .note.GNU-stack, "", @progbits
