/* Checked code expects its x87, SSE, AVX and mask registers back, and ASan's library uses them. */
#define OSXSAVE (1 << 27)
#define LEGACY_SIZE 512
/* Nothing that is called here touches AMX's tiles, and restoring them needs the kernel's leave. */
#define COMPONENTS ~(3 << 17)

    .text
    .globl call_keeping_vectors
    .hidden call_keeping_vectors
call_keeping_vectors:
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rbx
    .cfi_rel_offset %rbx, -8
    mov $1, %eax
    cpuid
    test $OSXSAVE, %ecx
    jz .Llegacy

    mov $0xd, %eax
    xor %ecx, %ecx
    cpuid /* ebx: the size of all that the kernel has enabled. */
    sub %rbx, %rsp
    and $-64, %rsp
    xor %edx, %edx
.irp word, 0, 1, 2, 3, 4, 5, 6, 7 /* xsave fills only a part of the header. */
    mov %rdx, LEGACY_SIZE + 8 * \word(%rsp)
.endr
    mov $COMPONENTS, %eax
    xsave64 (%rsp)
    fninit /* A callee expects an empty x87 stack. */
    call *%rsi
    mov $COMPONENTS, %eax
    xor %edx, %edx
    xrstor64 (%rsp)
    jmp .Ldone

.Llegacy:
    sub $LEGACY_SIZE, %rsp
    and $-16, %rsp
    fxsave64 (%rsp)
    fninit
    call *%rsi
    fxrstor64 (%rsp)

.Ldone:
    mov -8(%rbp), %rbx
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
