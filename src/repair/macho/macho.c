/* The back end for Mach-O binaries of x86-64 and arm64. Nothing changes its size, so each slice of
 * a universal file is repaired where it lies. */
#include "repair/macho/macho.h"

#include "support/text.h"

#define SECTION_HAS_INSTRUCTIONS 0x80000400U

enum {
    /* In a section's header. */
    SECTION_SIZE_AT = 40,
    SECTION_ALIGN_AT = 52,
    SECTION_FLAGS_AT = 64,

    SYMBOL_SECTION_AT = 5,
    SYMBOL_VALUE_AT = 8,

    /* An export with any of these flags is no offset from the header to data. */
    EXPORT_SPECIAL = 0x1b,
};

/* What only the loader and the unwinder read. */
static const char *const machinery[] = {"__TEXT,__eh_frame", "__TEXT,__unwind_info",
                                        "__TEXT,__gcc_except_tab", "__TEXT,__init_offsets"};

static void sort_sections(struct repair *repair, const struct macho_tables *tables)
{
    const struct binary *binary = repair->binary;
    EACH(const struct region, section, &binary->sections) {
        uint64_t header = tables->section_headers.at[section->index];
        if (binary_field(binary, header + SECTION_FLAGS_AT, 4) & SECTION_HAS_INSTRUCTIONS)
            PUSH(repair->ctx, &repair->code, *section);
        else if (!section_holds_images(binary, section) && !TEXT_AMONG(section->name, machinery))
            PUSH(repair->ctx, &repair->data, *section);
    }
}

static int open_macho(struct repair *repair)
{
    struct macho_tables *tables = repair->own = NEW(repair->ctx, struct macho_tables, 1);
    TRY(macho_read_tables(repair->binary, tables));
    if (tables->unread)
        return repair_refuse(repair, repair->padded.at,
                             context_format(repair->ctx, "the file has %s", tables->unread));
    sort_sections(repair, tables);
    struct cursor in = tables->function_starts;
    for (uint64_t start = repair->binary->base, step; (step = cursor_uleb(&in)) != 0;)
        PUSH(repair->ctx, &repair->function_starts, start += step);
    repair->is_fixed = tables->is_fixed && !tables->rebases.size && !tables->chains.count;
    return repair_read_signature(repair);
}

static int write_rebases(struct repair *repair, const struct records *moved)
{
    const struct macho_tables *tables = repair->own;
    struct buffer out = {.ctx = repair->ctx};
    /* The table may end where its room does, with no closing opcode. */
    if (!encode_rebases(&repair->binary->segments, &repair->fixups, &out) ||
        out.size > tables->rebases.size)
        return repair_refuse(repair, moved, "its rebase opcodes no longer fit their table");
    buffer_extend(&out, tables->rebases.size - out.size);
    repair_edit_bytes(repair, tables->rebases.bytes, out.bytes, out.size);
    return 0;
}

static int check_binds(const struct repair *repair)
{
    /* Until they are sorted, the slots are the fixups' old addresses. */
    for (size_t i = 0; i < repair->fixups.count; i++) {
        uint64_t old = repair->slots.at[i];
        if (repair->fixups.at[i].is_import && repair->fixups.at[i].address != old)
            return repair_refuse(repair, repair_locate(repair, old).records,
                                 "a record holds an import's address, which can move only in a "
                                 "file linked with -fixup_chains");
    }
    return 0;
}

static int relink_page(struct repair *repair, const struct records *records,
                       const struct chain_starts *starts, uint64_t index)
{
    const uint64_t next_field = (uint64_t)CHAIN_NEXT_MASK << CHAIN_NEXT_SHIFT;
    const fixup_vec *fixups = &repair->fixups;
    uint64_t page = starts->address + index * starts->page_size;
    size_t first = COUNT_BELOW(fixups, address, page);
    size_t end = COUNT_BELOW(fixups, address, page + starts->page_size);
    repair_edit_field(repair, starts->table + 2 * index, 2,
                      first < end ? fixups->at[first].address - page : CHAIN_NO_START);
    for (size_t i = first; i < end; i++) {
        const struct fixup *fixup = &fixups->at[i];
        const uint8_t *slot = binary_bytes_at(repair->binary, fixup->address, WORD);
        uint64_t step = i + 1 < end ? fixup[1].address - fixup->address : 0;
        if (!slot || step % CHAIN_STEP || fixup->address + WORD > page + starts->page_size)
            return repair_refuse(repair, records, "a chain cannot link its packed pointers");
        uint64_t word = (fixup->word & ~next_field) | step / CHAIN_STEP << CHAIN_NEXT_SHIFT;
        repair_edit_bytes(repair, slot, &word, WORD);
    }
    return 0;
}

/* Slots only move down, so no page gains any that the table has no entry for. */
static int relink_chains(struct repair *repair, const struct records *records)
{
    const struct macho_tables *tables = repair->own;
    const struct region *section = records->section;
    EACH(const struct chain_starts, starts, &tables->chains)
        for (uint64_t i = 0; i < starts->page_count; i++) {
            uint64_t page = starts->address + i * starts->page_size;
            if (page < section->address + section->size &&
                section->address < page + starts->page_size)
                TRY(relink_page(repair, records, starts, i));
        }
    return 0;
}

static int relocate(struct repair *repair)
{
    const struct macho_tables *tables = repair->own;
    const struct records *moved;
    TRY(repair_fixups(repair, tables->chains.count ? "chained fixups" : "rebase opcodes", &moved));
    if (!moved)
        return 0;
    if (!tables->chains.count) {
        TRY(check_binds(repair));
        return write_rebases(repair, moved);
    }
    EACH(const struct records, records, &repair->padded)
        TRY(relink_chains(repair, records));
    return 0;
}

/* The entries that lead dsymutil to the object files name a section and an address too. */
static void update_symbols(struct repair *repair, const struct records *records)
{
    const struct macho_tables *tables = repair->own;
    const struct region *section = records->section;
    for (uint64_t at = 0; at < tables->symbols.size; at += MACHO_SYMBOL_SIZE) {
        const uint8_t *symbol = tables->symbols.bytes + at;
        uint64_t old = load_le(symbol + SYMBOL_VALUE_AT, WORD);
        if (symbol[SYMBOL_SECTION_AT] != section->index + 1 ||
            old - section->address > section->size)
            continue;
        uint64_t value = repair_packed(records, old);
        struct cursor name = tables->names;
        cursor_take(&name, load_le(symbol, 4));
        repair_edit_bytes(repair, symbol + SYMBOL_VALUE_AT, &value, WORD);
        repair_note(repair, CHANGE_SYMBOL, old, old, value, cursor_string(&name));
    }
}

/* The number keeps its length, so that the trie keeps its shape. */
static void update_export(struct repair *repair, struct cursor in)
{
    uint64_t flags = cursor_uleb(&in), start = in.at, base = repair->binary->base;
    uint64_t old = base + cursor_uleb(&in);
    struct destination to = repair_locate(repair, old);
    if (flags & EXPORT_SPECIAL || in.overrun || to.kind == DESTINATION_STAYS)
        return;
    if (to.kind == DESTINATION_END && repair_successor(repair, to.records))
        return; /* Linkers do not export the bounds of a section. */
    uint8_t *number = NEW(repair->ctx, uint8_t, in.at - start);
    store_padded_leb(number, in.at - start, to.address - base);
    repair_edit_bytes(repair, in.bytes + start, number, in.at - start);
    repair_note(repair, CHANGE_SYMBOL, old, old, to.address, "export");
}

/* A node is the size of what it exports, that itself, and edges: each a string and an offset. */
static int update_exports(struct repair *repair)
{
    const struct cursor trie = ((const struct macho_tables *)repair->own)->exports;
    address_vec pending = {0};
    uint64_t bytes_read = 0;
    if (trie.size)
        PUSH(repair->ctx, &pending, 0);
    while (pending.count) {
        struct cursor in = trie;
        uint64_t node = pending.at[--pending.count];
        cursor_take(&in, node);
        uint64_t size = cursor_uleb(&in);
        const uint8_t *export = cursor_take(&in, size);
        if (export && size)
            update_export(repair, (struct cursor){.bytes = export, .size = size});
        for (uint64_t edges = cursor_uint(&in, 1); edges; edges--) {
            cursor_string(&in);
            PUSH(repair->ctx, &pending, cursor_uleb(&in));
        }
        bytes_read += in.at - node;
        if (in.overrun || bytes_read > trie.size)
            return binary_damaged(repair->binary, "the exports are truncated, or form a circle");
    }
    return 0;
}

static int describe(struct repair *repair)
{
    const struct macho_tables *tables = repair->own;
    EACH(const struct records, records, &repair->padded) {
        uint64_t header = tables->section_headers.at[records->section->index];
        repair_edit_field(repair, header + SECTION_SIZE_AT, WORD, repair_packed_size(records));
        repair_edit_field(repair, header + SECTION_ALIGN_AT, 4,
                          (uint64_t)__builtin_ctzll(repair_packed_align(records)));
        update_symbols(repair, records);
    }
    return update_exports(repair);
}

const struct repair_format repair_macho = {
    .fixed_by = "with -no_pie",
    .open = open_macho,
    .relocate = relocate,
    .describe = describe,
    .seal = repair_sign,
    .read_fixups = macho_read_fixups,
};
