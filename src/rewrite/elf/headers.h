/* The program header table, which must follow the ELF header: one in a new segment is found by
 * neither qemu nor older kernels, and GNU strip moves it. It grows over sections that have moved
 * out of its way, or else takes a new page in front of a position-dependent file. */
#ifndef REWRITE_ELF_HEADERS_H
#define REWRITE_ELF_HEADERS_H

#include "rewrite/elf/output_file.h"

/* Moves the sections that the table will grow over to the open segment, where they can move. */
void displace_sections(struct draft *draft);

/* The rest are for draft_write(). */
bool section_is_filler(const struct section *section);
int draft_make_room_for_headers(struct draft *draft);
struct buffer draft_program_headers(const struct draft *draft);
/* For a file with a `lead`. It overwrites `table`, which is draft_program_headers()'s. */
int draft_lead_old_header(const struct draft *draft, struct buffer *table, struct output *output);

#endif
