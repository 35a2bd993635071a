/* The x86-64 entry for stubs, and the system call. src/arch/x86_64/stub.c writes the stubs. */
#include "runtime/abi.h"

/* What a stub leaves above the return address: rdi, and the red zone. */
#define STUB_FRAME (8 + 128)
/* What follows the jump at that address. */
#define SITE 5
#define REQUEST 9
#define DIRECTION_FLAG 0x400

/* A debugger finds the variables of the access's frame in these slots. */
.macro save register
    push \register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset \register, 0
.endm

.macro restore register
    pop \register
    .cfi_adjust_cfa_offset -8
    .cfi_restore \register
.endm

/* The same once rbx is the frame's base, for the register's slot below it. */
.macro save_below register, slot
    push \register
    .cfi_rel_offset \register, -8 * \slot
.endm

.macro restore_below register
    pop \register
    .cfi_restore \register
.endm

/* Takes the address in rdi, and keeps every register and flag. It settles valid accesses by itself,
 * since those at the end of a heap block come here all the time. */
    .text
    .globl runtime_check_entry
    .hidden runtime_check_entry
    .balign 16
runtime_check_entry:
    .cfi_startproc
    .cfi_def_cfa_offset STUB_FRAME + 8
    .cfi_offset %rip, -(STUB_FRAME + 8)
    .cfi_offset %rdi, -STUB_FRAME
    save %rax
    lahf
    seto %al
    push %rax
    .cfi_adjust_cfa_offset 8
    save %rcx
    save %rdx
    mov 32(%rsp), %rcx
    mov REQUEST(%rcx), %ecx
    test $-1 << REQUEST_ROUTINE_SHIFT | REQUEST_BOUNDS, %ecx
    jnz .Lexact

    lea runtime_config(%rip), %rax
    add (%rax), %rax /* struct runtime_window */
    mov %rdi, %rdx
    sub (%rax), %rdx
    cmp 8(%rax), %rdx
    jae .Lreturn
    shr $SHADOW_SCALE, %rdx
    add 16(%rax), %rdx
    mov %edi, %eax
    and $SHADOW_GRANULE - 1, %eax
    movzbl %cl, %ecx
    add %ecx, %eax /* The bytes wanted, from the granule's start. */
.Lgranule:
    movsbl (%rdx), %ecx
    test %ecx, %ecx
    jnz .Lpartial
    inc %rdx
    sub $SHADOW_GRANULE, %eax
    jg .Lgranule
.Lpartial:
    cmp %ecx, %eax
    jg .Lexact

.Lreturn:
    .cfi_remember_state
    restore %rdx
    restore %rcx
    pop %rax
    .cfi_adjust_cfa_offset -8
    add $127, %al /* Overflows if seto stored 1. */
    sahf
    restore %rax
    mov 8(%rsp), %rdi
    ret $STUB_FRAME
    .cfi_restore_state

.Lexact:
    save %rbx
    mov %rsp, %rbx
    .cfi_def_cfa_register %rbx
    pushf
    cld
    save_below %r8, 2
    save_below %r9, 3
    save_below %r10, 4
    save_below %r11, 5
    save_below %rsi, 6
    and $-16, %rsp
    mov 40(%rbx), %rdx
    mov REQUEST(%rdx), %edx
    shr $REQUEST_ROUTINE_SHIFT, %edx
    cmp $LOOP_ROUTINE, %edx
    je .Lloop

    /* struct check_frame, last member first. */
    push 40(%rbx)
    push %r9
    push %r8
    push 16(%rbx)
    push 8(%rbx)
    push %rsi
    push 48(%rbx)
    lea 48 + STUB_FRAME(%rbx), %rax
    push %rax
    push %rbp
    mov 40(%rbx), %rdx
    movslq SITE(%rdx), %rax
    lea SITE(%rdx,%rax), %rax
    push %rax
    mov REQUEST(%rdx), %eax
    push %rax
    push %rdi
    mov %rsp, %rdi
    call runtime_check

.Ljudged:
    .cfi_remember_state
    lea -48(%rbx), %rsp
    restore_below %rsi
    restore_below %r11
    restore_below %r10
    restore_below %r9
    restore_below %r8
    pop %rax /* popf is slow, and only the direction is yet to restore. */
    test $DIRECTION_FLAG, %eax
    jz 1f
    std
1:
    .cfi_def_cfa_register %rsp
    restore %rbx
    jmp .Lreturn
    .cfi_restore_state

.Lloop: /* The registers by their numbers, last first, after LOOP_NO_REGISTER and a word to align. */
    push $0
    push $0
.irp register, r15, r14, r13, r12, r11, r10, r9, r8
    push %\register
.endr
    push 48(%rbx)
    push %rsi
    push %rbp
    lea 48 + STUB_FRAME(%rbx), %rdx
    push %rdx
    push (%rbx)
    push 8(%rbx)
    push 16(%rbx)
    push 32(%rbx)
    mov %rsp, %rsi
    call runtime_check_loop
    mov %al, 48 + STUB_FRAME - LOOP_FLAG_DEPTH(%rbx)
    jmp .Ljudged
    .cfi_endproc

    .globl runtime_syscall
    .hidden runtime_syscall
runtime_syscall:
    .cfi_startproc
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    syscall
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
