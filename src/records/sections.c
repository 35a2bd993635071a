#include "records/sections.h"

#include <fnmatch.h>

#include "support/text.h"

/* gold adds the .local twin, and the large code model the l-names. The last three are where lld
 * and mold put an executable's copies of its libraries' variables. */
static const char *const ordinary[] = {
    ".data", ".bss",     ".rodata",       ".data.rel.ro", ".data.rel.ro.local", ".ldata",
    ".lbss", ".lrodata", ".ldata.rel.ro", ".bss.rel.ro",  ".copyrel",           ".copyrel.rel.ro",
};

static const char *const machinery[] = {
    ".interp", ".got", ".got.plt", ".eh_frame", ".eh_frame_hdr", ".gcc_except_table", ".sframe",
};

/* SanitizerCoverage's tables of blocks, which libFuzzer reads to name them. */
static const char *const code_names[] = {"__sancov_pcs", "__sancov_cfs"};

/* Names are globs, which must not match ".rela" + NAME as well. A PE linker cuts section names to
 * eight characters. */
static const struct sensitive_section {
    const char *elf, *pe, *macho;
    const char *reason;
    enum record_kind records;
    bool images;
} sensitive[] = {
    {".hipFatBinSegment", ".hipFatB", "__HIP,__fatbin",
     "HIP fatbin wrappers, walked as a packed array", RECORD_HIP_WRAPPER, false},
    {".nvFatBinSegment", ".nvFatBi", "__NV_CUDA,__fatbin",
     "CUDA fatbin wrappers, walked as a packed array", RECORD_CUDA_WRAPPER, false},
    {".hip_fatbin", ".hip_fat", "__HIP,__hip_fatbin", "HIP device images, found by offset",
     RECORD_NONE, true},
    {".rocm_kpack_ref", NULL, NULL, "references to HIP device images in a kpack archive",
     RECORD_NONE, false},
    {".nv_fatbin", ".nv_fatb", "__NV_CUDA,__nv_fatbin", "CUDA device images, walked end to end",
     RECORD_NONE, true},
    {"__nv_relfatbin", "__nv_rel", "__NV_CUDA,__nv_relfatbin",
     "relocatable CUDA device images, walked end to end", RECORD_NONE, true},
    {"__nv_module_id", NULL, NULL, "CUDA module names, read by the device linker", RECORD_NONE,
     false},
    {".llvm.offloading", ".llvm.of", NULL, "LLVM offload binaries, walked end to end", RECORD_NONE,
     true},
    {"[!.]*_offloading_entries", "???_offl", NULL, "offload entries, walked as a packed array",
     RECORD_OFFLOAD_ENTRY, false},
    {NULL, "cuda_off", NULL, NULL, RECORD_OFFLOAD_ENTRY, false},
    {"llvm_offload_entries", "llvm_off", "__LLVM,offload_entries",
     "offload entries, walked as a packed array", RECORD_OFFLOAD_ENTRY, false},
    {".preinit_array", NULL, NULL, "constructors, called as a packed array", RECORD_FUNCTION,
     false},
    {".init_array", NULL, "*,__mod_init_func", "constructors, called as a packed array",
     RECORD_FUNCTION, false},
    {".fini_array", NULL, "*,__mod_term_func", "destructors, called as a packed array",
     RECORD_FUNCTION, false},
    /* These two hold markers as well as addresses, so their records are not judged. */
    {".ctors", NULL, NULL, "constructors, called as a packed array", RECORD_NONE, false},
    {".dtors", NULL, NULL, "destructors, called as a packed array", RECORD_NONE, false},
};

static const struct sensitive_section *find_sensitive(enum binary_format format, const char *name)
{
    for (const struct sensitive_section *row = sensitive; row < sensitive + COUNT_OF(sensitive);
         row++) {
        const char *glob = format == BINARY_ELF  ? row->elf
                           : format == BINARY_PE ? row->pe
                                                 : row->macho;
        if (glob && fnmatch(glob, name, 0) == 0)
            return row;
    }
    return NULL;
}

enum record_kind section_record_kind(const struct binary *binary, const struct region *section)
{
    const struct sensitive_section *row = find_sensitive(binary->format, section->name);
    return row ? row->records : RECORD_NONE;
}

bool section_holds_records(const struct section *section)
{
    const struct sensitive_section *row = find_sensitive(BINARY_ELF, section->name);
    return row && row->records != RECORD_NONE;
}

bool section_holds_images(const struct binary *binary, const struct region *section)
{
    const struct sensitive_section *row = find_sensitive(binary->format, section->name);
    return row && row->images;
}

static bool is_c_identifier(const char *name)
{
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* mold keeps merged strings and constants in sections such as .rodata.str. */
static bool is_ordinary(const struct section *section)
{
    return TEXT_AMONG(section->name, ordinary) ||
           (section->flags & SHF_MERGE && (text_starts(section->name, ".rodata.str") ||
                                           text_starts(section->name, ".rodata.cst")));
}

const char *section_keep_reason(const struct section *section)
{
    if (section->flags & SHF_TLS)
        return "thread-local storage, addressed by fixed offsets";
    const struct sensitive_section *row = find_sensitive(BINARY_ELF, section->name);
    if (row)
        return row->reason;
    if (is_ordinary(section) && !(section->flags & SHF_EXECINSTR))
        return NULL;
    if (is_c_identifier(section->name))
        return "a linker set, walked from __start_ to __stop_";
    return "an unknown section, whose layout may matter";
}

bool section_is_foreign(const struct section *section)
{
    return !(section->flags & SHF_TLS) && !find_sensitive(BINARY_ELF, section->name) &&
           !is_ordinary(section) && !TEXT_AMONG(section->name, machinery);
}

bool section_only_names_code(const struct section *section)
{
    return TEXT_AMONG(section->name, code_names);
}

bool section_holds_data(const struct section *section)
{
    bool typed = section->type == SHT_PROGBITS || section->type == SHT_NOBITS ||
                 section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY ||
                 section->type == SHT_PREINIT_ARRAY;
    return typed && section->flags & SHF_ALLOC && !(section->flags & SHF_EXECINSTR) &&
           !TEXT_AMONG(section->name, machinery);
}
