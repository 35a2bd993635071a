/* What the guard back end needs to know of AArch64 Linux. */
#include <asm/unistd.h>

#include "runtime/guard/function.inc"

/* In struct ucontext. The records each start with a magic number and a size. */
#define CONTEXT_PC 440
#define CONTEXT_RECORDS 464
#define ESR_MAGIC 0x45535201
#define ESR_WRITE_BIT 6

    .text
    .balign 4
/* A static or musl executable's entry point. Only sp and x0 mean anything here. */
function runtime_enter
    .cfi_startproc
    .cfi_undefined x30
    hint 34 /* bti c */
    mov x19, x0
    bl runtime_load
    mov x16, x0
    mov x0, x19
    br x16
    .cfi_endproc

function guard_fault_pc
    ldr x0, [x0, CONTEXT_PC]
    ret

/* qemu leaves the syndrome out, and then every fault counts as a read. */
function guard_fault_writes
    add x1, x0, CONTEXT_RECORDS
    mov w2, ESR_MAGIC & 0xffff
    movk w2, ESR_MAGIC >> 16, lsl 16
1:  ldp w0, w3, [x1]
    cbz w0, 3f
    cmp w0, w2
    b.eq 2f
    add x1, x1, x3
    b 1b
2:  ldr x0, [x1, 8]
    ubfx x0, x0, ESR_WRITE_BIT, 1
3:  ret

/* Unwinders know a signal frame by these very bytes, if no unwind record covers them. */
function guard_signal_return
    mov x8, __NR_rt_sigreturn
    svc 0

    .section .note.GNU-stack, "", %progbits
