/* What the two passes over the copies share. copy_layout.c finds where each instruction's copy
 * lies, and copy_writer.c writes the bytes. */
#ifndef REWRITE_CODE_WRITER_H
#define REWRITE_CODE_WRITER_H

#include "rewrite/code/copies.h"

/* What the layout decides for an instruction. */
enum copy_form {
    FORM_KEPT = 1 << 0,
    FORM_NEAR = 1 << 1,  /* It is a short branch. */
    FORM_JUMPS = 1 << 2, /* A jump follows it, since what it falls into does not. */
};

/* The sizes of what stands for one instruction. */
struct slot {
    uint32_t near_target;  /* The instruction that a short branch goes to, or NONE. */
    uint16_t check_size;   /* With the lookups that precede a switch's jump. */
    uint16_t skipped_size; /* Of the first checks, which jumps within the function skip. */
    uint8_t size;          /* Of the instruction; 0 if it is left out. */
    uint8_t jump_size;
    bool is_aligned;
    bool has_gate;
};

struct writer {
    struct copies *copies;
    const struct program *program;
    const struct arch *arch;
    site_vec sites;
    uint8_t *forms;       /* By instruction: enum copy_form. */
    uint8_t *check_sizes; /* By site. */
    unsigned detour_size;
    bool is_distant;     /* The original code may lie beyond the reach of a branch. */
    uint64_t start;      /* Of the section... */
    const uint8_t *head; /* ...and what it starts with. */
};

/* The function that one thread has in hand. */
struct workpiece {
    const struct writer *writer;
    const struct function *function;
    struct copy *copy;
    const uint8_t *bytes; /* Of the original, with its operands patched. */
    struct slot *slots;   /* By instruction, from the function's first. */
};

static inline struct slot *slot_of(const struct workpiece *piece, uint32_t index)
{
    return &piece->slots[index - piece->function->first];
}

/* Where a jump from within the same function arrives, as an offset in the copy. */
static inline uint32_t jump_offset(const struct workpiece *piece, uint32_t index)
{
    return piece->writer->copies->offset_of[index] + slot_of(piece, index)->skipped_size;
}

/* From copy_parts.c. Its slots lie in `room`, and hold only the sizes of checks and lookups. */
struct workpiece take_function(const struct writer *writer, const struct function *function,
                               struct buffer *room);
bool is_copied(const struct program *program, const struct function *function);
/* `operand` takes what the check addresses, and must outlive it. */
struct check check_at(const struct writer *writer, const struct site *site, struct insn *operand);
/* What a site's test is made on, given its check. `span` is like `operand`. */
struct check test_at(const struct site *site, const struct check *check, struct insn *span);

static inline bool has_inline_part(const struct site *site)
{
    return site->test_size && !site->is_behind_screen;
}
/* The gate that follows a site of ROUTINE_LOOP, where the loop's branch arrives. */
struct assembly gate_after(const struct writer *writer, const struct site *site, uint64_t at);
/* The first of the lookups that stand before an instruction or after it. */
size_t first_lookup(const struct writer *writer, uint32_t index);
void emit_lookup(const struct writer *writer, struct assembly *out,
                 const struct planned_lookup *planned);
/* A long branch like `insn`, or a jump if that is NULL, to what stands for `address`. */
void emit_long_branch(const struct writer *writer, struct assembly *out, const struct insn *insn,
                      const uint8_t *bytes, uint64_t address, uint64_t destination);

/* Returns the address after the last copy. */
uint64_t lay_out_copies(const struct writer *writer, uint64_t at);
int write_copies(const struct writer *writer);

#endif
