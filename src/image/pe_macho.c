/* Turns LIEF's answers into checked binaries. What LIEF's C API does not tell is read here: where
 * a universal file's slices lie, and the format of chained fixups. */
#include "image/pe_macho.h"

#include "image/lief/sandbox.h"
#include "image/pe_tables.h"

#define MACHO_MAGIC_32 0xfeedfaceU
#define MACHO_MAGIC_64 0xfeedfacfU
#define UNIVERSAL_MAGIC_32 0xcafebabeU
#define UNIVERSAL_MAGIC_64 0xcafebabfU

enum {
    /* Java classes share the universal magic, and keep a version of 45 or more in the count. */
    MOST_SLICES = 44,
    MOST_HEADER_BYTES = 16 << 20,
};

/* One binary's part of the file. */
struct slice {
    const struct file *file;
    enum binary_format format;
    uint64_t offset, size;
};

static int damaged(struct context *ctx, const struct slice *slice, const char *what)
{
    return file_damaged(ctx, slice->file, slice->format, what);
}

/* Zero past the end. */
static uint64_t little(const struct slice *slice, uint64_t at, size_t width)
{
    return range_fits(at, width, slice->size)
               ? load_le(slice->file->bytes + slice->offset + at, width)
               : 0;
}

static uint64_t big(const struct slice *slice, uint64_t at, size_t width)
{
    return __builtin_bswap64(little(slice, at, width)) >> (64 - 8 * width);
}

static bool is_thin_macho(const struct slice *slice)
{
    return little(slice, 0, 4) == MACHO_MAGIC_32 || little(slice, 0, 4) == MACHO_MAGIC_64;
}

/* A fat_arch is a CPU type and subtype, then an offset and a size of 32 or 64 bits. */
static struct slice universal_slice(const struct slice *whole, uint64_t index)
{
    size_t width = big(whole, 0, 4) == UNIVERSAL_MAGIC_64 ? 8 : 4;
    uint64_t entry = 8 + index * (width == 8 ? 32 : 20);
    return (struct slice){whole->file, BINARY_MACHO, big(whole, entry + 8, width),
                          big(whole, entry + 8 + width, width)};
}

static bool is_universal(const struct slice *whole)
{
    uint64_t magic = big(whole, 0, 4);
    bool holds_archives = little(whole, universal_slice(whole, 0).offset, 8) ==
                          load_le((const uint8_t *)"!<arch>\n", 8);
    return (magic == UNIVERSAL_MAGIC_32 || magic == UNIVERSAL_MAGIC_64) &&
           big(whole, 4, 4) <= MOST_SLICES && !holds_archives;
}

enum binary_format pe_macho_format_of(const struct file *file)
{
    struct slice whole = {file, BINARY_NONE, 0, file->size};
    if (little(&whole, 0, 2) == 0x5a4d && little(&whole, little(&whole, 0x3c, 4), 4) == 0x4550)
        return BINARY_PE; /* "MZ", and "PE" where e_lfanew points. */
    return is_thin_macho(&whole) || is_universal(&whole) ? BINARY_MACHO : BINARY_NONE;
}

/* LIEF gets the headers up to the end of the section table, with no symbols or data directories
 * to follow, so that a large file costs no more than a small one. */
static int prepare_pe(struct context *ctx, const struct slice *slice, struct sandbox_input *input)
{
    uint64_t coff = little(slice, 0x3c, 4) + 4, optional = coff + 20;
    uint64_t table = optional + little(slice, coff + 16, 2);
    uint64_t directories = optional + (little(slice, optional, 2) == 0x20b ? 112 : 96);
    uint64_t end = table + little(slice, coff + 2, 2) * PE_SECTION_HEADER_SIZE;
    if (end > slice->size || end > MOST_HEADER_BYTES || directories > table)
        return damaged(ctx, slice, "the headers are truncated");
    uint8_t *headers = context_copy(ctx, slice->file->bytes, end);
    memset(headers + coff + 8, 0, 8);
    memset(headers + directories, 0, table - directories);
    *input = (struct sandbox_input){lief_read_pe, headers, end, align_up(end + 1, 4096)};
    return 0;
}

/* LIEF insists that a Mach-O file is as long as its segments. */
static int prepare_macho(struct context *ctx, const struct slice *slice,
                         struct sandbox_input *input)
{
    uint64_t end = (little(slice, 0, 4) == MACHO_MAGIC_64 ? 32 : 28) + little(slice, 20, 4);
    if (!is_thin_macho(slice))
        return damaged(ctx, slice, "a slice is not a little-endian Mach-O binary");
    if (end > slice->size || end > MOST_HEADER_BYTES || little(slice, 16, 4) > end / 8)
        return damaged(ctx, slice, "the load commands are truncated");
    *input = (struct sandbox_input){lief_read_macho, slice->file->bytes + slice->offset, end,
                                    slice->size};
    return 0;
}

static int add_region(struct context *ctx, const struct slice *slice, const struct lief_region *raw,
                      const char *name, uint32_t access, region_vec *to)
{
    if (raw->file_size && !range_fits(raw->offset, raw->file_size, slice->size))
        return damaged(ctx, slice, "a section or segment is truncated");
    /* Old PE linkers leave VirtualSize zero. */
    uint64_t size = raw->size ? raw->size : raw->file_size;
    if (raw->address + size < raw->address || !raw->align || raw->align & (raw->align - 1))
        return damaged(ctx, slice, "a section has an impossible address or alignment");
    struct region region = {
        .name = name,
        .address = raw->address,
        .size = size,
        .offset = raw->file_size ? slice->offset + raw->offset : 0,
        .file_size = MIN(raw->file_size, size),
        .align = raw->align,
        .access = access,
        .index = (uint32_t)to->count,
        .loaded = true,
    };
    PUSH(ctx, to, region);
    return 0;
}

static uint32_t access_of(bool read, bool write, bool execute)
{
    return (read ? PF_R : 0U) | (write ? PF_W : 0U) | (execute ? PF_X : 0U);
}

static int adopt_pe(const struct slice *slice, const struct lief_answer *answer,
                    struct binary *binary)
{
    binary->base = answer->base;
    for (uint32_t i = 0; i < answer->section_count; i++) {
        const struct lief_region *raw = &answer->sections[i];
        uint32_t access = access_of(raw->flags >> 30 & 1, raw->flags >> 31, raw->flags >> 29 & 1);
        TRY(add_region(binary->ctx, slice, raw, context_format(binary->ctx, "%.8s", raw->name),
                       access, &binary->sections));
    }
    return 0;
}

/* The command points at a dyld_chained_fixups_header, and that at a table of segments. Each
 * segment names its pointer format, but a linker uses one for the whole file. */
static int read_chain_format(const struct slice *slice, uint64_t command, struct binary *binary)
{
    uint64_t header = little(slice, command + 8, 4), size = little(slice, command + 12, 4);
    uint64_t table = header + little(slice, header + 4, 4), count = little(slice, table, 4);
    if (!size)
        return 0;
    if (!range_fits(header, size, slice->size) || !range_fits(table, 4 + 4 * count, header + size))
        return damaged(binary->ctx, slice, "the chained fixups are truncated");
    for (uint64_t i = 0; i < count && !binary->chain_format; i++) {
        uint64_t segment = little(slice, table + 4 + 4 * i, 4);
        if (segment)
            binary->chain_format = (uint32_t)little(slice, table + segment + 6, 2);
    }
    return 0;
}

/* An object file opens with its one segment, which has no name. Each section's header names the
 * segment that the linker is to put it in, after its own name. */
static const char *segment_to_be(const struct slice *slice, const struct binary *binary,
                                 uint32_t index)
{
    bool is_wide = binary->pointer_size == 8;
    uint64_t at = (is_wide ? 32 + 72 : 28 + 56) + index * (is_wide ? 80U : 68U) + 16;
    uint64_t name[] = {little(slice, at, 8), little(slice, at + 8, 8), 0};
    return context_copy(binary->ctx, name, sizeof name);
}

static int adopt_macho(const struct slice *slice, const struct lief_answer *answer,
                       struct binary *binary)
{
    struct context *ctx = binary->ctx;
    for (uint32_t i = 0, next = 0; i < answer->segment_count; i++) {
        const struct lief_region *raw = &answer->segments[i];
        const char *segment = context_format(ctx, "%.16s", raw->name);
        uint32_t access = access_of(raw->flags & 1, raw->flags & 2, raw->flags & 4);
        TRY(add_region(ctx, slice, raw, segment, access, &binary->segments));
        if (!raw->offset && raw->file_size)
            binary->base = raw->address;
        if (raw->section_count > answer->section_count - next)
            return damaged(ctx, slice, "a segment's sections are missing");
        for (uint32_t end = next + raw->section_count; next < end; next++) {
            const struct lief_region *section = &answer->sections[next];
            const char *home = binary->linked ? segment : segment_to_be(slice, binary, next);
            const char *name = context_format(ctx, "%s,%.16s", home, section->name);
            TRY(add_region(ctx, slice, section, name, access, &binary->sections));
        }
    }
    return answer->fixups_command ? read_chain_format(slice, answer->fixups_command, binary) : 0;
}

static void adopt_machine(struct binary *binary, uint32_t machine)
{
    static const struct {
        uint32_t pe, macho;
        uint16_t elf;
        const char *name;
    } machines[] = {
        {0x8664, 0x1000007, EM_X86_64, "x86-64"},
        {0xaa64, 0x100000c, EM_AARCH64, "aarch64"},
        {0x14c, 7, EM_386, "x86"},
        {0x1c4, 12, EM_ARM, "arm"},
    };
    binary->machine = context_format(binary->ctx, "0x%x", machine);
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machine == (binary->format == BINARY_PE ? machines[i].pe : machines[i].macho)) {
            binary->machine = machines[i].name;
            binary->elf_machine = machines[i].elf;
        }
}

static int read_slice(struct context *ctx, const struct slice *slice, binary_vec *binaries)
{
    bool is_pe = slice->format == BINARY_PE;
    struct sandbox_input input;
    const struct lief_answer *answer;
    TRY(is_pe ? prepare_pe(ctx, slice, &input) : prepare_macho(ctx, slice, &input));
    TRY(sandbox_run(ctx, slice->file, &input, &answer));
    if (!answer->complete)
        return damaged(ctx, slice, "LIEF could not read its headers");
    if (answer->section_count > LIEF_MOST_REGIONS || answer->segment_count > LIEF_MOST_REGIONS)
        return fail(ctx, ERR_LIMIT, "%s: more than %d sections or segments; link it with fewer",
                    slice->file->path, LIEF_MOST_REGIONS);

    struct binary *binary = NEW(ctx, struct binary, 1);
    *binary = (struct binary){
        .ctx = ctx,
        .file = slice->file,
        .format = slice->format,
        .is_slice = slice->offset != 0,
        .offset = slice->offset,
        .size = slice->size,
        .linked = !answer->is_object,
        .pointer_size = answer->is_64_bit ? 8 : 4,
    };
    adopt_machine(binary, answer->machine);
    TRY(is_pe ? adopt_pe(slice, answer, binary) : adopt_macho(slice, answer, binary));
    PUSH(ctx, binaries, binary); /* NOLINT(bugprone-sizeof-expression) */
    return 0;
}

int pe_macho_read(struct context *ctx, const struct file *file, binary_vec *binaries)
{
    struct slice whole = {file, pe_macho_format_of(file), 0, file->size};
    if (!lief_is_built_in)
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: this postsan was built without LIEF and cannot read %s files; install "
                    "liblief-dev and build it again",
                    file->path, binary_format_name(whole.format));
    if (!is_universal(&whole))
        return read_slice(ctx, &whole, binaries);
    uint64_t count = big(&whole, 4, 4);
    if (!count)
        return damaged(ctx, &whole, "it has no slices");
    for (uint64_t i = 0; i < count; i++) {
        struct slice slice = universal_slice(&whole, i);
        if (!range_fits(slice.offset, slice.size, file->size))
            return damaged(ctx, &whole, "a slice is truncated");
        TRY(read_slice(ctx, &slice, binaries));
    }
    return 0;
}
