#include "image/dwarf/info.h"

#include <dwarf.h>
#include <zlib.h>
#include <zstd.h>

#include "image/dwarf/line.h"
#include "support/text.h"

enum {
    COMPRESSED_BY_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which libelf 0.188 does not read. */
    GREATEST_RATIO = 1032,  /* Deflate's limit, and far past what zstd makes of DWARF. */
    DEEPEST_ENTRY = 64,
};

const char *debug_section_name(enum debug_section section)
{
    static const char *const names[DEBUG_SECTION_COUNT] = {
        ".debug_info",     ".debug_types",       ".debug_abbrev",   ".debug_addr",
        ".debug_line",     ".debug_ranges",      ".debug_rnglists", ".debug_str",
        ".debug_line_str", ".debug_str_offsets", ".debug_loc",      ".debug_loclists",
        ".debug_macro",    ".debug_aranges",     ".debug_frame"};
    return names[section];
}

bool section_is_compressed(const struct section *section)
{
    return section->flags & SHF_COMPRESSED || text_starts(section->name, ".zdebug_");
}

bool section_decompress(const struct section *section, struct buffer *out)
{
    struct cursor in = {.bytes = section->bytes, .size = section->size};
    uint64_t method = ELFCOMPRESS_ZLIB, size;
    if (section->flags & SHF_COMPRESSED) { /* Elf64_Chdr */
        method = (uint32_t)cursor_uint(&in, 8);
        size = cursor_uint(&in, 8);
        cursor_uint(&in, 8);
    } else {
        cursor_take(&in, strlen("ZLIB"));
        size = __builtin_bswap64(cursor_uint(&in, 8));
    }
    uLong stored = in.size - in.at, made = size;
    if (in.overrun || size / GREATEST_RATIO > stored)
        return false;
    uint8_t *to = buffer_extend(out, size);
    if (method == COMPRESSED_BY_ZSTD)
        return ZSTD_decompress(to, size, in.bytes + in.at, stored) == size;
    return method == ELFCOMPRESS_ZLIB && uncompress(to, &made, in.bytes + in.at, stored) == Z_OK &&
           made == size;
}

const struct section *debug_section_of(const struct image *image, enum debug_section which)
{
    EACH(const struct section, section, &image->sections)
        if (section_is_debug(section) &&
            text_equal(section->name + (text_starts(section->name, ".z") ? 2 : 1),
                       debug_section_name(which) + 1))
            return section;
    return NULL;
}

bool debug_section_read(struct context *ctx, const struct section *section, struct cursor *plain)
{
    struct buffer out = {.ctx = ctx};
    *plain = (struct cursor){0};
    if (!section || !section->bytes)
        return true;
    if (!section_is_compressed(section))
        *plain = (struct cursor){.bytes = section->bytes, .size = section->size};
    else if (section_decompress(section, &out))
        *plain = (struct cursor){.bytes = out.bytes, .size = out.size};
    else
        return false;
    return true;
}

bool section_compress(const struct section *section, struct cursor plain, struct buffer *out)
{
    const int level = 9;
    bool has_chdr = section->flags & SHF_COMPRESSED;
    size_t header = has_chdr ? sizeof(Elf64_Chdr) : strlen("ZLIB") + 8;
    uLong size = MAX(compressBound(plain.size), ZSTD_compressBound(plain.size));
    buffer_append(out, section->bytes, header);
    uint8_t *to = buffer_grow(out, size);
    bool done;
    if (has_chdr && load_le(section->bytes, 4) == COMPRESSED_BY_ZSTD) {
        size = ZSTD_compress(to, size, plain.bytes, plain.size, level);
        done = !ZSTD_isError(size);
    } else {
        done = compress2(to, &size, plain.bytes, plain.size, level) == Z_OK;
    }
    out->size = header + (done ? size : 0);
    return done;
}

uint64_t debug_indexed_list(const struct debug_info *info, uint64_t base, uint8_t offset_size,
                            uint64_t index)
{
    struct cursor slot = debug_cursor(info, DEBUG_LOCLISTS, base);
    cursor_take(&slot, MIN(index, slot.size) * offset_size);
    const uint64_t offset = base + cursor_uint(&slot, offset_size);
    return slot.overrun ? UINT64_MAX : offset;
}

struct cursor debug_take_unit(struct cursor *in, uint8_t *offset_size)
{
    uint64_t length = cursor_uint(in, 4);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_uint(in, 8);
    uint64_t start = in->at;
    cursor_take(in, length);
    return (struct cursor){in->bytes, in->at, start, in->overrun};
}

/* libdw decodes and sorts all of a table's rows before it tells the name of a file. */
static void hide_line_programs(struct cursor in, uint8_t *copy)
{
    for (struct line_table table; in.at < in.size && line_table_next(&in, &table);)
        store_le(copy + table.content - table.offset_size, table.offset_size,
                 table.program.at - table.content);
}

/* libdw takes its sections only as an ELF file, and cannot read every kind of compression. */
static struct buffer wrap_sections(struct context *ctx, struct debug_info *info)
{
    struct buffer out = {.ctx = ctx}, names = {.ctx = ctx};
    Elf64_Shdr headers[2 + DEBUG_LOC] = {0};
    uint64_t size = sizeof(Elf64_Ehdr) + sizeof headers;
    buffer_string(&names, "");
    for (enum debug_section i = 0; i < DEBUG_LOC; i++) {
        headers[2 + i] = (Elf64_Shdr){buffer_string(&names, debug_section_name(i)), SHT_PROGBITS,
                                      .sh_offset = size, .sh_size = info->sections[i].size};
        size += info->sections[i].size;
    }
    headers[1] = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = size, .sh_size = names.size};
    const Elf64_Ehdr header = {
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        ET_DYN,
        .e_version = EV_CURRENT,
        .e_shoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof *headers,
        .e_shnum = COUNT_OF(headers),
        .e_shstrndx = 1,
    };
    out.size = size + names.size;
    out.bytes = NEW(ctx, uint8_t, out.size);
    memcpy(mempcpy(out.bytes, &header, sizeof header), headers, sizeof headers);
    memcpy(out.bytes + size, names.bytes, names.size);
    for (enum debug_section i = 0; i < DEBUG_LOC; i++) {
        struct cursor *section = &info->sections[i];
        uint8_t *copy = out.bytes + headers[2 + i].sh_offset;
        if (section->size)
            memcpy(copy, section->bytes, section->size);
        if (i == DEBUG_LINE)
            hide_line_programs(*section, copy);
        else
            section->bytes = copy;
    }
    return out;
}

struct handles {
    Elf *elf;
    Dwarf *dwarf;
};

static void close_handles(void *resource)
{
    struct handles *handles = resource;
    dwarf_end(handles->dwarf);
    elf_end(handles->elf);
}

bool debug_info_open(struct context *ctx, struct debug_info *info)
{
    if (!info->file.size)
        info->file = wrap_sections(ctx, info);
    struct handles *handles = NEW(ctx, struct handles, 1);
    context_defer(ctx, close_handles, handles);
    handles->elf = elf_memory((char *)info->file.bytes, info->file.size);
    info->dwarf = handles->dwarf =
        handles->elf ? dwarf_begin_elf(handles->elf, DWARF_C_READ, NULL) : NULL;
    return info->dwarf != NULL;
}

void debug_visit_entries(const Dwarf_Die *root, void (*visit)(Dwarf_Die *die, const void *argument),
                         const void *argument)
{
    Dwarf_Die path[DEEPEST_ENTRY] = {*root};
    for (size_t depth = 0;;) {
        visit(&path[depth], argument);
        if (depth + 1 < DEEPEST_ENTRY && !dwarf_child(&path[depth], &path[depth + 1])) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth], &path[depth]))
            depth--;
        if (!depth)
            return;
    }
}

/* dwarf_decl_file() would do, but in elfutils 0.188 it takes DWARF 5's file 0 for none. */
const char *debug_declared_file(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die root;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) ||
        !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!index && version < 5) || dwarf_getsrcfiles(&root, &files, NULL))
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}
