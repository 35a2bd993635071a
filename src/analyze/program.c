#include "analyze/passes.h"
#include "support/text.h"

int program_read_code(struct program *program)
{
    TRY(read_tables(program));
    find_objects(program);
    find_functions(program);
    find_mapping_symbols(program);
    decode_functions(program);
    find_address_halves(program);
    TRY(find_references(program));
    scope_address_halves(program);
    /* The graph first takes in every likely target of an indirect jump. Following addresses
     * through that graph then tells which of them are real. */
    find_indirect_targets(program);
    build_graph(program);
    confirm_indirect_targets(program);
    link_predecessors(program);
    find_reached_code(program);
    return 0;
}

int program_find_owners(struct program *program)
{
    find_early_code(program);
    TRY(find_sanitized(program));
    find_hazards(program);
    pin_targets_of_unreached_bytes(program);
    context_progress(program->ctx, "finding the owners of references", 0, 0);
    find_owners(program);
    pair_address_halves(program);
    return 0;
}

struct function *function_at(const struct program *program, uint64_t address)
{
    size_t after = key_index_count_below(&program->function_index, address + 1);
    struct function *function = after ? &program->functions.at[after - 1] : NULL;
    return function && address < function->end ? function : NULL;
}

struct object *object_at(const struct program *program, uint64_t address)
{
    size_t after = objects_starting_below(program, address + 1);
    struct object *object = after ? &program->objects.at[after - 1] : NULL;
    return object && address < object->end ? object : NULL;
}

uint32_t insn_starting_at(const struct program *program, uint64_t address)
{
    return key_index_find(&program->insn_index, address);
}

void for_each_shard(const struct program *program, struct parallel_work work)
{
    work.shard_count = program->shards.count - 1;
    parallel_run(program->ctx, &work);
}

const struct jump_table *table_starting_at(const struct program *program, uint64_t address)
{
    size_t i = COUNT_BELOW(&program->tables, address, address);
    bool found = i < program->tables.count && program->tables.at[i].address == address;
    return found ? &program->tables.at[i] : NULL;
}

struct label *label_at(const struct program *program, uint64_t address)
{
    size_t i = COUNT_BELOW(&program->labels, address, address);
    bool found = i < program->labels.count && program->labels.at[i].address == address;
    return found ? &program->labels.at[i] : NULL;
}

bool section_is_plt(const struct section *section)
{
    return text_starts(section->name, ".plt") || text_equal(section->name, ".iplt");
}

const struct import *import_called(const struct program *program, const struct insn *insn)
{
    uint64_t slot = insn->traits & TRAIT_PC_RELATIVE && insn->flow != FLOW_NEXT ? insn->target : 0;
    if (insn_is_direct_branch(insn)) {
        const struct section *plt = image_section_at(program->image, insn->target);
        if (!plt || !plt->bytes || !section_is_plt(plt))
            return NULL;
        uint64_t offset = insn->target - plt->address;
        slot = program->arch->plt_slot(plt->bytes + offset, plt->size - offset, insn->target);
    }
    size_t i = COUNT_BELOW(&program->imports, slot, slot);
    bool found = slot && i < program->imports.count && program->imports.at[i].slot == slot;
    return found ? &program->imports.at[i] : NULL;
}

const char *name_called(const struct program *program, const struct insn *insn)
{
    const struct function *function =
        insn_is_direct_branch(insn) ? function_at(program, insn->target) : NULL;
    if (function)
        return function->start == insn->target ? function->name : NULL;
    const struct import *import = import_called(program, insn);
    return import ? import->name : NULL;
}
