#include "layout/plan.h"

#include <fnmatch.h>

#include "layout/guards.h"
#include "runtime/abi.h"

enum {
    MIN_REDZONE = 32, /* These two, and the sizing between them, are LLVM's. */
    MAX_REDZONE = 1 << 18,
};

const char *plan_keep_reason(const struct plan_options *options, const struct section *section)
{
    for (const char *const *glob = options->keep_sections; glob && *glob; glob++)
        if (fnmatch(*glob, section->name, 0) == 0)
            return reason_text(REASON_USER_KEPT_SECTION)->text;
    return NULL;
}

static void pin_kept_sections(struct plan *plan, const struct plan_options *options)
{
    const struct program *program = plan->program;
    uint32_t section = 0;
    bool is_kept = false;
    EACH(const struct object, object, program->objects) {
        if (object->section != section)
            is_kept = plan_keep_reason(options, &program->image->sections.at[object->section]);
        section = object->section;
        if (is_kept)
            doubt_raise_for_option(&plan->pinned[object_number(program->objects, object)],
                                   REASON_USER_KEPT_SECTION, NULL);
    }
}

enum area_kind area_of(const struct image *image, const struct object *object)
{
    const struct section *section = &image->sections.at[object->section];
    const GElf_Phdr *relro = image_segment_typed(image, PT_GNU_RELRO);
    if (!(section->flags & SHF_WRITE))
        return AREA_RODATA;
    if (relro && object->start >= relro->p_vaddr && object->end <= relro->p_vaddr + relro->p_memsz)
        return AREA_RELRO;
    return section->type == SHT_NOBITS ? AREA_BSS : AREA_DATA;
}

/* A run of joined objects moves whole or not at all. */
static void form_groups(struct plan *plan)
{
    const struct program *program = plan->program;
    const struct object *objects = program->objects->at;
    plan->groups.count = 0;
    for (uint32_t first = 0, last; first < program->objects->count; first = last + 1) {
        for (last = first; last + 1 < program->objects->count && program->joined[last].all;)
            last++;
        struct group group = {first, last, .area = area_of(program->image, &objects[first])};
        bool is_pinned = false;
        for (uint32_t i = first; i <= last; i++)
            is_pinned |= plan->pinned[i].all != 0;
        for (uint32_t i = first; i <= last; i++) {
            plan->group_of[i] = is_pinned ? NONE : (uint32_t)plan->groups.count;
            if (is_pinned)
                doubt_raise(&plan->pinned[i], REASON_PINNED_GROUP,
                            program->joined[i == last && i != first ? i - 1 : i].site);
        }
        if (!is_pinned)
            PUSH(program->ctx, &plan->groups, group);
    }
}

/* Code may count on where a global lies within the alignment of its input section, as OpenSSL's
 * SHA-3 does to end a loop. A link's map says where that section starts, which bounds its
 * alignment; without one, only the output section's does. */
static uint64_t kept_alignment(const struct program *program, const struct object *object)
{
    if (object->align)
        return object->align;
    uint64_t limit = MAX(program->image->sections.at[object->section].align, 1);
    const extent_vec *sections =
        program->input->link ? &program->input->link->input_sections : &(extent_vec){0};
    size_t after = COUNT_BELOW(sections, start, object->start + 1);
    if (!after || sections->at[after - 1].end < object->end)
        return limit;
    uint64_t start = sections->at[after - 1].start;
    return MIN(limit, MAX(start & -start, object->start & -object->start));
}

static uint64_t alignment_of(const struct plan *plan, const struct group *group)
{
    uint64_t alignment = 1;
    for (uint32_t i = group->first; i <= group->last; i++)
        alignment = MAX(alignment, kept_alignment(plan->program, &plan->program->objects->at[i]));
    return alignment;
}

static bool is_in_executable_segment(const struct image *image, uint64_t address)
{
    EACH(const GElf_Phdr, segment, &image->segments)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
            return segment->p_flags & PF_X;
    return false;
}

/* Sets the group's offset past `used`, the end of the one before. Returns the area's new size. */
static uint64_t place_among_redzones(const struct plan_options *options, const struct plan *plan,
                                     struct group *group, uint64_t alignment, uint64_t used)
{
    uint64_t start = group_start(plan, group), size = group_end(plan, group) - start;
    uint64_t margin = MAX(options->redzone, MIN_REDZONE);
    uint64_t base =
        align_up(MAX(plan->areas[group->area].size, used + margin), MAX(alignment, MIN_REDZONE));
    group->offset = base + start % alignment;
    margin = MAX(margin, MIN(align_down(size / 4, MIN_REDZONE), MAX_REDZONE));
    return align_up(group->offset + size + margin, MIN_REDZONE);
}

/* Returns the memory that all areas take. */
static uint64_t place_groups(const struct plan_options *options, struct plan *plan)
{
    struct group *previous[AREA_COUNT] = {0};
    uint64_t used[AREA_COUNT] = {0}, total = 0; /* Up to the previous group's last valid byte. */
    memset(plan->areas, 0, sizeof plan->areas);
    EACH(struct group, group, &plan->groups) {
        struct area *area = &plan->areas[group->area];
        uint64_t start = group_start(plan, group), size = group_end(plan, group) - start;
        uint64_t alignment = alignment_of(plan, group);
        area->size = plan->guards
                         ? place_against_guard(plan, group, alignment, options->redzone)
                         : place_among_redzones(options, plan, group, alignment, used[group->area]);
        uint64_t granule = align_down(group->offset, SHADOW_GRANULE), end = group->offset + size;
        if (previous[group->area])
            previous[group->area]->redzone = granule - used[group->area];
        else
            group->front = granule;
        area->align = MAX(area->align, MAX(alignment, MIN_REDZONE));
        area->is_executable |= is_in_executable_segment(plan->program->image, start);
        group->redzone = area->size - end;
        used[group->area] = end;
        previous[group->area] = group;
    }
    for (size_t i = 0; i < AREA_COUNT; i++)
        total += plan->areas[i].size + plan->areas[i].align;
    return total;
}

void plan_layout(const struct program *program, const struct plan_options *options,
                 struct plan *plan)
{
    *plan = (struct plan){program, .group_of = NEW(program->ctx, uint32_t, program->objects->count),
                          .guards = options->guards};
    plan->pinned =
        context_copy(program->ctx, program->pinned, program->objects->count * sizeof *plan->pinned);
    pin_kept_sections(plan, options);
    if (plan->guards)
        pin_unguardable(plan);
    form_groups(plan);
    /* The largest stay behind until the rest fit. */
    for (uint64_t limit = options->room; place_groups(options, plan) > options->room; limit /= 2) {
        EACH(const struct group, group, &plan->groups)
            if (group_end(plan, group) - group_start(plan, group) > limit)
                for (uint32_t i = group->first; i <= group->last; i++)
                    doubt_raise(&plan->pinned[i], REASON_TOO_LARGE, 0);
        form_groups(plan);
    }
}

bool plan_moves_alone(const struct plan *plan, uint32_t object)
{
    uint32_t group = plan->group_of[object];
    return group != NONE && plan->groups.at[group].first == plan->groups.at[group].last;
}

bool plan_joins_next(const struct plan *plan, uint32_t object)
{
    uint32_t group = plan->group_of[object];
    return group != NONE && plan->groups.at[group].last != object;
}

uint64_t plan_shift(const struct plan *plan, uint32_t object)
{
    if (object == NONE || plan->group_of[object] == NONE)
        return 0;
    const struct group *group = &plan->groups.at[plan->group_of[object]];
    return plan->areas[group->area].address + group->offset - group_start(plan, group);
}

const struct group *plan_group_at(const struct plan *plan, uint64_t address)
{
    size_t after = objects_starting_below(plan->program->objects, address + 1);
    if (!after || plan->group_of[after - 1] == NONE)
        return NULL;
    const struct group *group = &plan->groups.at[plan->group_of[after - 1]];
    return address < group_end(plan, group) ? group : NULL;
}

uint64_t plan_new_address(const struct plan *plan, uint64_t address)
{
    const struct group *group = plan_group_at(plan, address);
    return address + (group ? plan_shift(plan, group->first) : 0);
}
