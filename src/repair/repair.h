/* Packs the records that AddressSanitizer padded, in place, and makes every reference follow. */
#ifndef REPAIR_REPAIR_H
#define REPAIR_REPAIR_H

#include "records/walk.h"
#include "support/output.h"

struct repair_request {
    const char *input;
    struct output_target output;
    record_spec_vec specs;
    bool dry_run;
};

enum repair_change_kind {
    CHANGE_RECORD,     /* A record moved. */
    CHANGE_RELOCATION, /* So did a slot that the loader fills. */
    CHANGE_POINTER,    /* A pointer in data, or its relocation's addend, has a new target. */
    CHANGE_CODE,       /* So has an instruction. */
    CHANGE_DESCRIPTOR, /* ASan's size of a variable with its redzone. */
    CHANGE_SYMBOL,
    CHANGE_SYMBOL_SIZE,
    REPAIR_CHANGE_KINDS,
};

struct repair_change {
    enum repair_change_kind kind;
    uint64_t address; /* In the input. */
    uint64_t from, to;
    const char *name; /* Of the section, the variable or the symbol. */
};

struct repaired_section {
    const char *name;
    enum record_kind kind;
    uint64_t count, record_size, old_size;
};

struct repair_result {
    const char *input, *output;
    bool dry_run;
    VEC(struct repaired_section) sections; /* Empty for a healthy file. */
    VEC(struct repair_change) changes;     /* By kind, then by address. */
};

int repair_file(struct context *ctx, const struct repair_request *request,
                struct repair_result *result);

#endif
