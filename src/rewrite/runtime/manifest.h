/* The table that tells the runtime, and later readers, what moved, what is poisoned and what has
 * bounds. */
#ifndef REWRITE_RUNTIME_MANIFEST_H
#define REWRITE_RUNTIME_MANIFEST_H

#include "image/dwarf/variables.h"
#include "layout/bounds.h"
#include "rewrite/elf/output_file.h"

struct manifest_output {
    uint32_t section; /* Its id in the draft. */
    uint32_t entry_count;
    uint32_t sorted_count; /* The first entries, which are in order of address. */
    uint64_t bounds_table; /* The address of the bounds checks' table, or 0. */
    uint64_t text_table, text_count, text_name; /* As in struct runtime_config. */
    uint64_t thread_local_table, thread_local_count;
};

/* Adds it to the open segment. `definitions` is by object, or NULL. */
int add_manifest(struct draft *draft, const struct plan *plan, const struct protection *protection,
                 const struct bounds *bounds, const struct definition *definitions,
                 struct manifest_output *manifest);

#endif
