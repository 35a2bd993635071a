#include "rewrite/unwind/eh_frame.h"

#include <dwarf.h>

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
    const struct function *function = function_at(copies->program->code, fde->start);
    return function && copies_has(copies, function) ? function : NULL;
}

/* Returns the address of each copy's table, by FDE. */
static uint64_t *add_exception_tables(struct draft *draft, const struct copies *copies,
                                      struct frames *frames)
{
    const struct unwind_table *table = &copies->program->input->unwind;
    uint64_t *addresses = NEW(frames->scratch, uint64_t, table->fdes.count);
    uint64_t section = draft_next_address(draft, 4);
    struct buffer out = {.ctx = draft->ctx};
    for (size_t i = 0; i < table->fdes.count; i++) {
        const struct fde *fde = &table->fdes.at[i];
        const struct function *function = copied_function(copies, fde);
        if (!function || !fde->lsda)
            continue;
        addresses[i] = section + out.size;
        frames->fits &= lsda_translate(&out, section, copies, function, fde);
    }
    if (out.size)
        draft_add_buffer(draft, OWN_SECTION_PREFIX "except", SHT_PROGBITS, 4, &out);
    return addresses;
}

static void put_copies(struct frames *frames, const struct copies *copies, const size_t *cies,
                       const uint64_t *lsdas)
{
    const struct unwind_table *table = &copies->program->input->unwind;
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
    size_t start = begin_fde(frames, &cie, cie_offset,
                             (struct fde){.start = copies->stubs.start, .end = copies->stubs.end});
    unwind->describe(out);
    end_record(frames, start);
    if (copies->detours.start != copies->detours.end) {
        start = begin_fde(frames, &cie, cie_offset,
                          (struct fde){.start = copies->detours.start, .end = copies->detours.end});
        copies->program->arch->detours->describe(out, &copies->setup);
        end_record(frames, start);
    }
    if (copies->admissions.start != copies->admissions.end) {
        start = begin_fde(
            frames, &cie, cie_offset,
            (struct fde){.start = copies->admissions.start, .end = copies->admissions.end});
        copies->program->arch->gates->describe_admissions(out);
        end_record(frames, start);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct index_entry *a = left, *b = right;
    int order = ORDER(a->start, b->start);
    return order ? order : ORDER(a->record, b->record);
}

static void add_search_table(struct draft *draft, struct frames *frames)
{
    struct buffer out = {.ctx = draft->ctx};
    uint64_t address = draft_next_address(draft, 4);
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
    draft_describe(draft, PT_GNU_EH_FRAME,
                   draft_add_buffer(draft, ".eh_frame_hdr", SHT_PROGBITS, 4, &out), false);
}

static void retire(struct draft *draft, const char *name)
{
    const struct section *old = image_section_named(draft->image, name);
    if (old && old->bytes)
        draft_retire(draft, image_section_index(draft->image, old));
}

/* A stack tracer that finds an SFrame table trusts it alone, and it does not cover the copies. */
static void retire_sframe(struct draft *draft)
{
    enum {
        SEGMENT_GNU_SFRAME = 0x6474e554 /* Not yet in every <elf.h>. */
    };
    retire(draft, ".sframe");
    EACH(GElf_Phdr, segment, &draft->segments)
        if (segment->p_type == SEGMENT_GNU_SFRAME)
            *segment = (GElf_Phdr){.p_type = PT_NULL};
}

int add_unwind_tables(struct draft *draft, const struct copies *copies,
                      struct table_reader runtime_frames)
{
    struct frames frames = {context_child(draft->ctx), {.ctx = draft->ctx}, .fits = true};
    const uint64_t *lsdas = add_exception_tables(draft, copies, &frames);
    frames.address = draft_next_address(draft, 8);
    put_copies(&frames, copies, put_table(&frames, &copies->program->input->unwind), lsdas);
    if (copies->stubs.start != copies->stubs.end)
        put_stubs(&frames, copies);
    struct unwind_table runtime = {0};
    unwind_read(frames.scratch, runtime_frames, &runtime);
    put_table(&frames, &runtime);
    buffer_uint(&frames.out, 4, 0);

    retire(draft, ".eh_frame");
    retire(draft, ".eh_frame_hdr");
    retire_sframe(draft);
    draft_add_buffer(draft, ".eh_frame", SHT_PROGBITS, 8, &frames.out);
    add_search_table(draft, &frames);
    context_free(frames.scratch);
    return frames.fits ? 0 : out_of_reach(draft, frames.address);
}
