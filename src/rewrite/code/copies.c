/* A copy is laid out first, with every branch as short as it can be, and then written. Copies are
 * aligned, so a layout does not depend on where the copy comes to lie. */
#include "rewrite/code/copies.h"

#include "rewrite/code/veneers.h"

/* After this many rounds of lengthening, all of a function's branches become long. */
enum {
    RELAXATION_ROUNDS = 12
};

/* How one instruction is copied. */
struct slot {
    uint32_t near_target;  /* The instruction that a short branch goes to, or NONE. */
    uint16_t check_size;   /* With the lookups that precede a switch's jump. */
    uint16_t skipped_size; /* Of the first checks, which jumps within the function skip. */
    uint8_t size;          /* Of the instruction; 0 if it is left out. */
    uint8_t jump_size; /* Of a jump to what it falls into, if that does not follow in the copy. */
    bool is_aligned;
};

struct writer {
    struct copies *copies;
    const struct program *program;
    const struct arch *arch;
    struct slot *slots; /* By instruction. */
    bool is_distant;    /* The original code may lie beyond the reach of a branch. */
    uint8_t *section;   /* Its bytes, and below, its address. */
    uint64_t start;
    uint64_t *failures; /* By shard: an instruction whose copy cannot reach its target, or 0. */

    /* These are set in each shard's own copy of the writer. */
    uint64_t *failure;
    struct buffer *depth_changes;
};

static bool is_copied(const struct program *program, const struct function *function)
{
    return function_is_checked(program, function) && function->count &&
           insn_is_reached(program->code, function->first);
}

void copies_place_maps(struct copies *copies)
{
    copies->case_maps = plan_case_maps(copies->program);
    if (copies->case_maps.size)
        copies->map_section = draft_add(copies->draft, OWN_SECTION_PREFIX "switch", SHT_PROGBITS,
                                        sizeof(int32_t), copies->case_maps.size);
}

uint64_t copies_destination(const struct copies *copies, uint64_t address)
{
    const struct program *program = copies->program;
    uint32_t insn = insn_starting_at(program->code, address);
    const struct block *block =
        insn == NONE ? NULL : &program->code->blocks.at[program->code->block_of[insn]];
    if (!block || !block->is_reached || !copies->of_function[block->function].size)
        return address;
    return copies->of_function[block->function].address + copies->offset_of[insn];
}

uint64_t copies_translate(const struct copies *copies, const struct function *function,
                          uint64_t address)
{
    const struct copy *copy = &copies->of_function[function - copies->program->code->functions.at];
    uint32_t i = insns_below(copies->program->code, function, address);
    return copy->address +
           (i < function->count ? copies->offset_of[function->first + i] : copy->size);
}

static void fill_maps(const struct copies *copies)
{
    const struct code *code = copies->program->code;
    if (!copies->case_maps.size)
        return;
    uint8_t *words = draft_content(copies->draft, copies->map_section);
    EACH(const struct jump_table, table, &code->tables) {
        const struct block *node = &code->blocks.at[table->dispatch_node];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            const struct block *block =
                &code->blocks.at[code->successors[node->first_successor + i]];
            uint64_t address = code->insns.at[block->first].address;
            uint64_t offset = case_map_offset(&copies->case_maps, table->family, address);
            if (offset != UINT64_MAX)
                store_le(words + offset, sizeof(int32_t),
                         copies_destination(copies, address) - address);
        }
    }
}

/* `operand` takes what the check addresses, and must outlive it. */
static struct check check_at(const struct writer *writer, const struct site *site,
                             struct insn *operand)
{
    const struct copies *copies = writer->copies;
    const struct pointer_root *root = site_root(copies->bounds, site);
    struct check check = {.access = operand,
                          .displacement = site->displacement,
                          .live = site->live,
                          .routine = site->routine,
                          .has_free_slot = site->has_free_slot};
    *operand = *patched_insn(copies->operands, site->access);
    if (root && root->base != NO_REGISTER) {
        *operand = (struct insn){.base = root->base, .index = NO_REGISTER, .size = 1};
        check.displacement = root->displacement;
    }
    if (site->routine == ROUTINE_RESULT) {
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
static void emit_check(const struct writer *writer, struct assembly *out, const struct site *site,
                       uint64_t stub)
{
    if (!site->test_size)
        return;
    struct insn span;
    struct check check = check_at(writer, site, &span);
    struct check leader = {.displacement = site[-site->leader].test_displacement};
    if (!check.zone) {
        span.size = site->test_size;
        check.displacement = site->test_displacement;
        check.leader = site->leader ? &leader : NULL;
    }
    writer->arch->emit_check(out, &check, &writer->copies->setup, stub);
}

/* The first of the lookups that stand before an instruction or after it. */
static size_t first_lookup(const struct writer *writer, uint32_t index)
{
    return COUNT_BELOW(&writer->copies->case_maps.lookups, jump, index);
}

static void emit_lookup(const struct writer *writer, struct assembly *out,
                        const struct planned_lookup *planned)
{
    const struct code *code = writer->program->code;
    struct lookup lookup = planned->lookup;
    lookup.map += draft_section(writer->copies->draft, writer->copies->map_section)->address;
    writer->arch->emit_lookup(out, &lookup, insn_bytes(code, &code->insns.at[planned->jump]));
}

/* Where a jump from within the same function arrives, as an offset in the copy. */
static uint32_t jump_offset(const struct writer *writer, uint32_t index)
{
    return writer->copies->offset_of[index] + writer->slots[index].skipped_size;
}

static const uint8_t *bytes_of(const struct writer *writer, const struct function *function)
{
    return draft_bytes(writer->copies->draft, function->start, function->end - function->start);
}

static bool stays_in_original(const struct program *program, uint64_t address)
{
    uint32_t insn = insn_starting_at(program->code, address);
    return insn == NONE || !insn_is_reached(program->code, insn) ||
           !is_copied(program, function_of(program->code, insn));
}

/* A long branch like `insn`, or a jump if that is NULL, to what stands for `address`. */
static void emit_long_branch(const struct writer *writer, struct assembly *out,
                             const struct insn *insn, const uint8_t *bytes, uint64_t address,
                             uint64_t destination)
{
    if (writer->is_distant && stays_in_original(writer->program, address))
        emit_veneer(writer->program, out, insn, bytes, address, address);
    else
        writer->arch->emit_branch(out, insn, bytes, destination, false);
}

static uint8_t size_of(const struct writer *writer, const struct insn *insn, const uint8_t *bytes,
                       bool near)
{
    struct assembly out;
    assembly_start(&out, insn->address);
    if (insn_is_direct_branch(insn) && !near)
        emit_long_branch(writer, &out, insn, bytes, insn->target, insn->address);
    else if (insn_is_direct_branch(insn))
        writer->arch->emit_branch(&out, insn, bytes, insn->address, true);
    else if (insn->traits & TRAIT_PC_RELATIVE)
        writer->arch->emit_copy(&out, insn, bytes);
    else
        return insn->length;
    return out.size;
}

static void describe(const struct writer *writer, const struct function *function, uint32_t index,
                     const uint8_t *bytes)
{
    const struct program *program = writer->program;
    const struct insn *insn = &program->code->insns.at[index];
    const struct block *block = &program->code->blocks.at[program->code->block_of[index]];
    struct slot *slot = &writer->slots[index];
    bool is_target = block->is_target && block->first == index;
    slot->near_target = NONE;
    if (!block->is_reached)
        return;
    if ((insn->flow == FLOW_BRANCH || insn->flow == FLOW_JUMP) && insn->target >= function->start &&
        insn->target < function->end)
        slot->near_target = insn_starting_at(program->code, insn->target);
    /* A landing pad at a function's very start is a no-op that keeps its offset from being 0. */
    if (is_target || !(insn->traits & TRAIT_NO_EFFECT))
        slot->size = size_of(writer, patched_insn(writer->copies->operands, index), bytes,
                             slot->near_target != NONE);
    slot->is_aligned = is_target && index > function->first && insn[-1].traits & TRAIT_NO_EFFECT &&
                       insn->address % writer->arch->code_align == 0;
    /* A signal handler may step over a trap. */
    if ((insn_falls_through(insn) || insn->flow == FLOW_STOP) &&
        (index + 1 == function->first + function->count || insn[1].address != insn_end(insn) ||
         !insn_is_reached(program->code, index + 1))) {
        struct assembly jump;
        assembly_start(&jump, 0);
        emit_long_branch(writer, &jump, NULL, NULL, insn_end(insn), 0);
        slot->jump_size = jump.size;
    }
}

static uint32_t assign_offsets(const struct writer *writer, const struct function *function)
{
    uint64_t at = 0;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct slot *slot = &writer->slots[i];
        if (slot->is_aligned)
            at = align_up(at + slot->skipped_size, writer->arch->code_align) - slot->skipped_size;
        writer->copies->offset_of[i] = (uint32_t)at;
        at += slot->check_size + slot->size + (unsigned)slot->jump_size;
    }
    return (uint32_t)at;
}

/* Returns whether any branch had to grow. */
static bool lengthen_branches(const struct writer *writer, const struct function *function,
                              bool all)
{
    const uint32_t *offset_of = writer->copies->offset_of;
    const uint8_t *code = bytes_of(writer, function);
    bool grew = false;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        struct slot *slot = &writer->slots[i];
        if (slot->near_target == NONE)
            continue;
        const struct insn *insn = &writer->program->code->insns.at[i];
        const uint8_t *bytes = code + (insn->address - function->start);
        struct assembly out;
        assembly_start(&out, offset_of[i] + slot->check_size);
        writer->arch->emit_branch(&out, insn, bytes, jump_offset(writer, slot->near_target), true);
        if (out.out_of_range || all) {
            slot->near_target = NONE;
            slot->size = size_of(writer, insn, bytes, false);
            grew = true;
        }
    }
    return grew;
}

static void measure_checks(const struct writer *writer, const struct function *function,
                           const struct copy *copy)
{
    const site_vec *sites = &writer->copies->sites;
    for (size_t i = copy->first_site;
         i < sites->count && sites->at[i].before < function->first + function->count; i++) {
        struct assembly out;
        assembly_start(&out, writer->start);
        emit_check(writer, &out, &sites->at[i], writer->start);
        struct slot *slot = &writer->slots[sites->at[i].before];
        const struct pointer_root *root = site_root(writer->copies->bounds, &sites->at[i]);
        if (root && root->is_skipped_by_jumps && root->before == sites->at[i].before)
            slot->skipped_size += out.size;
        slot->check_size += out.size;
    }
}

static void measure_lookups(const struct writer *writer, const struct function *function)
{
    const struct case_maps *maps = &writer->copies->case_maps;
    const size_t end = first_lookup(writer, function->first + function->count);
    for (size_t i = first_lookup(writer, function->first); i < end; i++) {
        struct assembly out;
        assembly_start(&out, writer->start);
        emit_lookup(writer, &out, &maps->lookups.at[i]);
        writer->slots[maps->lookups.at[i].jump].check_size += out.size;
    }
}

static void lay_out(const struct writer *writer, const struct function *function, struct copy *copy)
{
    const uint8_t *code = bytes_of(writer, function);
    measure_checks(writer, function, copy);
    measure_lookups(writer, function);
    for (uint32_t i = function->first; i < function->first + function->count; i++)
        describe(writer, function, i,
                 code + (writer->program->code->insns.at[i].address - function->start));
    unsigned round = 0;
    do
        copy->size = assign_offsets(writer, function);
    while (lengthen_branches(writer, function, round++ == RELAXATION_ROUNDS));
}

static void lay_out_shard(void *argument, size_t shard, struct buffer *out)
{
    (void)out;
    const struct writer *writer = argument;
    const struct program *program = writer->program;
    EACH_IN_SHARD(const struct function, function, program->code, shard)
    if (is_copied(program, function))
        lay_out(writer, function,
                &writer->copies->of_function[function - program->code->functions.at]);
}

/* Returns the address after the last copy. */
static uint64_t lay_out_all(struct writer *writer, uint64_t at)
{
    struct copies *copies = writer->copies;
    const struct program *program = writer->program;
    uint32_t site = 0;
    for (size_t f = 0; f < program->code->functions.count; f++) {
        while (site < copies->sites.count &&
               copies->sites.at[site].before < program->code->functions.at[f].first)
            site++;
        copies->of_function[f].first_site = site;
    }
    for_each_shard(program->code,
                   (struct parallel_work){"laying out checked code", .produce = lay_out_shard,
                                          .argument = writer});
    for (size_t f = 0; f < program->code->functions.count; f++) {
        struct copy *copy = &copies->of_function[f];
        if (!copy->size)
            continue;
        copy->address = align_up(at, writer->arch->code_align);
        at = copy->address + copy->size;
    }
    return at;
}

static void store(const struct writer *writer, const struct assembly *out, const struct insn *insn)
{
    memcpy(writer->section + (out->address - writer->start), out->bytes, out->size);
    if (out->out_of_range && !*writer->failure)
        *writer->failure = insn->address;
    for (const struct stack_move *move = out->moves; move < out->moves + out->move_count; move++)
        buffer_append(writer->depth_changes,
                      &(struct depth_change){out->address + move->offset, move->depth},
                      sizeof(struct depth_change));
}

/* Writes a check at `at` with its stub, and returns where it ends. */
static uint64_t write_check(const struct writer *writer, const struct copy *copy,
                            const struct site *site, uint64_t at)
{
    struct copies *copies = writer->copies;
    const struct insn *access = &writer->program->code->insns.at[site->access];
    struct insn operand;
    struct check check = check_at(writer, site, &operand);
    struct assembly test, stub;
    assembly_start(&test, at);
    unsigned stub_size = writer->arch->stub_size(&copies->setup);
    bool leads_on = site != LAST(&copies->sites) && !site[1].test_size;
    assembly_start(&stub, copies->stubs + (uint64_t)site->stub * stub_size);
    emit_check(writer, &test, site, stub.address);
    copies->clobbers[site - copies->sites.at] = test.clobbers;
    check.test_size = site->test_size;
    check.test_end = assembly_here(&test);
    writer->arch->emit_stub(
        &stub, &check, &copies->setup, leads_on ? stub.address + stub_size : check.test_end,
        copy->address + copies->offset_of[site->access] + writer->slots[site->access].check_size);
    store(writer, &test, access);
    store(writer, &stub, access);
    return assembly_here(&test);
}

static void emit_insn(const struct writer *writer, struct assembly *out, const struct copy *copy,
                      uint32_t index, const uint8_t *bytes)
{
    const struct copies *copies = writer->copies;
    const struct slot *slot = &writer->slots[index];
    struct insn insn = *patched_insn(copies->operands, index);
    if (slot->near_target != NONE) {
        writer->arch->emit_branch(out, &insn, bytes,
                                  copy->address + jump_offset(writer, slot->near_target), true);
    } else if (insn_is_direct_branch(&insn)) {
        uint32_t target =
            insn_is_call(&insn) ? NONE : insn_starting_at(writer->program->code, insn.target);
        bool is_inner = target != NONE && function_of(writer->program->code, target) ==
                                              function_of(writer->program->code, index);
        emit_long_branch(writer, out, &insn, bytes, insn.target,
                         copies_destination(copies, insn.target) +
                             (is_inner ? writer->slots[target].skipped_size : 0));
    } else {
        writer->arch->emit_copy(out, &insn, bytes);
    }
}

static void write_function(const struct writer *writer, const struct function *function,
                           const struct copy *copy)
{
    const struct copies *copies = writer->copies;
    const uint8_t *code = bytes_of(writer, function);
    const struct case_maps *maps = &copies->case_maps;
    size_t next_site = copy->first_site, next_lookup = first_lookup(writer, function->first);
    uint64_t at = copy->address;
    for (uint32_t i = function->first; i < function->first + function->count; i++) {
        const struct insn *insn = &writer->program->code->insns.at[i];
        struct assembly out;
        assembly_start(&out, at);
        at = copy->address + copies->offset_of[i];
        if (at != out.address) {
            writer->arch->emit_padding(&out, (unsigned)(at - out.address));
            store(writer, &out, insn);
        }
        for (; next_site < copies->sites.count && copies->sites.at[next_site].before == i;
             next_site++)
            at = write_check(writer, copy, &copies->sites.at[next_site], at);
        for (; next_lookup < maps->lookups.count && maps->lookups.at[next_lookup].jump == i;
             next_lookup++) {
            assembly_start(&out, at);
            emit_lookup(writer, &out, &maps->lookups.at[next_lookup]);
            copies->lookup_clobbers[next_lookup] = out.clobbers;
            store(writer, &out, insn);
            at = assembly_here(&out);
        }
        assembly_start(&out, at);
        if (writer->slots[i].size)
            emit_insn(writer, &out, copy, i, code + (insn->address - function->start));
        if (writer->slots[i].jump_size)
            emit_long_branch(writer, &out, NULL, NULL, insn_end(insn),
                             copies_destination(copies, insn_end(insn)));
        store(writer, &out, insn);
        at = assembly_here(&out);
    }
    struct assembly padding;
    assembly_start(&padding, at);
    writer->arch->emit_padding(&padding, (unsigned)(align_up(at, writer->arch->code_align) - at));
    store(writer, &padding, &writer->program->code->insns.at[function->first]);
}

static void write_shard(void *argument, size_t shard, struct buffer *out)
{
    struct writer writer = *(const struct writer *)argument;
    const struct program *program = writer.program;
    writer.failure = &writer.failures[shard];
    writer.depth_changes = out;
    EACH_IN_SHARD(const struct function, function, program->code, shard)
    if (copies_has(writer.copies, function))
        write_function(&writer, function,
                       &writer.copies->of_function[function - program->code->functions.at]);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    struct writer *writer = argument;
    COLLECT(writer->program->ctx, &writer->copies->depth_changes, out);
    if (!*writer->failure)
        *writer->failure = writer->failures[shard];
}

uint64_t copies_write(struct copies *copies, site_vec sites, const struct check_setup *setup,
                      const uint8_t *head, size_t head_size)
{
    const struct program *program = copies->program;
    struct context *scratch = context_child(program->ctx);
    copies->sites = sites;
    copies->clobbers = NEW(program->ctx, regset, sites.count);
    copies->lookup_clobbers = NEW(program->ctx, regset, copies->case_maps.lookups.count);
    copies->setup = *setup;
    copies->of_function = NEW(program->ctx, struct copy, program->code->functions.count);
    copies->offset_of = NEW(program->ctx, uint32_t, program->code->insns.count);
    uint64_t start = draft_next_address(copies->draft, COPIES_ALIGN), failure = 0;
    struct writer writer = {
        .copies = copies,
        .program = program,
        .arch = program->arch,
        .slots = NEW(scratch, struct slot, program->code->insns.count),
        .is_distant = needs_veneers(program, start),
        .start = start,
        .failures = NEW(scratch, uint64_t, program->code->shards.count),
        .failure = &failure,
    };

    copies->stubs = align_up(lay_out_all(&writer, start + head_size), COPIES_ALIGN);
    size_t stub_count = copies->bounds->checks.count;
    EACH(const struct site, site, &copies->sites)
        stub_count += site->bounds == NONE;
    copies->stubs_size = stub_count * program->arch->stub_size(setup);
    copies->section = draft_add(copies->draft, OWN_SECTION_PREFIX "text", SHT_PROGBITS,
                                COPIES_ALIGN, copies->stubs + copies->stubs_size - start);
    draft_section(copies->draft, copies->section)->flags |= SHF_EXECINSTR;
    writer.section = draft_content(copies->draft, copies->section);
    memcpy(writer.section, head, head_size);
    for_each_shard(program->code,
                   (struct parallel_work){"writing checked code", .produce = write_shard,
                                          .collect = collect_shard, .argument = &writer});
    fill_maps(copies);
    context_free(scratch);
    return failure;
}
