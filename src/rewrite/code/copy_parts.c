/* The checks, lookups and branches of a copy. The layout emits them to learn their sizes. */
#include "rewrite/code/veneers.h"
#include "rewrite/code/writer.h"

bool is_copied(const struct program *program, const struct function *function)
{
    return function_is_checked(program, function) && function->count &&
           insn_is_reached(program->code, function->first);
}

struct check check_at(const struct writer *writer, const struct site *site, struct insn *operand)
{
    const struct copies *copies = writer->copies;
    const struct pointer_root *root = site_root(copies->bounds, site);
    struct check check = {.access = operand,
                          .displacement = site->displacement,
                          .live = site->live,
                          .routine = site->routine,
                          .has_free_slot = site->has_free_slot,
                          .screen = site->screen};
    patched_insn(copies->operands, site->access, operand);
    if (root && root->base != NO_REGISTER) {
        *operand = (struct insn){.base = root->base, .index = NO_REGISTER, .size = 1};
        check.displacement = root->displacement;
    }
    if (site->routine == ROUTINE_LOOP) {
        *operand = (struct insn){.target = writer->start + (uint32_t)site->displacement,
                                 .traits = TRAIT_PC_RELATIVE,
                                 .base = NO_REGISTER,
                                 .index = NO_REGISTER};
        check.loop = (const struct runtime_loop *)(writer->head + site->displacement);
    } else if (site->routine == ROUTINE_RESULT) {
        const uint8_t result = (uint8_t)__builtin_ctz(writer->arch->abi.results);
        *operand = (struct insn){.base = result, .index = NO_REGISTER, .size = 1};
        check.zone = copies->setup.results;
    } else if (site->routine & ROUTINE_THREAD_LOCAL) {
        check.zone = copies->setup.everything;
    } else if (ROUTINE_IS_CALL(site->routine) && copies->setup.shadow == SHADOW_FIXED) {
        check.zone =
            site->routine & ROUTINE_UNWRAPPED ? copies->setup.window : copies->setup.ranges;
    } else if (site->bounds != NONE) {
        check.zone = copies->setup.zones + site->bounds * sizeof(struct bounds_zone);
        check.loads = root && root->is_in_memory;
        const struct bounds_check *planned = &copies->bounds->checks.at[site->bounds];
        check.zone_passes =
            planned->kind == BOUNDS_REFERENCE || planned->kind == BOUNDS_THREAD_LOCAL;
        check.counts_from_thread = planned->flags & BOUNDS_ABSOLUTE;
        if (planned->kind == BOUNDS_THREAD_LOCAL && !check.counts_from_thread)
            operand->access =
                writer->arch->thread_use(operand, insn_bytes(writer->program->code, operand))
                    .access;
    }
    return check;
}

/* A test of the shadow is made as if for one access that spans all of those which it serves. */
struct check test_at(const struct site *site, const struct check *check, struct insn *span)
{
    struct check test = *check;
    if (!check->zone) {
        *span = *check->access;
        span->size = site->test_size;
        test.access = span;
        test.displacement = site->test_displacement;
        test.has_leader = site->leader;
        test.leader_displacement = site[-site->leader].test_displacement;
    }
    return test;
}

struct assembly gate_after(const struct writer *writer, const struct site *site, uint64_t at)
{
    const size_t first = (size_t)(site - writer->sites.at) + 1;
    struct assembly out;
    assembly_start(&out, at);
    writer->arch->gates->emit_gate(&out, at);
    uint64_t target = assembly_here(&out);
    for (size_t i = gated_after(&writer->sites, site); i--;)
        target += writer->check_sizes[first + i];
    assembly_start(&out, at);
    writer->arch->gates->emit_gate(&out, target);
    return out;
}

size_t first_lookup(const struct writer *writer, uint32_t index)
{
    return COUNT_BELOW(&writer->copies->case_maps->lookups, jump, index);
}

void emit_lookup(const struct writer *writer, struct assembly *out,
                 const struct planned_lookup *planned)
{
    const struct code *code = writer->program->code;
    struct lookup lookup = planned->lookup;
    lookup.map += draft_section(writer->copies->draft, writer->copies->map_section)->address;
    writer->arch->emit_lookup(out, &lookup, insn_bytes(code, INSN(code, planned->jump)));
}

static bool stays_in_original(const struct program *program, uint64_t address)
{
    uint32_t insn = insn_starting_at(program->code, address);
    return insn == NONE || !insn_is_reached(program->code, insn) ||
           !is_copied(program, function_of(program->code, insn));
}

void emit_long_branch(const struct writer *writer, struct assembly *out, const struct insn *insn,
                      const uint8_t *bytes, uint64_t address, uint64_t destination)
{
    if (writer->is_distant && stays_in_original(writer->program, address))
        emit_veneer(writer->program, out, insn, bytes, address, address);
    else
        writer->arch->emit_branch(out, insn, bytes, destination, false);
}

struct workpiece take_function(const struct writer *writer, const struct function *function,
                               struct buffer *room)
{
    const struct copies *copies = writer->copies;
    const uint32_t end = function->first + function->count;
    room->size = 0;
    const struct workpiece piece = {
        writer, function, &copies->of_function[function_number(writer->program->code, function)],
        draft_bytes(copies->draft, function->start, function->end - function->start),
        (struct slot *)buffer_extend(room, function->count * sizeof(struct slot))};
    for (size_t i = piece.copy->first_site;
         i < writer->sites.count && writer->sites.at[i].before < end; i++) {
        const struct site *site = &writer->sites.at[i];
        if (site->is_skipped)
            slot_of(&piece, site->before)->skipped_size += writer->check_sizes[i];
        slot_of(&piece, site->before)->check_size += writer->check_sizes[i];
        if (site->routine == ROUTINE_LOOP) {
            slot_of(&piece, site->before)->check_size +=
                gate_after(writer, site, writer->start).size;
            slot_of(&piece, site->before)->has_gate = true;
        }
    }
    const struct planned_lookup *lookups = copies->case_maps->lookups.at;
    for (size_t i = first_lookup(writer, function->first);
         i < copies->case_maps->lookups.count && lookups[i].jump < end; i++) {
        struct assembly out;
        assembly_start(&out, writer->start);
        emit_lookup(writer, &out, &lookups[i]);
        slot_of(&piece, (uint32_t)lookups[i].jump)->check_size += out.size;
    }
    return piece;
}
