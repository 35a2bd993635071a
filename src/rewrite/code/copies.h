/* The checked copies of functions. One section holds the runtime, the copies in their original
 * order, and then the stubs and the detours of all checks. */
#ifndef REWRITE_CODE_COPIES_H
#define REWRITE_CODE_COPIES_H

#include "rewrite/checks/place.h"
#include "rewrite/code/case_maps.h"
#include "rewrite/elf/output_file.h"

#define COPIES_ALIGN 64 /* The section's; enough for any stub or detour. */

struct copy {
    uint64_t address;
    uint32_t size; /* 0 when the function has no copy. */
    uint32_t first_site, first_detour;
};

/* From `address` on, a check keeps the stack pointer `depth` bytes below where the program has it.
 */
struct depth_change {
    uint64_t address;
    uint32_t depth;
};

/* Where an instruction's own bytes lie in its function's copy, apart from checks and jumps. It is
 * kept for a probe that has checks, and for a call that a jump follows. */
struct own_bytes {
    uint64_t origin;
    uint32_t start, end;
};

struct copies {
    const struct program *program;
    const struct patched_operands *operands;
    const struct bounds *bounds;
    const struct case_maps *case_maps;
    struct draft *draft;

    uint32_t section, map_section;
    struct copy *of_function;
    uint32_t *offset_of; /* By instruction: where it starts in its copy, with its checks. */
    size_t site_count;
    /* By instruction: the dead registers that its checks and lookups leave changed. NULL in a file
     * with no debug information. */
    regset *clobbers;
    struct check_setup setup;
    uint64_t head_size; /* Of the runtime, its table of loops and their admissions. */
    struct extent admissions, stubs, detours;
    VEC(struct depth_change) depth_changes; /* By address. */
    VEC(struct own_bytes) own_bytes;        /* By origin. */
};

/* Adds the maps of switches' cases to the open segment. */
void copies_place_maps(struct copies *copies);

/* Adds the section, which starts with `head` and has checks at `sites`, to the open segment. */
int copies_write(struct copies *copies, site_vec sites, const struct check_setup *setup,
                 const struct buffer *head);

/* Where control should go in place of an address: to its copy if it has one. */
uint64_t copies_destination(const struct copies *copies, uint64_t address);

/* For tables that describe code: what in a function's copy stands for an address in the function
 * or at its end. The result never falls as the address rises. */
uint64_t copies_translate(const struct copies *copies, const struct function *function,
                          uint64_t address);

/* The addresses of an instruction's own bytes in its copy, if those were kept; else empty. */
struct extent copies_own_bytes(const struct copies *copies, uint64_t origin);

static inline bool copies_has(const struct copies *copies, const struct function *function)
{
    return copies->of_function[function - copies->program->code->functions.at].size != 0;
}

#endif
