/* What system.h declares, for x86-64. The kernel takes its fourth argument in r10, and a program
 * starts with the address of an exit function, or 0, in rdx (System V ABI, sections A.2 and 3.4). */
#include <sys/syscall.h>

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

    .text
function system_call
    .cfi_startproc
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    ret
    .cfi_endproc

function system_clone
    mov %rdx, %r8
    mov %rcx, %r9
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  mov %r9, %rdi
    call *%r8
    mov %eax, %edi
    mov $SYS_exit, %eax
    syscall

function system_enter
    mov %rdi, %rsp
    xor %edx, %edx
    xor %ebp, %ebp
    jmp *%rsi

    .section .note.GNU-stack, "", @progbits
