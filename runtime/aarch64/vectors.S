/* Checked code expects its vector registers back, and ASan's library uses them. With SVE they are
 * longer than their NEON halves, and a system call discards the rest along with the predicates. */
#define HWCAP_SVE_BIT 22
    .arch armv8.2-a+sve

.macro neon operation
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation q\number, [sp, 16 * \number]
.endr
.endm

/* The predicates and the first-fault register take less than three vectors, before the others. */
.macro sve operation
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \operation z\number, [sp, 3 + \number, mul vl]
.endr
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \operation p\number, [sp, \number, mul vl]
.endr
.endm

    .text
    .globl call_keeping_vectors
    .hidden call_keeping_vectors
call_keeping_vectors:
    .cfi_startproc
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    .cfi_def_cfa_register x29
    mrs x3, fpsr
    str x3, [x29, 16]
    tbnz x2, HWCAP_SVE_BIT, .Lscalable

    sub sp, sp, 32 * 16
    neon str
    blr x1
    neon ldr
    b .Ldone

.Lscalable:
    addvl sp, sp, -32
    addvl sp, sp, -3
    sve str
    rdffr p0.b
    str p0, [sp, 16, mul vl]
    blr x1
    ldr p0, [sp, 16, mul vl]
    wrffr p0.b
    sve ldr

.Ldone:
    ldr x3, [x29, 16]
    msr fpsr, x3
    mov sp, x29
    ldp x29, x30, [sp], 32
    .cfi_def_cfa sp, 0
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
