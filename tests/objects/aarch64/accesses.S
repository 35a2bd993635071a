/* One function for each way of reaching memory, and for code that is hard to copy. All take an
 * address in x0. */
    .arch armv8.2-a+sve
    .text

.macro function name
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
.endm

.macro end name
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

.macro one name, instruction:vararg
function \name
    \instruction
end \name
.endm

one load_pair, ldp x1, x2, [x0]
one store_vectors, stp q0, q1, [x0]
one load_after, ldr x1, [x0], 64
one load_lane, ld1 {v0.s}[1], [x0]
one store_release, stlr w1, [x0]
one add_atomic, ldadd x1, x2, [x0]
one swap_pair, casp x2, x3, x4, x5, [x0]

function load_four
    add x0, x0, 8
    ld4 {v0.16b - v3.16b}, [x0]
end load_four

function store_before
    add x0, x0, 48
    str x1, [x0, -48]!
end store_before

function load_far
    sub x0, x0, 7, lsl 12
    sub x0, x0, 8
    mov x1, x0
    cbz x1, 1f
    ldr x1, [x1, 7 * 4096 + 8]
1:
end load_far

/* Only the low half of the index counts, and with its sign. */
function load_indexed
    add x0, x0, 16
    mov w1, -2
    movk x1, 0x1234, lsl 48
    ldr x1, [x0, w1, sxtw 3]
end load_indexed

/* The index wraps to zero in its low half. */
function load_wrapped
    mov w1, -1
    cbz x0, 1f
    add x1, x1, 1
    ldr x1, [x0, w1, uxtw 3]
1:
end load_wrapped

function add_exclusive
1:  ldaxr x1, [x0]
    add x1, x1, 1
    stlxr w2, x1, [x0]
    cbnz w2, 1b
end add_exclusive

function load_scalable
    ptrue p0.b, vl8
    ld1b z0.b, p0/z, [x0]
end load_scalable

/* Every register and the flags are in use across the load. Returns 0 if none has changed. */
function load_crowded
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
    mov x\n, \n
    .endr
    cmp x1, x2
    cbz x0, 1f
    ldr d0, [x0]
1:  cset x0, ge
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
    sub x\n, x\n, \n
    orr x0, x0, x\n
    .endr
end load_crowded

/* With checks, the loads no longer fit in the reach of the branch around them. */
function load_many
    tbnz x0, 0, 1f
    .rept 2000
    eor x0, x0, 8
    ldr x1, [x0]
    .endr
1:
end load_many

/* Returns 1 + 2 + 3. The pool's last word would read as a jump to itself. */
function read_pool
    mov x16, 1
    ldr w0, 1f
    ldr q0, 2f
    mov w1, v0.s[1]
    add w0, w0, w1
    add x0, x0, x16
    b 3f
1:  .word 2
2:  .word 0, 3, 0, 0x14000000
3:
end read_pool

/* Returns the sum of `halves`, through one high part. */
function share_page
    adrp x1, halves
    ldr w0, [x1, :lo12:halves]
    ldr w1, [x1, :lo12:halves + 4]
    add w0, w0, w1
end share_page

/* Returns twice the upper half of `upper`, whose start only high parts name. */
function share_two_pages
    adrp x1, upper
    ldr w0, [x1, :lo12:upper + 4]
    adrp x1, upper
    ldr w1, [x1, :lo12:upper + 4]
    add w0, w0, w1
end share_two_pages

/* The same for `twice`, whose upper half has a high part of its own as well. */
function mix_pages
    adrp x1, twice
    ldr w0, [x1, :lo12:twice + 4]
    adrp x1, twice + 4
    ldr w1, [x1, :lo12:twice + 4]
    add w0, w0, w1
end mix_pages

/* Returns `whole_page`, which needs no low part. */
function take_page
    adrp x0, whole_page
    ldr w0, [x0]
end take_page

/* Returns the word that it calls over. */
function call_over_word
    mov x1, x30
    bl 1f
    .word 31
1:  ldr w0, [x30]
    mov x30, x1
end call_over_word

/* Returns 0 if x9 to x17 survive a jump by a table of unusual form, whose case is also fallen into. */
function jump_backward
    .irp n, 9, 10, 11, 12, 13, 14, 15, 16, 17
    mov x\n, \n
    .endr
    cbz x0, 1f
    adr x1, jump_backward + 1024
    adr x2, 2f
    ldrh w2, [x2]
    ldr d0, [x0]
    sub x1, x1, x2
    br x1
2:  .hword jump_backward + 1024 - 1f, 0
1:  mov x0, 0
    .irp n, 9, 10, 11, 12, 13, 14, 15, 16, 17
    sub x\n, x\n, \n
    orr x0, x0, x\n
    .endr
end jump_backward

/* A shrink-wrapped preserve_most function, which restores x9 and x10 without moving sp. */
function keep_most
    cbz x0, 1f
    str x11, [sp, -32]!
    stp x10, x9, [sp, 16]
    .irp n, 9, 10, 11
    mov x\n, 0
    .endr
    ldp x10, x9, [sp, 16]
    ldr x11, [sp], 32
1:  ldr d0, [x0]
    .irp n, 2, 3, 4, 5, 6, 7, 8
    add x0, x0, x\n
    .endr
end keep_most

/* Another, whose tail clang has outlined. Neither half shows the whole convention. */
function keep_outlined
    stp x10, x9, [sp, -16]!
    b outlined_tail
end keep_outlined

function outlined_tail
    ldr d0, [x0]
    .irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10
    add x0, x0, x\n
    .endr
    ldp x10, x9, [sp], 16
end outlined_tail

/* preserve_none passes arguments in x9 to x14, and on through a tail call. */
function pass_on
    ldr d0, [x0]
    br x1
end pass_on

one do_nothing, nop

/* Returns 0 if x9 to x14 survive a call through a pointer to the function in x1. */
function call_carefully
    stp x29, x30, [sp, -16]!
    .irp n, 9, 10, 11, 12, 13, 14
    mov x\n, \n
    .endr
    mov x2, x1
    adr x1, do_nothing
    blr x2
    mov x0, 0
    .irp n, 9, 10, 11, 12, 13, 14
    sub x\n, x\n, \n
    orr x0, x0, x\n
    .endr
    ldp x29, x30, [sp], 16
end call_carefully

one load_three, ld3 {v0.4s - v2.4s}, [x0]

/* Returns `nearby`, which is then out of reach if it moves. */
function reach_short
    adr x0, nearby
    ldr w0, [x0]
end reach_short

/* The sequence of Cortex-A53 erratum 843419, which linkers break up. Returns `behind_erratum`. */
    .balign 4096
    .skip 4096 - 8
function meet_erratum
    adrp x0, behind_erratum
    ldr x1, [sp]
    ldr w0, [x0, :lo12:behind_erratum]
end meet_erratum

.macro global name, values:vararg
    .section .data.\name, "aw"
    .balign 8
    .type \name, %object
\name:
    .word \values
    .size \name, . - \name
.endm

global halves, 20, 22
    .globl nearby
global nearby, 7
global behind_erratum, 843419
global upper, 1, 25
global twice, 1, 30
    .section .data.whole_page, "aw"
    .balign 4096
global whole_page, 4096

    .section .note.GNU-stack, "", @progbits
