/* Finds where the records of a packed section really are, whatever padding lies between them. */
#ifndef RECORDS_WALK_H
#define RECORDS_WALK_H

#include "image/fixups.h"
#include "records/sections.h"

/* A fatbin wrapper is a u32 magic, a u32 version, the image's address and one more pointer. */
enum {
    WRAPPER_MAGIC_HIP = 0x48495046,
    WRAPPER_MAGIC_KPACK = 0x4b504948,
    WRAPPER_MAGIC_CUDA = 0x466243b1,
    WRAPPER_VERSION_AT = 4,
    WRAPPER_IMAGE_AT = 8,
};

/* An offload entry of LLVM 20 or later opens with a zero word, a u16 version and a u16 kind. */
enum {
    ENTRY_VERSION_AT = 8,
};

/* A user's own linker set. */
struct record_spec {
    const char *section;
    uint64_t size;
};
typedef VEC(struct record_spec) record_spec_vec;

struct records {
    const struct region *section;
    enum record_kind kind;
    uint64_t size;       /* Of one record; a packed section has this stride. */
    address_vec offsets; /* Where each whole record starts in the section, in order. */
    uint64_t stride;     /* From each record to the next, or to the end; 0 when irregular. */
    uint64_t padding;    /* Bytes of the section that belong to no whole record. */
    struct pointers pointers;
};
typedef VEC(struct records) records_vec;

/* Parses a NULL-terminated list of "SECTION=SIZE", which may be NULL. */
int record_specs_parse(struct context *ctx, const char *const *texts, record_spec_vec *specs);

/* Appends every record section that has bytes in the file. `specs` may be NULL. */
int records_walk(const struct binary *binary, const record_spec_vec *specs, records_vec *all);

/* The distance from each record to the next, or 0 if they are spaced unevenly. */
uint64_t records_stride(const address_vec *offsets, uint64_t record_size, uint64_t section_size);

/* "HIP wrapper", "offload entry", ... */
const char *record_kind_name(enum record_kind kind);

/* Whether an offload entry section holds the wider, versioned records. */
bool records_are_versioned_entries(const struct records *records);

static inline bool records_are_wrappers(const struct records *records)
{
    return records->kind == RECORD_HIP_WRAPPER || records->kind == RECORD_CUDA_WRAPPER;
}

#endif
