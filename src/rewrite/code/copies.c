#include "rewrite/code/copies.h"

#include "rewrite/code/veneers.h"
#include "rewrite/code/writer.h"

void copies_place_maps(struct copies *copies)
{
    if (copies->case_maps->size)
        copies->map_section = draft_add_streamed(copies->draft, OWN_SECTION_PREFIX "switch",
                                                 sizeof(int32_t), copies->case_maps->size, 0);
}

uint64_t copies_destination(const struct copies *copies, uint64_t address)
{
    const struct program *program = copies->program;
    uint32_t insn = insn_starting_at(program->code, address);
    const struct block *block =
        insn == NONE ? NULL : &program->code->blocks.at[block_of(program->code, insn)];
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

struct extent copies_own_bytes(const struct copies *copies, uint64_t origin)
{
    const struct code *code = copies->program->code;
    const size_t i = COUNT_BELOW(&copies->own_bytes, origin, origin);
    if (i == copies->own_bytes.count || copies->own_bytes.at[i].origin != origin)
        return (struct extent){0, 0};
    const uint64_t copy =
        copies->of_function[function_number(code, function_at(code, origin))].address;
    return (struct extent){copy + copies->own_bytes.at[i].start,
                           copy + copies->own_bytes.at[i].end};
}

static int write_maps(const struct copies *copies, struct context *scratch)
{
    const struct case_maps *maps = copies->case_maps;
    const uint64_t *next = maps->cases.at;
    struct buffer words = {.ctx = scratch};
    EACH(const struct case_map, map, &maps->maps) {
        words.size = 0;
        buffer_extend(&words, (map->last - map->first + 1) * sizeof(int32_t));
        for (const uint64_t *end = next + map->case_count; next < end; next++)
            store_le(words.bytes + (map->last - *next) * sizeof(int32_t), sizeof(int32_t),
                     copies_destination(copies, *next) - *next);
        TRY(draft_stream(copies->draft, copies->map_section,
                         draft_section(copies->draft, copies->map_section)->address + map->offset,
                         words.bytes, words.size));
    }
    return 0;
}

static void place_slow_paths(const struct writer *writer, uint64_t at)
{
    struct copies *copies = writer->copies;
    uint64_t stubs = copies->bounds->checks.count, detours = 0;
    EACH(const struct site, site, &writer->sites) {
        stubs += site->bounds == NONE;
        detours += site->has_detour;
    }
    copies->stubs.start = align_up(at, COPIES_ALIGN);
    copies->stubs.end = copies->stubs.start + stubs * writer->arch->stub_size;
    copies->detours.start = align_up(copies->stubs.end, detours ? COPIES_ALIGN : 1);
    copies->detours.end = copies->detours.start + detours * writer->detour_size;
}

int copies_write(struct copies *copies, site_vec sites, const struct check_setup *setup,
                 const struct buffer *head)
{
    const struct program *program = copies->program;
    struct draft *draft = copies->draft;
    struct context *scratch = context_child(draft->ctx);
    copies->site_count = sites.count;
    if (image_has_debug_info(program->image))
        copies->clobbers = NEW_TOUCHED(draft->ctx, regset, program->code->insns.count);
    copies->setup = *setup;
    copies->head_size = head->size;
    copies->of_function = NEW(program->ctx, struct copy, program->code->functions.count);
    copies->offset_of = NEW(draft->ctx, uint32_t, program->code->insns.count);
    const uint64_t start = draft_next_address(draft, COPIES_ALIGN);
    const struct writer writer = {
        .copies = copies,
        .program = program,
        .arch = program->arch,
        .sites = sites,
        .forms = NEW(scratch, uint8_t, program->code->insns.count),
        .check_sizes = NEW(scratch, uint8_t, sites.count),
        .detour_size = program->arch->detours ? program->arch->detours->size(setup) : 0,
        .is_distant = needs_veneers(program, start),
        .start = start,
        .head = head->bytes,
    };

    place_slow_paths(&writer, lay_out_copies(&writer, start + head->size));
    copies->section = draft_add_streamed(draft, OWN_SECTION_PREFIX "text", COPIES_ALIGN,
                                         copies->detours.end - start, head->size);
    draft_section(draft, copies->section)->flags |= SHF_EXECINSTR;
    memcpy(draft_content(draft, copies->section), head->bytes, head->size);
    TRY(write_copies(&writer));
    TRY(write_maps(copies, scratch));
    context_free(scratch);
    return 0;
}
