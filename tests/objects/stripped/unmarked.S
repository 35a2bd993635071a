/* Assembly with no unwind records, among functions that have them. */
        .text
        .globl shared_tail, enters_tail, keeps_scratch, called_by_chance, table_text, blob, blob_end, skips_text

/* Unknown code jumps to the second instruction, which an entry jump would cover. */
        .p2align 4
shared_tail:
        .cfi_startproc
        xorl %esi, %esi
1:      movl (%rdi), %eax
        addl %esi, %eax
        ret
        .cfi_endproc
        .byte 0x06, 0x06
enters_tail:
        movl $5, %esi
        jmp 1b

/* Unknown code keeps values in scratch registers across a call. */
        .p2align 4
loads:
        .cfi_startproc
        movl (%rdi), %eax
        addl 4(%rdi), %eax
        addl $1, %eax
        ret
        .cfi_endproc
        .byte 0x06, 0x06
keeps_scratch:
        movl $1, %ecx
        movl $2, %esi
        movl $3, %r8d
        movl $4, %r9d
        movl $5, %r10d
        movl $6, %r11d
        call loads
        .irp reg, ecx, esi, r8d, r9d, r10d, r11d
        addl %\reg, %eax
        .endr
        ret

/* Data whose address is taken, and that reads as the start of the function after it. */
        .p2align 4
        .cfi_startproc
        ret
        .cfi_endproc
        .p2align 4
table_text:
        .long 1, 2, 1, 2
        call loads
        ret

/* Bytes that read as a call into the middle of an instruction, where they read as code again. */
        .p2align 4
        .cfi_startproc
        ret
        .cfi_endproc
        .byte 0xe8
        .long 3f + 1 - (. + 4)
        call loads
        ret
        .byte 0x06, 0x06
called_by_chance:
3:      movl $0xc0ffc0ff, %ecx
        xorl %edx, %edx
        call loads
        addl %ecx, %eax
        ret

/* A call for its return address, which points to text. */
        .p2align 4
skips_text:
        call 2f
        .asciz "PQRS"
2:      popq %rax
        ret

/* Code that the program copies elsewhere to run it, as V8 does with its builtins. */
        .p2align 4
        .cfi_startproc
        ret
        .cfi_endproc
        .p2align 4
        .irp name, blob, helper, by_offset
        .type \name, @function
        .endr
blob:
        call helper
        addl (%rdi), %eax
        ret
helper:
        movl 4(%rdi), %eax
        addl $100, %eax
        ret
by_offset:
        movl (%rdi), %eax
        ret
blob_end:

/* The same under one symbol, as libffi's table of trampolines is. */
        .p2align 4
        .cfi_startproc
        ret
        .cfi_endproc
        .p2align 4
        .globl stubs, stubs_end
        .type stubs, @function
stubs:
        .rept 2
        movl (%rdi), %eax
        addl $1000, %eax
        ret
        .endr
stubs_end:
        .size stubs, . - stubs

        .section .note.GNU-stack, "", @progbits
