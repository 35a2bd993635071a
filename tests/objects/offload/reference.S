/* Refers to the exported `wrapper` of wrapper.c in the one way that a macro selects. */
    .hidden wrapper
    .text
    .globl refer
    .type refer, @function
refer:
    .cfi_startproc
#if defined CODE_FIELD
    mov wrapper+4(%rip), %eax
#elif defined CODE_PADDING
    lea wrapper+40(%rip), %rax
#elif defined CODE_NUMBER
    cmp $wrapper, %edi
#elif defined CODE_HIDDEN
    jmp 1f
    .byte 0x06, 0x48, 0xb8 /* No instruction, then the start of one that swallows the next. */
1:  lea wrapper(%rip), %rax
#endif
    ret
    .cfi_endproc

    .data
    .p2align 3
#if defined DATA_POINTER
    .quad wrapper
#elif defined DATA_PADDING
    .quad wrapper+40
#endif
    .section .note.GNU-stack, "", @progbits
