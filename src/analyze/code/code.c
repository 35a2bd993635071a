#include "analyze/code/code.h"

const struct function *function_at(const struct code *code, uint64_t address)
{
    size_t after = key_index_count_below(&code->function_index, address + 1);
    const struct function *function = after ? &code->functions.at[after - 1] : NULL;
    return function && address < function->end ? function : NULL;
}

void for_each_shard(const struct code *code, struct parallel_work work)
{
    work.shard_count = code->shards.count - 1;
    work.file = code->image->file;
    parallel_run(code->ctx, &work);
}

struct block_range blocks_in_shard(const struct code *code, size_t shard)
{
    const struct function *first = &code->functions.at[code->shards.at[shard]];
    const struct function *last = &code->functions.at[code->shards.at[shard + 1] - 1];
    return (struct block_range){
        (uint32_t)key_index_count_below(&code->block_index, first->first),
        (uint32_t)key_index_count_below(&code->block_index, last->first + last->count)};
}

const struct jump_table *table_starting_at(const struct code *code, uint64_t address)
{
    size_t i = COUNT_BELOW(&code->tables, address, address);
    bool found = i < code->tables.count && code->tables.at[i].address == address;
    return found ? &code->tables.at[i] : NULL;
}

const struct label *label_at(const struct code *code, uint64_t address)
{
    size_t i = COUNT_BELOW(&code->labels, address, address);
    bool found = i < code->labels.count && code->labels.at[i].address == address;
    return found ? &code->labels.at[i] : NULL;
}

const struct import *import_called(const struct code *code, const struct insn *insn)
{
    if (insn_is_direct_branch(insn)) {
        const uint32_t entry = key_index_find(&code->input->plt_index, insn->target);
        return entry == NONE ? NULL : code->input->plt.at[entry].import;
    }
    return insn->traits & TRAIT_PC_RELATIVE && insn->flow != FLOW_NEXT
               ? import_in_slot(code->input, insn->target)
               : NULL;
}

const char *name_called(const struct code *code, const struct insn *insn)
{
    const struct function *function =
        insn_is_direct_branch(insn) ? function_at(code, insn->target) : NULL;
    if (function)
        return function->start == insn->target ? function->name : NULL;
    const struct import *import = import_called(code, insn);
    return import ? import->name : NULL;
}

static uint64_t last_mark(const address_vec *marks, uint64_t address)
{
    size_t after = vec_count_below(marks->at, marks->count, sizeof *marks->at, address + 1);
    return after ? marks->at[after - 1] : 0;
}

bool is_marked_as_data(const struct code *code, uint64_t address)
{
    if (!code->input->data_marks.count)
        return false;
    uint64_t mark = last_mark(&code->input->data_marks, address);
    if (mark <= last_mark(&code->input->code_marks, address))
        return false;
    /* A linker's own code may have no mark. */
    const struct function *function = function_at(code, address);
    return function ? mark >= function->start
                    : image_section_at(code->image, mark) == image_section_at(code->image, address);
}

uint64_t table_target(const struct code *code, const struct jump_table *table, uint32_t entry)
{
    const struct table_form form =
        table->form.width ? table->form
                          : (struct table_form){table->address, .width = table->entry_size};
    const uint8_t *bytes =
        image_bytes_at(code->image, table->address + (uint64_t)form.width * entry, form.width);
    if (!bytes)
        return 0;
    uint64_t value = load_le(bytes, form.width);
    value = form.is_unsigned ? value : (uint64_t)sign_extend(value, form.width * 8U);
    return form.base + (value << form.shift);
}

bool block_jumps_by_table(const struct code *code, const struct block *block)
{
    /* The families' dispatch nodes stand before the tables' own. */
    return successor_count(block) && code->tables.count &&
           code->successors[block->first_successor] >= code->tables.at[0].dispatch_node;
}

extent_vec gaps_between_functions(struct context *ctx, const struct code *code)
{
    extent_vec gaps = {0};
    EACH(const uint32_t, index, &code->image->loaded) {
        const struct section *section = &code->image->sections.at[*index];
        if (!(section->flags & SHF_EXECINSTR) || !section->bytes || section_is_plt(section))
            continue;
        uint64_t at = section->address, end = at + section->size;
        for (size_t i = COUNT_BELOW(&code->functions, start, at);
             i < code->functions.count && code->functions.at[i].start < end; i++) {
            if (at < code->functions.at[i].start)
                PUSH(ctx, &gaps, (struct extent){at, code->functions.at[i].start});
            at = code->functions.at[i].end;
        }
        if (at < end)
            PUSH(ctx, &gaps, (struct extent){at, end});
    }
    return gaps;
}

uint64_t padding_skipped(const struct code *code, uint64_t at, uint64_t limit)
{
    const uint8_t *bytes = image_bytes_at(code->image, at, limit - at);
    for (struct insn insn; bytes && at < limit; at += insn.length, bytes += insn.length) {
        insn.length = code->arch->insn_align;
        if (limit - at < insn.length ||
            (load_le(bytes, insn.length) &&
             !(code->arch->decode(bytes, limit - at, at, &insn) && insn.traits & TRAIT_PADDING)))
            break;
    }
    return at;
}

/* Without its name, that is a short function which may end by jumping to a weak symbol. The table
 * stands where .data ends. */
bool takes_clone_table(const struct code *code, const struct function *function, uint64_t address)
{
    enum {
        LONGEST = 80
    };
    if (function->name)
        return uses_clone_table(function->name);
    const struct section *data = function->end - function->start <= LONGEST
                                     ? image_section_named(code->image, ".data")
                                     : NULL;
    return data && address - (data->address + data->size) < sizeof address &&
           code->functions.at[function->family].jumps_indirectly;
}
