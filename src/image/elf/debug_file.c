/* libdwfl has a search of its own, but that one cannot say why it passed over a file. */
#include "image/elf/debug_file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>

#include "image/elf/debuginfod.h"
#include "support/bytes.h"
#include "support/text.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

struct pairing {
    struct image *image, *debug;
    uint32_t *index_of; /* By section of the debug file: the image's, or 0. */
};

/* In hexadecimal; "" when there is none. */
static const char *build_id(const struct image *image)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(image->elf, &bytes);
    struct buffer text = {.ctx = image->ctx};
    for (ssize_t i = 0; i < size; i++)
        buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
    return buffer_text(&text);
}

static const char *real_directory(const struct image *image)
{
    char path[PATH_MAX];
    if (!realpath(image->path, path))
        return ".";
    *strrchr(path, '/') = 0;
    return context_format(image->ctx, "%s", path);
}

static int mismatch(const struct pairing *pair, const char *what)
{
    return fail(pair->image->ctx, ERR_USAGE,
                "%s: not the debug file of %s (%s); use the one from the same build",
                pair->debug->path, pair->image->path, what);
}

static int check_identity(const struct pairing *pair)
{
    const char *wanted = build_id(pair->image), *found = build_id(pair->debug);
    if (!text_equal(wanted, found))
        return mismatch(pair, "the build IDs differ");
    GElf_Word checksum;
    const struct file *file = pair->debug->file;
    if (!*wanted && dwelf_elf_gnu_debuglink(pair->image->elf, &checksum) &&
        checksum != crc32_z(0, file->bytes, file->size))
        return mismatch(pair, "the debug link has another checksum");
    if (pair->debug->header.e_machine != pair->image->header.e_machine ||
        memcmp(pair->debug->header.e_ident, pair->image->header.e_ident, EI_VERSION) != 0)
        return mismatch(pair, "the architectures differ");
    return 0;
}

/* patchelf may have moved the loader's tables since the two were split, but nothing else. */
static int match_sections(struct pairing *pair)
{
    const struct image *image = pair->image, *debug = pair->debug;
    unsigned searches = 0;
    pair->index_of = NEW(image->ctx, uint32_t, debug->sections.count);
    for (uint32_t i = 1; i < debug->sections.count; i++) {
        const struct section *section = &debug->sections.at[i];
        if (!(section->flags & SHF_ALLOC))
            continue;
        const struct section *own = image_section_at(image, section->address);
        if (!own || !text_equal(own->name, section->name))
            own = searches++ < UCHAR_MAX ? image_section_named(image, section->name) : NULL;
        bool is_same = own && own->address == section->address && own->size == section->size;
        bool holds_program = own ? own->type == SHT_PROGBITS || own->type == SHT_NOBITS
                                 : section->size && section->flags & SHF_EXECINSTR;
        if (!is_same && holds_program && !text_equal(section->name, ".interp"))
            return mismatch(pair, "their sections differ");
        pair->index_of[i] = own ? image_section_index(image, own) : 0;
    }
    return 0;
}

static int open_pairing(struct image *image, const char *path, struct pairing *pair)
{
    *pair = (struct pairing){.image = image};
    TRY(image_open(image->ctx, path, &pair->debug));
    TRY(check_identity(pair));
    TRY(match_sections(pair));
    return image_read_symbols(pair->debug);
}

static struct section *adopt(struct pairing *pair, const struct section *section)
{
    struct image *image = pair->image;
    pair->index_of[image_section_index(pair->debug, section)] = (uint32_t)image->sections.count;
    PUSH(image->ctx, &image->sections, *section);
    struct section *own = LAST(&image->sections);
    own->link = pair->index_of[section->link];
    own->flags &= ~(uint64_t)SHF_ALLOC;
    return own;
}

/* dwz may name its shared file relative to the debug file, which the output does not lie beside. */
static void anchor_shared_file(const struct pairing *pair, struct section *link)
{
    if (!link->size || link->bytes[0] == '/' || link->flags & SHF_COMPRESSED)
        return;
    struct buffer out = {.ctx = pair->image->ctx};
    buffer_printf(&out, "%s/", real_directory(pair->debug));
    buffer_append(&out, link->bytes, link->size);
    link->bytes = out.bytes;
    link->size = out.size;
}

static void adopt_debug_sections(struct pairing *pair)
{
    EACH(const struct section, section, &pair->debug->sections) {
        if (!section_is_debug(section))
            continue;
        struct section *own = adopt(pair, section);
        own->info = 0;
        if (text_equal(own->name, ".gnu_debugaltlink"))
            anchor_shared_file(pair, own);
    }
}

static void adopt_symbols(struct pairing *pair)
{
    struct image *image = pair->image;
    const struct image *debug = pair->debug;
    const struct section *table = image_section_typed(debug, SHT_SYMTAB);
    adopt(pair, &debug->sections.at[table->link])->name = ".strtab";
    adopt(pair, table);
    EACH(const struct section, section, &debug->sections)
        if (static_relocs_target(debug, section) && pair->index_of[section->info])
            adopt(pair, section)->info = pair->index_of[section->info];

    EACH(const struct symbol, old, &debug->symbols) {
        struct symbol symbol = *old;
        if (symbol_in_section(old) && pair->index_of[old->section]) {
            symbol.section = pair->index_of[old->section];
            symbol.value += image->sections.at[symbol.section].address -
                            debug->sections.at[old->section].address;
        } else if (symbol_in_section(old)) {
            symbol.section = SYMBOL_RESERVED | SHN_ABS;
        }
        PUSH(image->ctx, &image->symbols, symbol);
    }
}

static size_t count_variables(const struct image *image)
{
    size_t count = 0;
    EACH(const struct symbol, symbol, &image->symbols)
        count += symbol->type == STT_OBJECT && symbol_in_section(symbol);
    return count;
}

static void attach(struct pairing *pair)
{
    pair->image->debug_file = pair->debug->file;
    if (!image_has_debug_info(pair->image) && image_has_debug_info(pair->debug))
        adopt_debug_sections(pair);
    if (!image_section_typed(pair->image, SHT_SYMTAB) && pair->debug->symbols.count)
        adopt_symbols(pair);
    else if (count_variables(pair->image) < count_variables(pair->debug))
        context_warn(pair->image->ctx,
                     "%s: its own symbol table is used, and lacks variables that %s names; strip "
                     "it wholly, or rewrite the unstripped file",
                     pair->image->path, pair->debug->path);
}

static string_vec candidates(const struct image *image, const char *root)
{
    struct context *ctx = image->ctx;
    string_vec paths = {0};
    const char *id = build_id(image), *home = real_directory(image);
    if (*id)
        PUSH(ctx, &paths, context_format(ctx, "%s/.build-id/%.2s/%s.debug", root, id, id + 2));
    GElf_Word checksum;
    const char *name = dwelf_elf_gnu_debuglink(image->elf, &checksum);
    if (name && !strchr(name, '/')) {
        PUSH(ctx, &paths, context_format(ctx, "%s/%s", home, name));
        PUSH(ctx, &paths, context_format(ctx, "%s/.debug/%s", home, name));
        PUSH(ctx, &paths, context_format(ctx, "%s%s/%s", root, home, name));
    }
    return paths;
}

static bool try_attach(struct image *image, const char *path)
{
    struct pairing pair;
    if (open_pairing(image, path, &pair)) {
        context_warn(image->ctx, "%s", context_error(image->ctx));
        return false;
    }
    attach(&pair);
    return true;
}

static bool search(struct image *image, const char *root)
{
    string_vec paths = candidates(image, root);
    EACH(const char *, path, &paths) {
        struct stat status;
        /* A debug file often has the program's own name. */
        if (stat(*path, &status) || (status.st_ino == image->file->status.st_ino &&
                                     status.st_dev == image->file->status.st_dev))
            continue;
        if (try_attach(image, *path))
            return true;
    }
    return false;
}

int image_attach_debug_file(struct image *image, const char *given)
{
    struct stat status;
    if (!given) {
        const bool is_served = (image->symbols.count && image_has_debug_info(image)) ||
                               search(image, SYSTEM_DEBUG_DIRECTORY);
        const char *fetched = is_served ? NULL : debuginfod_fetch(image);
        if (fetched)
            try_attach(image, fetched);
    } else if (stat(given, &status) || !S_ISDIR(status.st_mode)) {
        struct pairing pair;
        TRY(open_pairing(image, given, &pair));
        attach(&pair);
    } else if (!search(image, given)) {
        return fail(image->ctx, ERR_IO,
                    "%s: holds no debug file for %s, by build ID or debug link; name the file",
                    given, image->path);
    }
    return 0;
}
