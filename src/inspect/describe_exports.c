/* A program may hold its own copy of a library's variable, made at load time with the size that the
 * variable had at link time. So that size is part of the library's ABI. */
#include "inspect/describe_exports.h"

#include "arch/arch.h"
#include "records/asan.h"
#include "support/text.h"

enum {
    VERSION_INDEX_MASK = 0x7fff, /* The top bit hides a version from the linker. */
};

struct exporter {
    const struct image *image;
    Elf_Data *versym;
    const char **versions; /* Those that the file defines, by index. */
    address_vec copies;    /* Of other files' variables. */
    asan_global_vec padded;
};

static void read_versions(struct exporter *exporter)
{
    const struct image *image = exporter->image;
    const struct section *uses = image_section_typed(image, SHT_GNU_versym);
    const struct section *table = image_section_typed(image, SHT_GNU_verdef);
    Elf_Data *data = table ? elf_getdata(table->handle, NULL) : NULL;
    exporter->versym = uses ? elf_getdata(uses->handle, NULL) : NULL;
    exporter->versions = NEW(image->ctx, const char *, VERSION_INDEX_MASK + 1);
    GElf_Verdef version;
    GElf_Verdaux name;
    for (uint64_t at = 0; data && at < INT32_MAX && gelf_getverdef(data, (int)at, &version);
         at += version.vd_next) {
        if (at + version.vd_aux < INT32_MAX && version.vd_ndx != VER_NDX_GLOBAL &&
            gelf_getverdaux(data, (int)(at + version.vd_aux), &name))
            exporter->versions[version.vd_ndx & VERSION_INDEX_MASK] =
                image_string(image, table->link, name.vda_name);
        if (!version.vd_next)
            break;
    }
}

static void find_copies(struct exporter *exporter)
{
    const struct arch *arch = arch_find(exporter->image->header.e_machine);
    EACH(const struct reloc, reloc, &exporter->image->relocs)
        if (arch && arch->classify(reloc->type).kind == RELOC_COPY)
            PUSH(exporter->image->ctx, &exporter->copies, reloc->address);
    addresses_sort(&exporter->copies);
}

/* Compilers export these for their own runtimes: ASan's check of the one definition rule, and the
 * registration of each HIP or CUDA source file, under a hash that changes from build to build. */
static bool is_compilers_mark(const char *name)
{
    static const char *const prefixes[] = {"__odr_asan", "__hip_cuid_", "__hip_gpubin_handle",
                                           "__hip_fatbin", "__fatbinwrap_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(name, prefixes[i]))
            return true;
    return false;
}

static bool is_exported_variable(const struct exporter *exporter, const struct symbol *symbol)
{
    unsigned visibility = GELF_ST_VISIBILITY(symbol->other);
    bool is_copy = addresses_next(&exporter->copies, symbol->value) == symbol->value;
    return (symbol->type == STT_TLS || (symbol->type == STT_OBJECT && !is_copy)) &&
           symbol_in_section(symbol) && symbol->bind != STB_LOCAL &&
           (visibility == STV_DEFAULT || visibility == STV_PROTECTED) &&
           !is_compilers_mark(symbol->name);
}

/* clang's symbol covers the redzone too. */
static uint64_t variable_size(const struct exporter *exporter, const struct symbol *symbol)
{
    size_t index = COUNT_BELOW(&exporter->padded, start, symbol->value);
    if (index == exporter->padded.count || symbol->type == STT_TLS)
        return symbol->size;
    const struct asan_global *global = &exporter->padded.at[index];
    return global->start == symbol->value && global->padded_size == symbol->size ? global->size
                                                                                 : symbol->size;
}

static int by_name(const void *left, const void *right)
{
    const struct layout_export *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->version ? a->version : "", b->version ? b->version : "");
}

int describe_exports(struct context *ctx, const struct binary *binary, struct layout *layout)
{
    struct image *image = binary->elf;
    struct exporter exporter = {.image = image};
    const GElf_Dyn *soname = image_dynamic(image, DT_SONAME);
    TRY(image_read_symbols(image));
    TRY(image_read_relocs(image));
    TRY(asan_read_globals(binary, &exporter.padded));
    read_versions(&exporter);
    find_copies(&exporter);
    for (size_t i = 0; i < image->dynamic_symbols.count; i++) {
        const struct symbol *symbol = &image->dynamic_symbols.at[i];
        GElf_Versym index = VER_NDX_GLOBAL;
        if (exporter.versym)
            gelf_getversym(exporter.versym, (int)i, &index);
        const char *version = exporter.versions[index & VERSION_INDEX_MASK];
        /* A version that the file does not define marks a copy, on any machine. */
        if (!is_exported_variable(&exporter, symbol) ||
            (!version && (index & VERSION_INDEX_MASK) > VER_NDX_GLOBAL))
            continue;
        struct layout_export variable = {layout_name(ctx, symbol->name), layout_name(ctx, version),
                                         MIN(variable_size(&exporter, symbol), LAYOUT_MAX_SIZE)};
        PUSH(ctx, &layout->exports, variable);
    }
    SORT(&layout->exports, by_name);
    layout->has_exports = true;
    if (soname)
        layout->soname = layout_name(ctx, image_dynamic_string(image, soname->d_un.d_val));
    return 0;
}
