/* Valid x86-64 code that no compiler would write. */
.macro function name
    .globl \name
    .type \name, @function
    .balign 16
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
/* The carry flag lives round the whole loop. */
function add_with_carry
    xor %eax, %eax
    stc
1:  adc (%rdi), %rax
    lea 8(%rdi), %rdi
    dec %rsi
    jnz 1b
    ret
end add_with_carry

/* Every scratch register and the red zone are in use at the access. */
function keep_everything
    jmp 1f
2:  add (%rdi,%rsi,8), %rax
    .irp register, rcx, rdx, rsi, r8, r9, r10, r11
    add %\register, %rax
    .endr
    add -8(%rsp), %rax
    add -128(%rsp), %rax
    sub -16(%rsp), %rdi
    add %rdi, %rax
    ret
1:  movq $1000, -8(%rsp)
    movq $2000, -128(%rsp)
    mov %rdi, -16(%rsp)
    .irp register, rax, rcx, rdx, r8, r9, r10, r11
    lea 3(%rsi,%rsi), %\register
    .endr
    jmp 2b
end keep_everything

/* Its table would decode as RIP-relative loads of a global. */
    .lcomm decoy, 1024
function table_in_code
    lea 1f(%rip), %rax
    mov (%rax,%rdi,8), %rax
    ret
1:  .rept 2
    mov decoy + 512(%rip), %rax
    nop
    .endr
end table_in_code

/* A branch target lies inside the five bytes that a jump to the copy needs. */
    .skip 8, 0xcc
function short_entry
    xor %eax, %eax
1:  add -8(%rdi,%rsi,8), %rax
    mov %rsi, %rcx
    dec %rsi
    loop 1b
    ret
end short_entry
    .skip 8, 0xcc

function own_address
    call 1f
1:  pop %rax
    lea own_address(%rip), %rcx
    sub %rcx, %rax
    ret
end own_address

/* Jumps into the middle of an instruction, past its lock prefix. */
function skip_prefix
    test %rsi, %rsi
    jz 1f
    lock
1:  incq (%rdi)
    mov (%rdi), %rax
    ret
end skip_prefix

function fill
    mov %rsi, %rcx
    mov $'z', %eax
    rep stosb
    ret
end fill

/* Returns the second word of the table that it calls over. */
function call_over_table
    call 1f
    .long 0x20058b48, 0x90000077
1:  pop %rax
    mov 4(%rax), %eax
    ret
end call_over_table

/* Without a shadow stack, rdssp leaves its register as it was. Returns the word at rdi. */
function ask_shadow_stack
    xor %eax, %eax
    mov (%rdi), %rcx
    rdsspq %rax
    add %rcx, %rax
    ret
end ask_shadow_stack

/* Returns the byte after a string's end. Only the scan changes rdi between the two loads. */
function after_string
    movzbl (%rdi), %edx
    xor %eax, %eax
    mov $-1, %rcx
    repne scasb
    movzbl (%rdi), %eax
    ret
end after_string

/* Returns 5 if a handler steps over the trap. */
function resume_after_trap
    test %rdi, %rdi
    jz 1f
    ud2
    mov $5, %eax
    ret
1:  mov $6, %eax
    ret
end resume_after_trap

/* The handler resumes in padding, which the jump to the checked copy must then leave alone. */
function trap_at_entry
    ud2
    .nops 6
1:  mov (%rdi), %rax
    test %rax, %rax
    jz 1b
    ret
end trap_at_entry

    .section .note.GNU-stack, "", @progbits
