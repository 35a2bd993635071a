/* Packs the records that AddressSanitizer padded, in place, and makes every reference follow. */
#ifndef REPAIR_REPAIR_H
#define REPAIR_REPAIR_H

#include "records/walk.h"
#include "support/output.h"
#include "support/tree.h"

struct repair_request {
    struct output_target output;
    record_spec_vec specs;
    bool dry_run;
    bool remove_signature;
};

enum repair_change_kind {
    CHANGE_RECORD,     /* A record moved. */
    CHANGE_RELOCATION, /* So did a slot that the loader fills. */
    CHANGE_POINTER,    /* A pointer in data, or its relocation's addend, has a new target. */
    CHANGE_CODE,       /* So has an instruction. */
    CHANGE_DESCRIPTOR, /* ASan's size of a variable with its redzone. */
    CHANGE_SYMBOL,
    CHANGE_SYMBOL_SIZE,
    CHANGE_OFFSET, /* A self-relative one in data has a new value. */
    CHANGE_DEBUG,  /* So has an address in DWARF. */
    REPAIR_CHANGE_KINDS,
};

struct repair_change {
    enum repair_change_kind kind;
    uint64_t address; /* In the input. */
    uint64_t from, to;
    const char *name;  /* Of the section, the variable or the symbol. */
    const char *slice; /* Its machine, in a universal file; else NULL. */
};

struct repaired_section {
    const char *name, *slice;
    enum record_kind kind;
    uint64_t count, record_size, old_size;
};

enum repair_signature {
    SIGNATURE_NONE,
    SIGNATURE_RENEWED,  /* An ad-hoc one covers the new bytes. */
    SIGNATURE_REPLACED, /* A signer's made way for an ad-hoc one. */
    SIGNATURE_REMOVED,
};

struct repair_result {
    struct context *ctx; /* Owns all of it, and may outlive the file's own. */
    const char *input, *output;
    bool dry_run;
    VEC(struct repaired_section) sections; /* Empty for a healthy file. */
    VEC(struct repair_change) changes;     /* By slice, by kind, then by address. */
    enum repair_signature signature;
    string_vec found_specs; /* The sections of `specs` that it has. */
};

/* `result` starts out empty but for its `ctx`. */
int repair_file(struct context *ctx, const struct file *file, const struct repair_request *request,
                struct repair_result *result);

struct repairs {
    VEC(struct repair_result) files; /* Each binary that was not refused. */
    tree_failure_vec failures;
    size_t skipped; /* Files in a folder that are not binaries, or are backups. */
    bool is_one_file, dry_run;
};

/* Repairs the files that a NULL-terminated list names, and the binaries in its folders. */
int repair_paths(struct context *ctx, const char *const *paths,
                 const struct repair_request *request, struct repairs *result);

#endif
