#include "analyze/refs/guesses.h"

#include "records/sections.h"

struct guesser {
    const struct code *code;
    struct context *ctx;
    reference_vec *references;
};

/* An end pointer may lie just past a section. */
static bool could_be_address(const struct code *code, uint64_t number)
{
    const struct section *section = image_section_at(code->image, number);
    section = section ? section : image_section_at(code->image, number - 1);
    return section && (section->flags & SHF_EXECINSTR || section_holds_data(section) ||
                       section->type == SHT_NOTE || section->type == SHT_DYNAMIC);
}

static void guess_in_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct code *code = ((const struct guesser *)argument)->code;
    EACH_IN_SHARD(const struct function, function, code, shard)
        for (uint32_t i = function->first; i < function->first + function->count; i++) {
            const struct insn *insn = INSN(code, i);
            if (insn->length <= sizeof(uint32_t) || insn_is_direct_branch(insn))
                continue;
            const uint8_t *bytes = insn_bytes(code, insn);
            for (unsigned offset = 1; offset + sizeof(uint32_t) <= insn->length; offset++) {
                enum field field;
                uint64_t target;
                if (!code->arch->read_field(insn, bytes, offset, &field, &target) ||
                    field == FIELD_PC_RELATIVE || !could_be_address(code, target))
                    continue;
                struct reference reference = operand_reference(code, i, field, target);
                reference.is_guessed = true;
                buffer_append(out, &reference, sizeof reference);
            }
        }
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    const struct guesser *guesser = argument;
    COLLECT(guesser->ctx, guesser->references, out);
}

/* The last letters of a string, with the zeros after them, make a number as low as an address. */
static bool ends_text(const struct section *section, uint64_t slot)
{
    enum {
        LETTERS_BEFORE = 4
    };
    if (slot - section->address < LETTERS_BEFORE)
        return false;
    const uint8_t *word = section->bytes + (slot - section->address);
    for (const uint8_t *at = word - LETTERS_BEFORE; at <= word || (at < word + sizeof slot && *at);
         at++)
        if ((*at < ' ' && *at != '\n') || *at > '~')
            return false;
    return true;
}

static void guess_pointers(const struct guesser *guesser, const struct section *section)
{
    const uint8_t width = sizeof(uint64_t);
    for (uint64_t slot = align_up(section->address, width);
         range_fits(slot - section->address, width, section->size); slot += width) {
        uint64_t target = load_le(section->bytes + (slot - section->address), width);
        if (could_be_address(guesser->code, target) && !ends_text(section, slot))
            PUSH(guesser->ctx, guesser->references,
                 (struct reference){.site = slot,
                                    .target = target,
                                    .insn = NONE,
                                    .reloc = NONE,
                                    .owner = NONE,
                                    .kind = REFERENCE_POINTER,
                                    .field = width,
                                    .is_guessed = true});
    }
}

void guess_absolute_references(struct context *ctx, const struct code *code,
                               reference_vec *references)
{
    struct guesser guesser = {code, ctx, references};
    if (code->arch->has_address_bytes)
        for_each_shard(code,
                       (struct parallel_work){"finding addresses", .produce = guess_in_shard,
                                              .collect = collect_shard, .argument = &guesser});
    EACH(const uint32_t, index, &code->image->loaded) {
        const struct section *section = &code->image->sections.at[*index];
        if (section->bytes && section_holds_data(section))
            guess_pointers(&guesser, section);
    }
}
