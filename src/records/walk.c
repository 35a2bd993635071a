/* Padding is zeros that no relocation fills. A known kind of record has a field that is never
 * blank, which tells where it starts. A user's records may hold anything, so there the evidence is
 * what ASan's descriptors and the symbol table say about the section's objects. */
#include "records/walk.h"

#include "records/asan.h"
#include "support/bytes.h"
#include "support/text.h"

enum {
    LARGEST_RECORD = 1 << 20,
};

int record_specs_parse(struct context *ctx, const char *const *texts, record_spec_vec *specs)
{
    for (; texts && *texts; texts++) {
        const char *equals = strrchr(*texts, '=');
        char *end = NULL;
        uint64_t size = 0;
        if (equals && equals > *texts && equals[1] >= '0' && equals[1] <= '9')
            size = strtoull(equals + 1, &end, text_starts(equals, "=0x") ? 16 : 10);
        if (!size || *end || size > LARGEST_RECORD)
            return fail(ctx, ERR_USAGE,
                        "'%s' does not describe records; write SECTION=SIZE, with a size of 1 to "
                        "%d bytes",
                        *texts, LARGEST_RECORD);
        const char *name = context_format(ctx, "%.*s", (int)(equals - *texts), *texts);
        PUSH(ctx, specs, (struct record_spec){name, size});
    }
    return 0;
}

const char *record_kind_name(enum record_kind kind)
{
    static const char *const names[] = {
        [RECORD_NONE] = "none",
        [RECORD_HIP_WRAPPER] = "HIP wrapper",
        [RECORD_CUDA_WRAPPER] = "CUDA wrapper",
        [RECORD_OFFLOAD_ENTRY] = "offload entry",
        [RECORD_FUNCTION] = "function pointer",
        [RECORD_USER] = "record",
    };
    return names[kind];
}

static uint64_t word_size(const struct records *records)
{
    return records->pointers.binary->pointer_size;
}

static bool is_blank(const struct records *records, uint64_t at)
{
    struct pointer pointer = pointers_at(&records->pointers, at);
    return pointer.kind == POINTER_NULL ||
           (records->pointers.opaque && !pointer.target && records->kind != RECORD_FUNCTION);
}

static uint64_t old_entry_size(const struct records *records)
{
    return 3 * word_size(records) + 8;
}

bool records_are_versioned_entries(const struct records *records)
{
    return records->kind == RECORD_OFFLOAD_ENTRY && records->size != old_entry_size(records);
}

/* The wider entry came before the section was renamed, so only the content tells them apart. An
 * old entry opens with pointers; a new one's first field that is not zero is a small number. */
static uint64_t entry_size(const struct records *records)
{
    const struct pointers *pointers = &records->pointers;
    uint64_t at = 0, word = word_size(records);
    while (at < records->section->file_size && is_blank(records, at))
        at += word;
    struct pointer first = pointers_at(pointers, at);
    bool is_pointer =
        first.kind == POINTER_LOCAL && binary_section_at(pointers->binary, first.target);
    bool versioned = at >= ENTRY_VERSION_AT && !is_pointer && pointers_field(pointers, at, 2) == 1;
    bool new_name = text_starts(records->section->name, "llvm_off");
    return versioned || new_name ? 32 + 3 * word : old_entry_size(records);
}

/* Whether a record may start at `at`; if not, the word there is padding. */
static bool starts_record(const struct records *records, uint64_t at)
{
    uint64_t word = word_size(records);
    if (!is_blank(records, at))
        return true;
    if (records_are_versioned_entries(records))
        return !is_blank(records, at + ENTRY_VERSION_AT);
    if (records->kind != RECORD_OFFLOAD_ENTRY)
        return false;
    /* The entry for OpenMP's `requires` has a name, but no address and no size. */
    return records->pointers.opaque ||
           (!is_blank(records, at + word) && is_blank(records, at + 2 * word));
}

/* Android's start files and old toolchains bracket an init array with -1 and 0. */
static bool is_bracketed(const struct records *records)
{
    uint64_t word = word_size(records);
    return records->kind == RECORD_FUNCTION &&
           pointers_field(&records->pointers, 0, word) == UINT64_MAX >> (64 - 8 * word);
}

static void walk_known(struct records *records)
{
    uint64_t end = records->section->file_size;
    for (uint64_t at = 0; at + records->size <= end;) {
        if (starts_record(records, at) || (at + records->size == end && is_bracketed(records))) {
            PUSH(records->pointers.binary->ctx, &records->offsets, at);
            at += records->size;
        } else {
            at += word_size(records);
        }
    }
}

/* One variable in a user's section, by offset. Its redzone, if any, ends at `padded_end`. */
struct extent {
    uint64_t start, end, padded_end;
};
typedef VEC(struct extent) extent_vec;

/* At one start the shortest comes first, as clang's symbols include the redzone. */
static int by_extent(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return a->end == b->end ? ORDER(b->padded_end, a->padded_end) : ORDER(a->end, b->end);
}

static int find_extents(const struct binary *binary, const struct region *section,
                        extent_vec *extents)
{
    asan_global_vec globals = {0};
    TRY(asan_read_globals(binary, &globals));
    EACH(const struct asan_global, global, &globals) {
        uint64_t at = global->start - section->address;
        if (at < section->size)
            PUSH(binary->ctx, extents,
                 (struct extent){at, at + global->size, at + global->padded_size});
    }
    if (binary->elf) {
        TRY(image_read_symbols(binary->elf));
        EACH(const struct symbol, symbol, &binary->elf->symbols) {
            uint64_t at = symbol->value - section->address;
            if (symbol->section == section->index && symbol->size &&
                range_fits(at, symbol->size, section->size))
                PUSH(binary->ctx, extents,
                     (struct extent){at, at + symbol->size, at + symbol->size});
        }
    }
    SORT(extents, by_extent);
    return 0;
}

static void add_run(struct records *records, uint64_t at, uint64_t end)
{
    for (; at + records->size <= MIN(end, records->section->file_size); at += records->size)
        PUSH(records->pointers.binary->ctx, &records->offsets, at);
}

static bool is_blank_byte(const struct records *records, uint64_t at)
{
    size_t after = COUNT_BELOW(&records->pointers.relocated, offset, at + 1);
    bool is_relocated =
        after && at - records->pointers.relocated.at[after - 1].offset < word_size(records);
    return !is_relocated && !pointers_field(&records->pointers, at, 1);
}

/* Bytes before a known variable are records, but for the blank ones that align it. */
static void add_undescribed(struct records *records, uint64_t at, uint64_t next)
{
    uint64_t address = records->section->address + next, used = next;
    uint64_t align = MIN(records->section->align, address & -address);
    while (used > at && next - used + 1 < align && is_blank_byte(records, used - 1))
        used--;
    if (used > at)
        add_run(records, at, MIN(next, used + records->size - 1));
}

static int walk_user(struct records *records)
{
    extent_vec extents = {0};
    TRY(find_extents(records->pointers.binary, records->section, &extents));
    uint64_t at = 0;
    EACH(const struct extent, extent, &extents) {
        if (extent->start < at)
            continue;
        add_undescribed(records, at, extent->start);
        add_run(records, extent->start, extent->end);
        at = extent->padded_end;
    }
    /* Zeros at the end are a closing record in a packed set, and more padding in a padded one. */
    if (at > records->offsets.count * records->size)
        add_undescribed(records, at, MAX(at, records->section->size));
    else
        add_run(records, at, records->section->size);
    return 0;
}

/* Alignment puts padding before a record and ASan after it, so the last one may lack its share. */
uint64_t records_stride(const address_vec *offsets, uint64_t record_size, uint64_t section_size)
{
    if (!offsets->count || offsets->at[0])
        return 0;
    uint64_t tail = section_size - *LAST(offsets);
    uint64_t stride = offsets->count > 1 ? offsets->at[1] : tail;
    for (size_t i = 1; i < offsets->count; i++)
        if (offsets->at[i] - offsets->at[i - 1] != stride)
            return 0;
    return tail >= record_size && tail <= stride ? stride : 0;
}

static int walk_section(const struct binary *binary, struct records *records)
{
    TRY(pointers_read(binary, records->section, &records->pointers));
    if (records->kind == RECORD_USER) {
        TRY(walk_user(records));
    } else {
        records->size = records->kind == RECORD_FUNCTION        ? binary->pointer_size
                        : records->kind == RECORD_OFFLOAD_ENTRY ? entry_size(records)
                                                                : 8 + 2 * binary->pointer_size;
        walk_known(records);
    }
    records->padding = records->section->size - records->offsets.count * records->size;
    records->stride = records_stride(&records->offsets, records->size, records->section->size);
    return 0;
}

int records_walk(const struct binary *binary, const record_spec_vec *specs, records_vec *all)
{
    EACH(const struct region, section, &binary->sections) {
        struct records records = {.section = section, .kind = section_record_kind(binary, section)};
        for (size_t i = 0; specs && i < specs->count; i++)
            if (text_equal(specs->at[i].section, section->name)) {
                records.kind = RECORD_USER;
                records.size = specs->at[i].size;
            }
        if (records.kind == RECORD_NONE || !section->file_size)
            continue;
        TRY(walk_section(binary, &records));
        PUSH(binary->ctx, all, records);
    }
    return 0;
}
