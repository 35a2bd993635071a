/* Three kinds of bytes are free: alignment padding, the old places of moved globals, and scalars
 * that no checked access reaches. */
#include "layout/poison.h"

#include "runtime/abi.h"

enum {
    SMALLEST_PAGE = 4096,
    LONGEST_OVERHANG = 32, /* Of a redzone, past the end of its section. */
    IGNORED_MARGIN = 32,
};

struct finder {
    struct context *ctx;
    const struct program *program;
    const struct plan *plan;
    const address_vec *unproven, *of_no_file;
    address_vec occupied; /* Where an access, a relocation or a symbol shows data; sorted. */
    address_vec biased;   /* Addresses that may mean unnamed data in a group; sorted. */
    bool *is_accessed;    /* By object: directly. */
    bool lists_statics;   /* If not, a gap may be a global that has lost its symbol. */
    bool lends;
    struct protection *protection;
};

static void occupy(struct context *scratch, struct finder *finder, uint64_t address)
{
    if (!object_at(finder->program->objects, address))
        PUSH(scratch, &finder->occupied, address);
}

static void survey_symbols(struct context *scratch, struct finder *finder,
                           const symbol_vec *symbols)
{
    const struct image *image = finder->program->image;
    EACH(const struct symbol, symbol, symbols) {
        if (!symbol_in_section(symbol) || symbol->type == STT_TLS || symbol->type == STT_SECTION ||
            image->sections.at[symbol->section].flags & SHF_EXECINSTR)
            continue;
        finder->lists_statics |= symbol->size && symbol->file;
        if (!is_toolchain_marker(symbol->name))
            occupy(scratch, finder, symbol->value);
    }
}

/* Whether a reference to a group could be a base of unnamed data between its members. A
 * direct access reaches only where it points. */
static bool may_be_biased(const struct program *program, const struct reference *reference,
                          const struct object *inside)
{
    return !(inside &&
             (inside->start == reference->target || reference->kind == REFERENCE_ACCESS)) &&
           reference->owner != NONE && reference->scope.kind != SCOPE_SYMBOL &&
           proven_owner(program, reference) == NONE;
}

static void survey(struct context *scratch, struct finder *finder)
{
    const struct program *program = finder->program;
    finder->is_accessed = NEW(scratch, bool, program->objects->count);
    EACH(const struct reference, reference, program->references) {
        const struct object *object = object_at(program->objects, reference->target);
        if (reference->kind == REFERENCE_ACCESS && object)
            finder->is_accessed[object - program->objects->at] = true;
        else if (reference->kind == REFERENCE_ACCESS && reference->owner == NONE)
            occupy(scratch, finder, reference->target);
        else if (reference->kind == REFERENCE_POINTER)
            occupy(scratch, finder, reference->site);
        if (may_be_biased(program, reference, object))
            PUSH(scratch, &finder->biased, reference->target);
    }
    addresses_sort(&finder->biased);
    EACH(const struct reloc, reloc, &program->image->relocs)
        occupy(scratch, finder, reloc->address);
    /* An empty string looks like padding, and only a relative offset may lead to it. */
    for (size_t i = 0; program->input->link && i < program->input->link->constants.count; i++)
        occupy(scratch, finder, program->input->link->constants.at[i].start);
    survey_symbols(scratch, finder, &program->image->symbols);
    survey_symbols(scratch, finder, &program->image->dynamic_symbols);
    addresses_sort(&finder->occupied);
}

/* Where the bytes that nothing has end, after the last of a section. musl's loader gives malloc the
 * rest of a writable segment's page, and may load any file that does not need glibc. */
static uint64_t end_of_room_after(const struct input *input, const struct section *section)
{
    const struct image *image = input->image;
    uint64_t end = section->address + section->size;
    uint64_t limit = MIN(align_up(end, SMALLEST_PAGE), end + LONGEST_OVERHANG);
    EACH(const GElf_Phdr, load, &image->segments)
        if (input->libc != LIBC_GNU && !input->is_static && load->p_type == PT_LOAD &&
            load->p_flags & PF_W && section->address - load->p_vaddr < load->p_memsz)
            limit = MIN(limit, load->p_vaddr + load->p_memsz);
    for (uint64_t at = end; at < limit; at++)
        if (image_section_at(image, at))
            return at;
    return limit;
}

/* Whether an address near a gap could be meant for a small array in it. */
static bool may_hide_array(const struct finder *finder, struct extent gap)
{
    for (uint64_t at = addresses_next(finder->unproven, gap.start - MIN(gap.start, BIAS_WINDOW));
         at < gap.end + BIAS_WINDOW; at = addresses_next(finder->unproven, at + 1)) {
        const struct object *inside = object_at(finder->program->objects, at);
        if (!inside || inside->start != at || at == gap.end)
            return true;
    }
    return false;
}

/* In a stripped file most data has no name, and shows only by what refers to it. Anchors hide even
 * that. */
static uint64_t stripped_padding_end(const struct finder *finder, uint32_t index, uint64_t limit)
{
    const struct program *program = finder->program;
    const struct object *object = &program->objects->at[index];
    const struct extent gap = {object->end,
                               MIN(limit, addresses_next(&finder->occupied, object->end))};
    return finder->lends && !program->arch->anchor_reach &&
                   !doubt_has(&finder->plan->pinned[index], REASON_UNREACHED_BYTES) &&
                   section_is_padding(&program->image->sections.at[object->section], gap.start,
                                      gap.end) &&
                   !may_hide_array(finder, gap)
               ? gap.end
               : gap.start;
}

/* Whether an address in use lies just before the gap after an object, and starts nothing. It may be
 * the base of a small array there, whose object file was stripped of its statics. */
static bool has_base_before(const struct finder *finder, const struct object *object)
{
    const struct objects *objects = finder->program->objects;
    if (object != LAST(objects) && object->file && object->file == object[1].file)
        return false;
    for (uint64_t at =
             addresses_next(finder->of_no_file, object->end - MIN(object->end, BIAS_WINDOW));
         at < object->end; at = addresses_next(finder->of_no_file, at + 1)) {
        const struct object *inside = object_at(objects, at);
        if (inside && inside->start != at)
            return true;
    }
    return false;
}

static bool is_near_biased(const struct finder *finder, uint64_t start, uint64_t end)
{
    return addresses_next(&finder->biased, start - MIN(start, BIAS_WINDOW)) < end;
}

/* Where the padding after an object ends. That is at its own end if what follows may be data. */
static uint64_t padding_end(const struct finder *finder, uint32_t index)
{
    const struct program *program = finder->program;
    const struct object *object = &program->objects->at[index];
    const struct section *section = &program->image->sections.at[object->section];
    bool is_last = object == LAST(program->objects) || object[1].section != object->section;
    uint64_t end = is_last ? section->address + section->size : object[1].start;
    if (program->image->is_stripped)
        return stripped_padding_end(finder, index, end);
    if (!section_is_padding(section, object->end, end))
        return object->end;
    if (is_last && finder->plan->group_of[index] == NONE)
        end = end_of_room_after(program->input, section);
    bool is_used = addresses_next(finder->unproven, object->end) < end ||
                   addresses_next(&finder->occupied, object->end) < end ||
                   (finder->plan->group_of[index] == NONE && has_base_before(finder, object));
    return is_used || !finder->lists_statics ? object->end : end;
}

/* Only a small scalar is lent, and none that an address nearby could be meant for. LeakSanitizer
 * skips poisoned words, so one that could hold a pointer to the heap is not. */
static bool can_lend(const struct finder *finder, uint32_t index)
{
    const struct program *program = finder->program;
    const struct object *object = &program->objects->at[index];
    uint64_t size = object->end - object->start;
    bool is_writable = program->image->sections.at[object->section].flags & SHF_WRITE;
    if (!finder->lends || program->arch->anchor_reach || !finder->is_accessed[index] ||
        finder->protection->of[index].is_addressed || size + is_writable > sizeof(uint64_t))
        return false;
    for (uint64_t at =
             addresses_next(finder->unproven, object->start - MIN(object->start, BIAS_WINDOW));
         at <= object->end; at = addresses_next(finder->unproven, at + 1)) {
        const struct object *inside = object_at(program->objects, at);
        if (!inside || inside->start != at || at == object->end)
            return false;
    }
    return true;
}

/* A short overrun of a global on the ignore list is what the user asked not to hear of. */
static struct extent spare_ignored(const struct plan *plan, const struct extent whole)
{
    const struct program *program = plan->program;
    struct extent rest = whole;
    for (size_t i =
             objects_ending_below(program->objects, whole.start - MIN(whole.start, IGNORED_MARGIN));
         i < program->objects->count && program->objects->at[i].start < whole.end + IGNORED_MARGIN;
         i++) {
        const struct object *object = &program->objects->at[i];
        if (!doubt_has(&plan->pinned[i], REASON_IGNORE_LIST))
            continue;
        if (object->end <= whole.start)
            rest.start = MAX(rest.start, object->end + IGNORED_MARGIN);
        else
            rest.end = MIN(rest.end, object->start - MIN(object->start, IGNORED_MARGIN));
    }
    return rest;
}

/* Poisons the free bytes that start with or after an object, and returns the last object that they
 * take in. Shadow memory cannot spare the end of a granule, so they end with a whole one. */
static uint32_t poison_from(const struct finder *finder, uint32_t first)
{
    const struct program *program = finder->program;
    const struct object *objects = program->objects->at;
    const uint32_t *group_of = finder->plan->group_of;
    struct defence *defences = finder->protection->of;
    const bool stays = group_of[first] == NONE;
    struct extent free = {stays ? objects[first].end : objects[first].start, 0};
    uint32_t last = first;
    for (;; last++) {
        free.end = padding_end(finder, last);
        bool wants_more =
            stays && defences[first].escapes && align_down(free.end, SHADOW_GRANULE) <= free.start;
        if (last + 1 == program->objects->count || objects[last + 1].start != free.end ||
            objects[last + 1].section != objects[last].section ||
            (group_of[last + 1] == NONE && !(wants_more && can_lend(finder, last + 1))))
            break;
    }
    struct extent poison = spare_ignored(finder->plan, free);
    poison.end = align_down(poison.end, SHADOW_GRANULE);
    if (stays && poison.start == free.start && poison.start < poison.end) {
        defences[first].redzone = poison.end - poison.start;
        for (uint32_t i = first + 1; i <= last; i++)
            defences[i].is_lent = group_of[i] == NONE && objects[i].start < poison.end;
        return last;
    }
    if (stays)
        return first;
    poison.start = align_up(poison.start, SHADOW_GRANULE);
    if (poison.start < poison.end)
        PUSH(finder->ctx, &finder->protection->vacated, poison);
    return last;
}

/* The padding between a group's members moves with them. Code that counts from a section anchor may
 * reach unnamed data there unseen. */
static void poison_within(const struct finder *finder, const struct group *group)
{
    const struct plan *plan = finder->plan;
    const uint64_t shift = group->offset - group_start(plan, group);
    for (uint32_t i = group->first; i < group->last && !plan->program->arch->anchor_reach; i++) {
        const uint64_t start = plan->program->objects->at[i].end, end = padding_end(finder, i);
        const uint64_t limit = align_down(end + shift, SHADOW_GRANULE);
        if (start + shift < limit && !is_near_biased(finder, start, end))
            finder->protection->of[i].redzone = limit - (start + shift);
    }
}

void find_free_redzones(struct context *ctx, const struct plan *plan,
                        const struct unproven_uses *unproven, bool lends,
                        struct protection *protection)
{
    const struct program *program = plan->program;
    struct context *scratch = context_child(ctx);
    struct finder finder = {ctx,
                            program,
                            plan,
                            &unproven->all,
                            &unproven->of_no_file,
                            .lends = lends,
                            .protection = protection};
    survey(scratch, &finder);
    for (uint32_t i = 0; i < program->objects->count; i++)
        if (may_be_defended(plan, &program->objects->at[i]))
            i = poison_from(&finder, i);
    EACH(const struct group, group, &plan->groups)
        poison_within(&finder, group);
    context_free(scratch);
}
