/* What stands before a switch's jump on x86-64, and leads to the copy of the case. */
#include "arch/x86_64/encode.h"

enum {
    PREFIX_NOTRACK = 0x3e,
    OPCODE_PUSHF = 0x9c,
    OPCODE_POPF = 0x9d,
};

/* Leaves the map's word in `scratch`. Returns the end of the short branch that is taken when the
 * target lies outside the map. The target's own register serves as the base, since
 * target + 5 * (last - target) is last + 4 * (last - target). */
static unsigned load_distance(struct assembly *out, const struct lookup *lookup, uint8_t scratch)
{
    const int64_t to_map = (int64_t)(lookup->map - lookup->last);
    put_on_global(out, 0x8d, scratch, lookup->last);
    put_on_register(out, 0x29, lookup->target, scratch);
    put_on_register(out, 0x81, 7, scratch);
    assembly_put(out, 4, lookup->count);
    assembly_put(out, 2, 0x70 | CONDITION_NOT_BELOW);
    const unsigned miss = out->size;
    put_operation(out, true, 0x8d, scratch, (struct operand){scratch, scratch, 4, 0}, false);
    put_operation(out, true, 0x63, scratch, (struct operand){lookup->target, scratch, 1, to_map},
                  true);
    out->out_of_range |= to_map != (int32_t)to_map;
    return miss;
}

static void look_up_in_dead_register(struct assembly *out, const struct lookup *lookup,
                                     uint8_t scratch, bool is_untracked)
{
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, lookup->target, scratch);
    if (is_untracked)
        assembly_put(out, 1, PREFIX_NOTRACK);
    if (high_bit(scratch))
        assembly_put(out, 1, 0x41);
    assembly_put(out, 2, 0xe0ff | (scratch & 7U) << 8);
    land_short_branch(out, miss);
    out->clobbers = register_bit(scratch);
}

static void look_up_in_red_zone(struct assembly *out, const struct lookup *lookup, uint8_t scratch,
                                bool is_untracked)
{
    const struct operand saved = at_register(RSP, -RED_ZONE), copy = at_register(RSP, 8 - RED_ZONE);
    put_operation(out, true, OPCODE_STORE, scratch, saved, false);
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, lookup->target, scratch);
    put_operation(out, true, OPCODE_STORE, scratch, copy, false);
    put_operation(out, true, OPCODE_LOAD, scratch, saved, false);
    if (is_untracked)
        assembly_put(out, 1, PREFIX_NOTRACK);
    put_operation(out, false, 0xff, 4, copy, false);
    land_short_branch(out, miss);
    put_operation(out, true, OPCODE_LOAD, scratch, saved, false);
}

/* A signal may overwrite what lies below the red zone, so the jump cannot go through that. */
static void look_up_in_target(struct assembly *out, const struct lookup *lookup, uint8_t scratch)
{
    move_stack(out, -RED_ZONE);
    assembly_stack_at(out, RED_ZONE);
    assembly_put(out, 2, 0x5041 | (scratch & 7U) << 8);
    assembly_stack_at(out, RED_ZONE + 8);
    if (lookup->live & X86_FLAGS) {
        assembly_put(out, 1, OPCODE_PUSHF);
        assembly_stack_at(out, RED_ZONE + 16);
    }
    const unsigned miss = load_distance(out, lookup, scratch);
    put_on_register(out, 0x01, scratch, lookup->target);
    land_short_branch(out, miss);
    if (lookup->live & X86_FLAGS) {
        assembly_put(out, 1, OPCODE_POPF);
        assembly_stack_at(out, RED_ZONE + 8);
    }
    assembly_put(out, 2, 0x5841 | (scratch & 7U) << 8);
    assembly_stack_at(out, RED_ZONE);
    move_stack(out, RED_ZONE);
    assembly_stack_at(out, 0);
}

void x86_emit_lookup(struct assembly *out, const struct lookup *lookup, const uint8_t *jump)
{
    const uint8_t dead = dead_register(lookup->live), borrowed = lookup->target == R11 ? R10 : R11;
    if (lookup->changes_target)
        look_up_in_target(out, lookup, borrowed);
    else if (dead != NO_REGISTER)
        look_up_in_dead_register(out, lookup, dead, jump[0] == PREFIX_NOTRACK);
    else
        look_up_in_red_zone(out, lookup, borrowed, jump[0] == PREFIX_NOTRACK);
}
