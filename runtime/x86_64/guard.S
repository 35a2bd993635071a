/* What the guard back end needs to know of x86-64 Linux. */
#include <asm/unistd.h>

#include "runtime/guard/function.inc"

/* In struct ucontext. */
#define CONTEXT_RIP 168
#define CONTEXT_ERROR 192

    .text
/* A static or musl executable's entry point. Only rsp and rdx mean anything here. */
function runtime_enter
    .cfi_startproc
    .cfi_undefined %rip
    endbr64
    mov %rdx, %rbx
    call runtime_load
    mov %rbx, %rdx
    notrack jmp *%rax
    .cfi_endproc

function guard_fault_pc
    mov CONTEXT_RIP(%rdi), %rax
    ret

/* Bit 1 of a page fault's error code. */
function guard_fault_writes
    mov CONTEXT_ERROR(%rdi), %eax
    shr %eax
    and $1, %eax
    ret

/* Unwinders know a signal frame by these very bytes, if no unwind record covers them. */
function guard_signal_return
    movq $__NR_rt_sigreturn, %rax
    syscall

    .section .note.GNU-stack, "", @progbits
