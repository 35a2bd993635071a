/* What system.h declares, for AArch64. The kernel takes a call's number in x8, and a program starts
 * with the address of an exit function, or 0, in x0. */
#include <sys/syscall.h>

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
\name:
.endm

    .text
function system_call
    .cfi_startproc
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    svc #0
    ret
    .cfi_endproc

function system_clone
    mov x9, x2
    mov x10, x3
    mov x8, #SYS_clone
    svc #0
    cbz x0, 1f
    ret
1:  mov x0, x10
    blr x9
    mov x8, #SYS_exit
    svc #0

function system_enter
    mov sp, x0
    mov x0, #0
    mov x29, #0
    mov x30, #0
    br x1

    .section .note.GNU-stack, "", %progbits
