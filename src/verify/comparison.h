/* What the steps of comparing a rewritten file with its original share. */
#ifndef VERIFY_COMPARISON_H
#define VERIFY_COMPARISON_H

#include "records/claims.h"
#include "verify/finding.h"
#include "verify/moves.h"

struct comparison {
    struct context *scratch;
    const struct image *image, *original;
    const struct arch *arch;
    finding_vec *findings;
    const struct section *text;  /* The runtime, the copies and their slow paths. */
    const struct claims *claims; /* NULL in format 1, whose code goes unread. */
    struct moves moves;
    address_vec left_slots; /* Sorted: where relocations were that moved with their globals. */
};

typedef VEC(struct code_view) code_view_vec; /* By address. */

/* Adds the finding "what was at ADDRESS WHAT". */
void report_change(const struct comparison *c, const char *code, uint64_t address,
                   const char *what);

/* These run from an address to the end of its section, and are empty if there is none. */
struct code_view code_at(const struct image *image, uint64_t address);
struct code_view view_at(const code_view_vec *sections, uint64_t address);

/* The run of copied code that an address of the original lies in or after, or NULL. */
const struct copy_run *run_at(const struct claims *claims, uint64_t origin);
/* Where the copy of the instruction at an address starts, with its checks; 0 if it has none. */
uint64_t copy_of(const struct claims *claims, uint64_t origin);

/* The claim for a target that is held at `site`, or NULL. */
const struct moved_reference *claim_at(const moved_reference_vec *claims, uint64_t site,
                                       uint64_t target);
/* Whether a slot of the original that pointed to `old` rightly points to `now`. */
bool pointer_follows(const struct comparison *c, uint64_t site, uint64_t old, uint64_t now);
/* Where the pointer that explains a changed byte of `old` ends, as an offset; or 0. */
uint64_t changed_pointer_end(const struct comparison *c, const struct code_view *old,
                             const uint8_t *now, uint64_t changed);

/* Each step reads other parts of the two files. */
static inline void release_files(const struct comparison *c)
{
    file_release(c->image->file);
    file_release(c->original->file);
}

/* `cache` may be NULL. */
static inline bool decode_view(const struct arch *arch, struct decode_cache *cache,
                               const struct code_view *code, struct insn *insn)
{
    return code->size &&
           (cache ? arch->decode_cached(cache, code->bytes, code->size, code->address, insn)
                  : arch->decode(code->bytes, code->size, code->address, insn));
}

#endif
