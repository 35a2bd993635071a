/* `.postsan.claims`: what a rewrite claims to have done with the code. It spares the verifier a
 * search for instructions and references; the verifier checks every claim against the bytes. */
#ifndef RECORDS_CLAIMS_H
#define RECORDS_CLAIMS_H

#include "records/note.h"
#include "support/key_index.h"

#define CLAIMS_SECTION OWN_SECTION_PREFIX "claims"
#define CLAIMS_SINCE 2 /* The first format that has it. */

/* Instructions whose copies have their size, and then one that differs or bytes that have no copy.
 * Each run starts where the one before ends, in both files. */
struct copy_run {
    uint64_t origin, address;
    uint32_t even_size;
    bool ends_in_gap; /* The copy has only padding for the rest of the run. */
};

/* An address that an instruction or a slot holds, and how far it moves. */
struct moved_reference {
    uint64_t site, target, shift;
    uint8_t field; /* For an instruction, an enum field. */
};
typedef VEC(struct moved_reference) moved_reference_vec; /* By site. */

struct claims {
    uint64_t runtime_size, runtime_hash; /* Of what `.postsan.text` starts with. */
    uint64_t handler, stubs;
    VEC(struct copy_run) runs;  /* The last is empty, and marks where the others end. */
    struct key_index run_index; /* By origin. */
    /* All operands that move or that lie in a moved global, and the pointers that do not move with
     * the byte which they point to. */
    moved_reference_vec operands, pointers;
};

/* The runs in their stored form, which is a tenth of the size. */
struct encoded_runs {
    struct buffer bytes;
    uint64_t count;
    struct copy_run last;
};

void claims_encode_run(struct encoded_runs *runs, const struct copy_run *run);
/* It writes `runs` in place of the claims' own. */
void claims_write(struct buffer *out, const struct claims *claims, const struct encoded_runs *runs);
/* False if it is malformed. */
bool claims_read(struct context *ctx, const struct section *section, struct claims *claims);

#endif
