/* A new .eh_frame and its search table. Unwinders and debuggers each read only one per file, so it
 * describes the original code as well as the copies, their stubs and the runtime. */
#include <dwarf.h>

#include "rewrite/stages.h"
#include "rewrite/unwind/cfi.h"

enum {
    OFFSET_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4
};

struct index_entry {
    uint64_t start, record;
};

struct frames {
    struct context *scratch;
    struct buffer out;
    uint64_t address;
    VEC(struct index_entry) index;
    bool fits;
};

static void put_pointer(struct frames *frames, uint8_t encoding, uint64_t pointer)
{
    uint64_t place = frames->address + frames->out.size;
    frames->fits &= encoded_store(buffer_extend(&frames->out, encoded_size(encoding)), place,
                                  encoding, pointer);
}

static void end_record(struct frames *frames, size_t start)
{
    buffer_align(&frames->out, 4); /* Zeros are no-ops. */
    store_le(frames->out.bytes + start, 4, frames->out.size - start - 4);
}

/* Returns the offset of each. */
static size_t *put_cies(struct frames *frames, const struct unwind_table *table)
{
    size_t *offsets = NEW(frames->scratch, size_t, table->cies.count);
    for (size_t i = 0; i < table->cies.count; i++) {
        const struct cie *cie = &table->cies.at[i];
        uint64_t personality = (offsets[i] = frames->out.size) + cie->personality_at;
        buffer_append(&frames->out, cie->bytes, cie->size);
        if (cie->personality_at)
            frames->fits &=
                encoded_store(frames->out.bytes + personality, frames->address + personality,
                              cie->personality_encoding, cie->personality);
        end_record(frames, offsets[i]);
    }
    return offsets;
}

/* Writes a record up to its instructions, and returns its offset for end_record(). */
static size_t begin_fde(struct frames *frames, const struct cie *cie, size_t cie_offset,
                        struct fde fde)
{
    struct buffer *out = &frames->out;
    size_t start = out->size;
    PUSH(frames->scratch, &frames->index, (struct index_entry){fde.start, frames->address + start});
    buffer_uint(out, 4, 0);
    buffer_uint(out, 4, start + 4 - cie_offset);
    put_pointer(frames, cie->fde_encoding, fde.start);
    put_pointer(frames, cie->fde_encoding & 0x0f, fde.end - fde.start);
    bool has_lsda = cie->lsda_encoding != DW_EH_PE_omit;
    if (cie->has_augmentation_data)
        buffer_uleb(out, has_lsda ? encoded_size(cie->lsda_encoding) : 0);
    if (has_lsda)
        put_pointer(frames, cie->lsda_encoding, fde.lsda);
    return start;
}

static size_t *put_table(struct frames *frames, const struct unwind_table *table)
{
    size_t *cies = put_cies(frames, table);
    EACH(const struct fde, fde, &table->fdes) {
        size_t start = begin_fde(frames, &table->cies.at[fde->cie], cies[fde->cie], *fde);
        buffer_append(&frames->out, fde->instructions.bytes, fde->instructions.size);
        end_record(frames, start);
    }
    return cies;
}

/* The function that a record describes, if it has a copy. */
static const struct function *copied_function(const struct copies *copies, const struct fde *fde)
{
    const struct function *function = function_at(copies->program, fde->start);
    return function && copies_has(copies, function) ? function : NULL;
}

/* Returns the address of each copy's table, by FDE. */
static uint64_t *add_exception_tables(struct rewrite *rewrite, struct frames *frames)
{
    const struct unwind_table *table = &rewrite->program.unwind;
    uint64_t *addresses = NEW(frames->scratch, uint64_t, table->fdes.count);
    uint64_t section = draft_next_address(rewrite->draft, 4);
    struct buffer out = {.ctx = rewrite->ctx};
    for (size_t i = 0; i < table->fdes.count; i++) {
        const struct fde *fde = &table->fdes.at[i];
        const struct function *function = copied_function(&rewrite->copies, fde);
        if (!function || !fde->lsda)
            continue;
        addresses[i] = section + out.size;
        frames->fits &= lsda_translate(&out, section, &rewrite->copies, function, fde);
    }
    if (out.size)
        draft_add_buffer(rewrite->draft, OWN_SECTION_PREFIX "except", SHT_PROGBITS, 4, &out);
    return addresses;
}

static void put_copies(struct frames *frames, const struct copies *copies, const size_t *cies,
                       const uint64_t *lsdas)
{
    const struct unwind_table *table = &copies->program->unwind;
    for (size_t i = 0; i < table->fdes.count; i++) {
        const struct fde *fde = &table->fdes.at[i];
        const struct function *function = copied_function(copies, fde);
        if (!function)
            continue;
        struct fde copy = {.start = copies_translate(copies, function, fde->start),
                           .end = copies_translate(copies, function, fde->end),
                           .lsda = lsdas[i]};
        if (copy.start == copy.end)
            continue;
        size_t start = begin_fde(frames, &table->cies.at[fde->cie], cies[fde->cie], copy);
        cfi_translate(&frames->out, copies, function, &table->cies.at[fde->cie], fde);
        end_record(frames, start);
    }
}

static void put_stubs(struct frames *frames, const struct copies *copies)
{
    const struct stub_unwind *unwind = &copies->program->arch->stub_unwind;
    const struct cie cie = {.fde_encoding = OFFSET_ENCODING,
                            .lsda_encoding = DW_EH_PE_omit,
                            .has_augmentation_data = true};
    struct buffer *out = &frames->out;
    size_t cie_offset = out->size;
    buffer_uint(out, 8, 0); /* The length and the id. */
    buffer_uint(out, 1, 1); /* The version. */
    buffer_string(out, "zR");
    buffer_uleb(out, 1);
    buffer_sleb(out, -8);
    buffer_uint(out, 1, unwind->return_column);
    buffer_uleb(out, 1);
    buffer_uint(out, 1, cie.fde_encoding);
    end_record(frames, cie_offset);
    size_t start =
        begin_fde(frames, &cie, cie_offset,
                  (struct fde){.start = copies->stubs, .end = copies->stubs + copies->stubs_size});
    unwind->describe(out, &copies->setup);
    end_record(frames, start);
}

static int by_start(const void *left, const void *right)
{
    const struct index_entry *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    return order ? order : ORDER(a->record, b->record);
}

static void add_search_table(struct rewrite *rewrite, struct frames *frames)
{
    struct buffer out = {.ctx = rewrite->ctx};
    uint64_t address = draft_next_address(rewrite->draft, 4);
    buffer_append(
        &out,
        (const uint8_t[]){1, OFFSET_ENCODING, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4},
        4);
    buffer_uint(&out, 4, frames->address - (address + out.size));
    buffer_uint(&out, 4, frames->index.count);
    SORT(&frames->index, by_start);
    EACH(const struct index_entry, entry, &frames->index) {
        buffer_uint(&out, 4, entry->start - address);
        buffer_uint(&out, 4, entry->record - address);
    }
    frames->fits &= address <= INT32_MAX;
    draft_describe(rewrite->draft, PT_GNU_EH_FRAME,
                   draft_add_buffer(rewrite->draft, ".eh_frame_hdr", SHT_PROGBITS, 4, &out), false);
}

static void retire(struct rewrite *rewrite, const char *name)
{
    const struct section *old = image_section_named(rewrite->image, name);
    if (old && old->bytes)
        draft_retire(rewrite->draft, image_section_index(rewrite->image, old));
}

int add_unwind_tables(struct rewrite *rewrite)
{
    const struct runtime_config *config = &rewrite->config;
    struct frames frames = {context_child(rewrite->ctx), {.ctx = rewrite->ctx}, .fits = true};
    const uint64_t *lsdas = add_exception_tables(rewrite, &frames);
    frames.address = draft_next_address(rewrite->draft, 8);
    put_copies(&frames, &rewrite->copies, put_table(&frames, &rewrite->program.unwind), lsdas);
    if (rewrite->copies.stubs_size)
        put_stubs(&frames, &rewrite->copies);
    struct unwind_table runtime = {0};
    struct cursor own = {.bytes = rewrite->runtime.image + config->unwind_start,
                         .size = config->unwind_size};
    unwind_read(frames.scratch,
                (struct table_reader){own, runtime_entry(rewrite, config->unwind_start)}, &runtime);
    put_table(&frames, &runtime);
    buffer_uint(&frames.out, 4, 0);

    retire(rewrite, ".eh_frame");
    retire(rewrite, ".eh_frame_hdr");
    draft_add_buffer(rewrite->draft, ".eh_frame", SHT_PROGBITS, 8, &frames.out);
    add_search_table(rewrite, &frames);
    context_free(frames.scratch);
    return frames.fits ? 0 : out_of_reach(rewrite, frames.address);
}
