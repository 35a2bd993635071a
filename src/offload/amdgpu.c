/* The ELF header flags and the metadata are described in LLVM's "User Guide for AMDGPU Backend". */
#include "offload/amdgpu.h"

#include "support/bytes.h"
#include "support/text.h"

enum {
    OS_ABI_HSA = 64,
    ABI_CODE_OBJECT_V3 = 1,
    XNACK_SHIFT = 8,
    LONGEST_SYMBOL = 256,
};

static const char asan_prefix[] = "__asan_", ubsan_prefix[] = "__ubsan_handle_";

const char *xnack_name(enum xnack xnack)
{
    static const char *const names[] = {"unknown", "unsupported", "any", "off", "on"};
    return names[xnack];
}

/* Up to code object v3 xnack is one bit; from v4 it is two. */
static enum xnack xnack_of_header(const GElf_Ehdr *header)
{
    static const enum xnack modes[] = {XNACK_UNSUPPORTED, XNACK_ANY, XNACK_OFF, XNACK_ON};
    uint32_t bits = header->e_flags >> XNACK_SHIFT;
    if (header->e_ident[EI_OSABI] == OS_ABI_HSA &&
        header->e_ident[EI_ABIVERSION] > ABI_CODE_OBJECT_V3)
        return modes[bits & 3];
    return bits & 1 ? XNACK_ON : XNACK_OFF;
}

static enum xnack xnack_of_target(const char *target)
{
    return strstr(target, ":xnack+")   ? XNACK_ON
           : strstr(target, ":xnack-") ? XNACK_OFF
           : *target                   ? XNACK_ANY
                                       : XNACK_UNKNOWN;
}

/* Processors on which xnack is no option, so that clang rejects ":xnack+". Bitcode does not show
 * this, and the header of a code object for gfx1250 says "any". The first match counts. */
static const struct {
    const char *prefix;
    enum xnack xnack;
} fixed_xnack[] = {
    {"gfx125", XNACK_ON},          {"gfx12-5-", XNACK_ON},        {"gfx12", XNACK_UNSUPPORTED},
    {"gfx11", XNACK_UNSUPPORTED},  {"gfx103", XNACK_UNSUPPORTED}, {"gfx10-3-", XNACK_UNSUPPORTED},
    {"gfx802", XNACK_UNSUPPORTED}, {"gfx803", XNACK_UNSUPPORTED}, {"gfx805", XNACK_UNSUPPORTED},
    {"gfx7", XNACK_UNSUPPORTED},   {"gfx6", XNACK_UNSUPPORTED},
};

static enum xnack xnack_on_processor(const char *target, enum xnack asked)
{
    for (size_t i = 0; i < COUNT_OF(fixed_xnack); i++)
        if (text_starts(target, fixed_xnack[i].prefix))
            return fixed_xnack[i].xnack;
    return asked;
}

static void audit_symbols(struct context *ctx, Elf *elf, Elf_Scn *table, size_t strings,
                          bool linked, struct device_audit *audit)
{
    Elf_Data *data = elf_getdata(table, NULL);
    size_t undefined = 0;
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (!name)
            break;
        bool asan = text_starts(name, asan_prefix) || text_starts(name, "asan.module_");
        bool ubsan = text_starts(name, ubsan_prefix);
        audit->asan |= asan;
        audit->ubsan |= ubsan;
        if (!linked || !(asan || ubsan) || symbol.st_shndx != SHN_UNDEF ||
            GELF_ST_BIND(symbol.st_info) == STB_WEAK)
            continue;
        undefined++;
        if (!audit->undefined_handler)
            audit->undefined_handler = context_format(ctx, "%.*s", LONGEST_SYMBOL, name);
    }
    audit->undefined_count = MAX(audit->undefined_count, undefined); /* Both tables list them. */
}

static void close_code_object(void *elf)
{
    elf_end(elf);
}

static bool audit_code_object(struct context *ctx, Elf *elf, struct device_audit *audit)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return false;
    audit->xnack = xnack_of_header(&header);
    bool seen_static = false, seen_dynamic = false;
    for (Elf_Scn *table = NULL; (table = elf_nextscn(elf, table)) != NULL;) {
        GElf_Shdr section;
        if (!gelf_getshdr(table, &section))
            return false;
        if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM)
            continue;
        bool *seen = section.sh_type == SHT_SYMTAB ? &seen_static : &seen_dynamic;
        if (*seen)
            return false;
        *seen = true;
        audit_symbols(ctx, elf, table, section.sh_link, header.e_type != ET_REL, audit);
    }
    return true;
}

/* The MessagePack metadata holds "amdhsa.target": "amdgcn-amd-amdhsa--gfx90a:xnack+". */
static void read_target(struct context *ctx, const uint8_t *bytes, uint64_t size,
                        struct device_image *image)
{
    static const char key[] = "\255amdhsa.target";
    const uint8_t *found = memmem(bytes, size, key, sizeof key - 1);
    if (!found)
        return;
    struct cursor cursor = {bytes, size, (uint64_t)(found - bytes) + sizeof key - 1, false};
    uint64_t tag = cursor_uint(&cursor, 1); /* A str8, or a fixstr that holds its own length. */
    uint64_t length = tag == 0xd9 ? cursor_uint(&cursor, 1) : tag & 0x1f;
    const char *text = (const char *)cursor_take(&cursor, length);
    const char *dashes = text ? memmem(text, length, "--", 2) : NULL;
    if (!dashes)
        return;
    image->triple = context_format(ctx, "%.*s", (int)(dashes - text), text);
    image->target = context_format(ctx, "%.*s", (int)(text + length - dashes - 2), dashes + 2);
}

bool amdgpu_audit(struct context *ctx, const uint8_t *bytes, uint64_t size,
                  struct device_image *image)
{
    struct device_audit *audit = &image->audit;
    if (!text_equal(image->kind, "code-object")) {
        /* Bitcode keeps its symbols' names in a plain string table. */
        audit->xnack = xnack_on_processor(image->target, xnack_of_target(image->target));
        audit->asan = memmem(bytes, size, asan_prefix, sizeof asan_prefix - 1) != NULL;
        audit->ubsan = memmem(bytes, size, ubsan_prefix, sizeof ubsan_prefix - 1) != NULL;
        return true;
    }
    if (!*image->target)
        read_target(ctx, bytes, size, image);
    /* libelf wants memory that is aligned and that it may write to. */
    struct context *scratch = context_child(ctx);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(context_copy(scratch, bytes, size), size);
    if (elf)
        context_defer(scratch, close_code_object, elf);
    bool sound = elf && audit_code_object(ctx, elf, audit);
    context_free(scratch);
    audit->xnack = xnack_on_processor(image->target, audit->xnack);
    return sound;
}

const char *device_xnack_warning(struct context *ctx, const struct device_image *image)
{
    enum xnack xnack = image->audit.xnack;
    if (!image->audit.asan || xnack == XNACK_ON || xnack == XNACK_UNKNOWN)
        return NULL;
    if (xnack == XNACK_UNSUPPORTED)
        return "it has ASan instrumentation, which needs xnack+, and this processor has no xnack; "
               "build this target without ASan";
    /* A target ID lists its features by name, so xnack follows sramecc, which must stay. */
    const char *target = *image->target ? image->target : "TARGET";
    const char *setting = strstr(target, ":xnack");
    return context_format(ctx,
                          "it has ASan instrumentation, which needs xnack+, but xnack is '%s'; "
                          "build it with --offload-arch=%.*s:xnack+",
                          xnack_name(xnack),
                          (int)(setting ? (size_t)(setting - target) : strlen(target)), target);
}

const char *device_handler_warning(struct context *ctx, const struct device_image *image)
{
    size_t count = image->audit.undefined_count;
    if (!count)
        return NULL;
    return context_format(
        ctx, "it calls %s%s, which nothing in it defines; link the device sanitizer runtime%s",
        image->audit.undefined_handler,
        count > 1 ? context_format(ctx, " and %zu more", count - 1) : "",
        image->audit.ubsan ? ", or build with -fsanitize-trap=undefined" : "");
}
