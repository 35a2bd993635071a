/* The AArch64 entry for stubs, and the system call. */
#include "runtime/aarch64/stub.h"
#include "runtime/abi.h"

/* The exact test's frame: a frame record, struct check_frame, and the registers that C may change.
 * Above it lie x1 to x4, and then the stub's x0 and x30. */
#define CHECK_FRAME 16
#define SAVED (CHECK_FRAME + 112)
#define FRAME (SAVED + 128)
#define ABOVE 48

/* x30 cannot stand for the access's address, as a leaf function keeps its own caller there. Nor
 * can DWARF's column for the program counter, on which libgcc aborts. */
#define RETURN_COLUMN 17

.macro others operation
    \operation x5, x6, [sp, SAVED]
    \operation x7, x8, [sp, SAVED + 16]
    \operation x9, x10, [sp, SAVED + 32]
    \operation x11, x12, [sp, SAVED + 48]
    \operation x13, x14, [sp, SAVED + 64]
    \operation x15, x16, [sp, SAVED + 80]
    \operation x17, x18, [sp, SAVED + 96]
.endm

/* Takes the address in x0, and keeps every other register and the flags. It settles valid accesses by
 * itself, since with a window every access to a global comes here. */
    .text
    .globl runtime_check_entry
    .hidden runtime_check_entry
    .balign 16
runtime_check_entry:
    .cfi_startproc
    .cfi_return_column RETURN_COLUMN
    .cfi_undefined RETURN_COLUMN
    stp x1, x2, [sp, -32]!
    stp x3, x4, [sp, 16]
    ldr w4, [x30, STUB_REQUEST]
    ubfx w1, w4, REQUEST_ROUTINE_SHIFT, STUB_SITE_SHIFT - REQUEST_ROUTINE_SHIFT
    cbnz w1, .Lexact
    and w1, w4, REQUEST_BOUNDS
    cbnz w1, .Lexact

    adr x1, runtime_config
    ldr x2, [x1]
    add x1, x1, x2 /* struct runtime_window; its size is stored last. */
    add x3, x1, 8
    ldar x3, [x3]
    ldr x2, [x1]
    sub x2, x0, x2
    sub x3, x2, x3
    bic x3, x3, x2
    tbz x3, 63, .Lreturn
    ldr x1, [x1, 16]
    add x1, x1, x2, lsr SHADOW_SCALE
    and w2, w0, SHADOW_GRANULE - 1
    and w4, w4, REQUEST_SIZE_MASK
    add w2, w2, w4 /* The bytes wanted, from the granule's start. */
.Lgranule:
    ldrsb w3, [x1], 1
    cbnz w3, .Lpartial
    sub w2, w2, SHADOW_GRANULE
    neg w3, w2
    tbnz w3, 31, .Lgranule
    b .Lreturn
.Lpartial:
    sub w3, w3, w2
    tbnz w3, 31, .Lexact
.Lreturn:
    ldp x3, x4, [sp, 16]
    ldp x1, x2, [sp], 32
    ret

.Lexact:
    sub sp, sp, FRAME
    others stp
    mrs x5, nzcv
    stp x5, x30, [sp, SAVED + 112]

    ldr w4, [x30, STUB_REQUEST]
    ldr w5, [x30, STUB_JUMP]
    sbfx x5, x5, 0, 26
    add x5, x5, x4, lsr STUB_SITE_SHIFT
    add x6, x30, STUB_JUMP
    add x5, x6, x5, lsl 2
    stp x29, x5, [sp]
    .cfi_def_cfa_offset FRAME + ABOVE
    .cfi_offset x29, -(FRAME + ABOVE)
    .cfi_offset RETURN_COLUMN, -(FRAME + ABOVE - 8)
    .cfi_offset x30, -8
    .cfi_offset x0, -16
.irp number, 1, 2, 3, 4
    .cfi_offset \number, -ABOVE + 8 * (\number - 1)
.endr
.irp number, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18 /* 17 is the return column. */
    .cfi_offset \number, -(FRAME + ABOVE) + SAVED + 8 * (\number - 5)
.endr

    ubfx w4, w4, 0, STUB_SITE_SHIFT
    stp x0, x4, [sp, CHECK_FRAME]
    stp x5, x29, [sp, CHECK_FRAME + 16]
    add x5, sp, FRAME + ABOVE
    ldr x0, [sp, FRAME + 32]
    stp x5, x0, [sp, CHECK_FRAME + 32]
    ldp x1, x2, [sp, FRAME]
    stp x1, x2, [sp, CHECK_FRAME + 48]
    ldp x3, x4, [sp, FRAME + 16]
    stp x3, x4, [sp, CHECK_FRAME + 64]
    ldp x5, x6, [sp, SAVED]
    stp x5, x6, [sp, CHECK_FRAME + 80]
    stp x7, x30, [sp, CHECK_FRAME + 96]
    mov x29, sp
    add x0, sp, CHECK_FRAME
    bl runtime_check

    ldr x29, [sp]
    ldp x5, x30, [sp, SAVED + 112]
    msr nzcv, x5
    others ldp
    add sp, sp, FRAME
    .cfi_undefined RETURN_COLUMN
    b .Lreturn
    .cfi_endproc

    .globl runtime_syscall
    .hidden runtime_syscall
runtime_syscall:
    .cfi_startproc
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    svc 0
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
