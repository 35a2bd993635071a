/* Compares a rewritten file with its original. Data may differ only in pointers, and code only in
 * operands and entry jumps. Each pointer and operand follows its own target. */
#include "verify/original.h"

#include <inttypes.h>

#include "records/sections.h"
#include "support/text.h"
#include "verify/copies.h"
#include "verify/entries.h"
#include "verify/operands.h"

/* Such a slot may be cleared, when its global's first value is copied from the old place. */
static bool is_in_left_slot(const struct comparison *c, uint64_t address)
{
    return addresses_next(&c->left_slots, address - (sizeof(uint64_t) - 1)) <= address;
}

static void compare_bytes(const struct comparison *c, const char *code, uint64_t origin,
                          uint64_t address, uint64_t size)
{
    const uint8_t *old = image_bytes_at(c->original, origin, size);
    const uint8_t *now = image_bytes_at(c->image, address, size);
    if (old && !now)
        report_change(c, code, origin, "is missing from the file");
    if (!old || !now || memcmp(old, now, size) == 0)
        return;
    for (uint64_t at = 0; at < size;) {
        uint64_t next =
            old[at] == now[at] || (!now[at] && is_in_left_slot(c, origin + at))
                ? at + 1
                : changed_pointer_end(c, &(struct code_view){old, origin, size}, now, at);
        if (!next) {
            report_change(c, code, origin + at,
                          "has changed, and is no pointer that follows its target");
            return;
        }
        at = next;
    }
}

/* Device images may run to gigabytes, and are hashed so that their pages need not stay. */
static void compare_section(const struct comparison *c, const struct section *old)
{
    const struct section *now = image_section_at(c->image, old->address);
    if (!now || now->address != old->address || now->size != old->size ||
        !text_equal(now->name, old->name))
        report_change(c, "kept-section-moved", old->address, "no longer has its address and size");
    else if (!old->bytes || !now->bytes ||
             file_hash(c->original->file, old->offset, old->size) !=
                 file_hash(c->image->file, now->offset, now->size))
        compare_bytes(c, "kept-section-changed", old->address, now->address, old->size);
}

static address_vec find_left_slots(const struct comparison *c)
{
    address_vec slots = {0};
    EACH(const struct reloc, reloc, &c->original->relocs)
        if (reloc->table != RELOC_TABLE_RELR && shift_of_byte(&c->moves, reloc->address))
            PUSH(c->scratch, &slots, reloc->address);
    addresses_sort(&slots);
    return slots;
}

/* An addend that counts from a symbol follows that by itself. */
static bool keeps_addend(const struct comparison *c, const struct reloc *old,
                         const struct reloc *now)
{
    enum reloc_kind kind = c->arch->classify(old->type).kind;
    if (old->table != RELOC_TABLE_RELR && kind != RELOC_RELATIVE && kind != RELOC_IRELATIVE)
        return old->addend == now->addend;
    return pointer_follows(c, old->address, (uint64_t)old->addend, (uint64_t)now->addend);
}

static void compare_relocs(const struct comparison *c)
{
    const reloc_vec *all = &c->image->relocs;
    reloc_vec sorted = {context_copy(c->scratch, all->at, all->count * sizeof *all->at), all->count,
                        all->count};
    relocs_sort(&sorted);
    size_t recent_reloc = 0;
    EACH(const struct reloc, old, &c->original->relocs) {
        uint64_t address = old->address + shift_of_byte(&c->moves, old->address);
        bool is_found = false;
        for (size_t i = COUNT_BELOW_NEAR(&sorted, address, address, &recent_reloc);
             i < sorted.count && sorted.at[i].address == address && !is_found; i++)
            is_found = (sorted.at[i].type == old->type || old->table == RELOC_TABLE_RELR) &&
                       keeps_addend(c, old, &sorted.at[i]);
        if (!is_found)
            report_change(c, "relocation-changed", old->address,
                          "is no longer relocated as it was");
    }
}

/* Without dynamic relocations, only the linker's tell a pointer that should have changed from a
 * number. */
static void compare_linked_pointers(const struct comparison *c)
{
    EACH(const struct link_record, record, &c->moves.records) {
        const struct section *home = image_section_at(c->original, record->site);
        const uint8_t width = record->form.width;
        const uint8_t *old = image_bytes_at(c->original, record->site, width);
        const uint8_t *now =
            image_bytes_at(c->image, record->site + shift_of_byte(&c->moves, record->site), width);
        if (record->form.kind == RELOC_ABSOLUTE && old && now && section_holds_data(home) &&
            load_le(old, width) == record->target &&
            !pointer_follows(c, record->site, record->target, load_le(now, width)))
            report_change(c, "pointer-misplaced", record->site, "does not follow its target");
    }
}

static void compare_data(const struct comparison *c)
{
    EACH(const uint32_t, index, &c->original->loaded)
        if (section_holds_data(&c->original->sections.at[*index]))
            compare_section(c, &c->original->sections.at[*index]);
    release_files(c);
    /* Without a section for them, start-up code copies their first values in. */
    EACH(const struct manifest_entry, entry, &c->moves.globals)
        if (image_bytes_at(c->image, entry->address, entry->size))
            compare_bytes(c, "moved-global-changed", entry->origin, entry->address, entry->size);
    compare_relocs(c);
    if (c->original->header.e_type == ET_EXEC)
        compare_linked_pointers(c);
}

static void compare_code(const struct comparison *c)
{
    const code_view_vec expected = apply_operands(c);
    compare_copies(c, &expected);
    release_files(c);
    compare_original_code(c, &expected);
}

/* NULL, with a finding unless the format has none, if there are none to go by. */
static const struct claims *read_claims(const struct comparison *c, const struct note *note)
{
    const struct section *section = image_section_named(c->image, CLAIMS_SECTION);
    struct claims *claims = NEW(c->scratch, struct claims, 1);
    if (section && c->text && c->text->bytes && claims_read(c->scratch, section, claims) &&
        claims->runtime_size <= c->text->size)
        return claims;
    if (section || note->version >= CLAIMS_SINCE)
        finding_add(c->image->ctx, c->findings, "claims-damaged", CLAIMS_SECTION,
                    "the copies or their description are missing or malformed");
    return NULL;
}

int verify_against(struct image *image, const struct note *note, const struct manifest *manifest,
                   struct image *original, finding_vec *findings)
{
    TRY(image_read_symbols(original));
    TRY(image_read_relocs(original));
    struct comparison c = {.scratch = context_child(image->ctx),
                           .image = image,
                           .original = original,
                           .arch = arch_find(image->header.e_machine),
                           .findings = findings,
                           .text = image_section_named(image, OWN_SECTION_PREFIX "text")};
    if (!c.arch || original->header.e_machine != image->header.e_machine)
        return fail(image->ctx, ERR_UNSUPPORTED,
                    "%s: it and %s are not for one machine that postsan rewrites", image->path,
                    original->path);
    c.claims = read_claims(&c, note);
    TRY(find_moves(c.scratch, image, manifest, original, &c.moves));
    c.left_slots = find_left_slots(&c);
    compare_data(&c);
    release_files(&c);
    if (c.claims)
        compare_code(&c);
    context_free(c.scratch);
    return 0;
}
