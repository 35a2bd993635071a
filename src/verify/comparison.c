#include "verify/comparison.h"

#include <inttypes.h>

void report_change(const struct comparison *c, const char *code, uint64_t address, const char *what)
{
    const struct section *section = image_section_at(c->original, address);
    finding_add(c->image->ctx, c->findings, code, section ? section->name : NULL,
                context_format(c->image->ctx, "what was at %#" PRIx64 " %s", address, what));
}

static struct code_view rest_of(struct code_view whole, uint64_t address)
{
    if (!whole.bytes || address - whole.address >= whole.size)
        return (struct code_view){.address = address};
    view_skip(&whole, address - whole.address);
    return whole;
}

struct code_view code_at(const struct image *image, uint64_t address)
{
    const struct section *section = image_section_at(image, address);
    return rest_of(section ? (struct code_view){section->bytes, section->address, section->size}
                           : (struct code_view){0},
                   address);
}

struct code_view view_at(const code_view_vec *sections, uint64_t address)
{
    size_t after = COUNT_BELOW(sections, address, address + 1);
    return rest_of(after ? sections->at[after - 1] : (struct code_view){0}, address);
}

const struct copy_run *run_at(const struct claims *claims, uint64_t origin)
{
    size_t after = key_index_count_below(&claims->run_index, origin + 1);
    return after && after < claims->runs.count ? &claims->runs.at[after - 1] : NULL;
}

uint64_t copy_of(const struct claims *claims, uint64_t origin)
{
    const struct copy_run *run = run_at(claims, origin);
    return run && origin - run->origin < (uint64_t)run->even_size + !run->ends_in_gap
               ? run->address + (origin - run->origin)
               : 0;
}

const struct moved_reference *claim_at(const moved_reference_vec *claims, uint64_t site,
                                       uint64_t target)
{
    for (size_t i = COUNT_BELOW(claims, site, site);
         i < claims->count && claims->at[i].site == site; i++)
        if (claims->at[i].target == target)
            return &claims->at[i];
    return NULL;
}

/* The runtime of a static executable stands in for its first constructor. */
static bool starts_runtime(const struct comparison *c, uint64_t site, uint64_t now)
{
    const struct section *array = image_section_at(c->original, site);
    return array && (array->type == SHT_INIT_ARRAY || array->type == SHT_PREINIT_ARRAY) &&
           site == array->address && now - c->text->address < c->claims->runtime_size;
}

/* A biased pointer, or one past an array's end, lies outside its own global. The linker's record
 * decides where it names one; a claim counts only where it does not. */
bool pointer_follows(const struct comparison *c, uint64_t site, uint64_t old, uint64_t now)
{
    const struct section *home = image_section_at(c->original, old);
    const bool is_code = home && home->flags & SHF_EXECINSTR;
    if (!c->claims)
        return is_known_shift(&c->moves, now - old) ||
               (is_code && c->text && now - c->text->address < c->text->size);
    if (is_code && old != now && now &&
        (now == copy_of(c->claims, old) || starts_runtime(c, site, now)))
        return true;
    const struct link_record *record = link_record_at(&c->moves, site, old);
    if (record && record->names_global && record->form.kind == RELOC_ABSOLUTE)
        return now - old == record->shift;
    const struct moved_reference *claim = claim_at(&c->claims->pointers, site, old);
    return claim ? now - old == claim->shift && is_known_shift(&c->moves, claim->shift)
                 : now - old == shift_of_byte(&c->moves, old);
}

static bool slot_follows(const struct comparison *c, const struct code_view *old,
                         const uint8_t *now, uint64_t at, unsigned width)
{
    return range_fits(at, width, old->size) &&
           pointer_follows(c, old->address + at, load_le(old->bytes + at, width),
                           load_le(now + at, width));
}

/* Packed data may hold a pointer anywhere. */
uint64_t changed_pointer_end(const struct comparison *c, const struct code_view *old,
                             const uint8_t *now, uint64_t changed)
{
    uint64_t likely = align_down(changed, sizeof(uint64_t));
    if (slot_follows(c, old, now, likely, sizeof(uint64_t)))
        return likely + sizeof(uint64_t);
    for (unsigned width = sizeof(uint64_t); width >= sizeof(uint32_t); width /= 2)
        for (uint64_t at = changed - MIN(changed, width - 1); at <= changed; at++)
            if (slot_follows(c, old, now, at, width))
                return at + width;
    return 0;
}
