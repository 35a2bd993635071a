/* A binary's layout as plain data. It is the same whether it was read from the binary or from a
 * saved copy, so its strings are already printable and it points into no file. */
#ifndef INSPECT_LAYOUT_H
#define INSPECT_LAYOUT_H

#include "records/walk.h"

/* No size, offset or count is larger, so each is exact as a JSON number. */
#define LAYOUT_MAX_SIZE ((UINT64_C(1) << 53) - 1)

/* What segments and sections both have. */
struct layout_range {
    const char *name;        /* An ELF segment goes by its type. */
    const char *slice;       /* The architecture within a universal Mach-O file, else NULL. */
    const char *permissions; /* Like "r-x"; "---" for what is not loaded. */
    uint64_t address, offset, file_size, memory_size, align;
    uint64_t hash; /* XXH3 of the bytes in the file. */
};

struct layout_records {
    const char *kind; /* NULL unless the section is an array of records. */
    uint64_t size, count;
    uint64_t stride;     /* 0 when the records are unevenly spaced. */
    address_vec offsets; /* Empty when they are packed. */
};

struct layout_section {
    struct layout_range range; /* First, so a section can be handled as a range. */
    const char *keep_reason;   /* Why a rewrite leaves it alone; NULL if it need not. */
    uint64_t masked_hash;      /* For such a section: XXH3 with relocated pointers as zeros. */
    struct layout_records records;
};

struct layout_global {
    const char *name;
    const char *file; /* The source file of a static, else NULL. */
    uint64_t unit;    /* Tells source files of one name apart: a hash of their local names. */
    uint64_t section; /* An index into layout.sections. */
    uint64_t address, size;
    uint64_t padding; /* Alignment bytes that follow it and its redzone. */
    uint64_t redzone_before, redzone_after;
    const char *redzone_by;    /* "compiler", "postsan" or NULL. */
    uint64_t original_address; /* Where it lay before a rewrite moved it, else 0. */
    const char *placement;     /* By a rewrite: "moved" or "in-place". Else NULL. */
    const char *bounds;        /* What a rewrite's bounds catch, as in "index"; or NULL. */
};

/* A variable that other files may bind to. */
struct layout_export {
    const char *name, *version; /* The version may be NULL. */
    uint64_t size;
};

struct layout_device {
    const char *slice, *section, *target, *kind; /* The first two may be NULL. */
    uint64_t size, hash;
};

struct layout {
    const char *path, *format, *architecture;
    uint64_t file_size, memory_size, hash;
    const char *globals_from; /* The symbol table that was read; NULL if globals were not. */
    uint64_t literals;        /* Those that a rewrite protects. They are not among the globals. */
    bool has_exports;   /* Only a linked ELF file has them, and an early saved layout lacks them. */
    const char *soname; /* Or NULL. */
    VEC(struct layout_export) exports; /* By name, then version. */
    VEC(struct layout_range) segments;
    VEC(struct layout_section) sections;
    VEC(struct layout_global) globals; /* By section, then address. */
    VEC(struct layout_device) devices;
};

struct layout_request {
    bool globals;
    record_spec_vec records; /* The user's own linker sets. */
};

/* A printable copy of a name, which may be NULL, for a layout to hold. */
const char *layout_name(struct context *ctx, const char *name);

static inline bool layout_records_packed(const struct layout_records *records)
{
    return records->stride == records->size;
}

#endif
