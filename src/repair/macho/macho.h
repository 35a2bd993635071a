/* What the files of the Mach-O back end offer each other. Its own state is a struct macho_tables.
 */
#ifndef REPAIR_MACHO_MACHO_H
#define REPAIR_MACHO_MACHO_H

#include "image/macho_tables.h"
#include "repair/edits.h"

/* Appends rebase opcodes for the fixups that are no imports. Returns false if opcodes cannot name
 * them: if they overlap, or lie outside the first 16 segments. */
bool encode_rebases(const region_vec *segments, const fixup_vec *fixups, struct buffer *out);

/* Checks the signature, and plans to replace a signer's with an ad-hoc one. */
int repair_read_signature(struct repair *repair);
/* Hashes the draft's pages into it. */
void repair_sign(struct repair *repair, const struct file *draft);

#endif
