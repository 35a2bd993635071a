/* The program header table. Every loader and tool takes one that follows the ELF header. So it
 * grows there, over sections that have moved out of its way, or else takes a new page in front of a
 * position-dependent file. Only where neither can be, as when code follows it in a PIE, does it
 * start a new load. */
#ifndef REWRITE_ELF_HEADERS_H
#define REWRITE_ELF_HEADERS_H

#include "rewrite/elf/output_file.h"

/* `new_segments` is how many program headers will be added. With `keeps_notes`, the table covers no
 * byte of the input. */
struct header_plan plan_headers(const struct image *image, uint64_t page_size, size_t new_segments,
                                bool keeps_notes);
/* Follows the first draft_open_segment(). Starts a load with the table, if it has no other place.
 */
void reserve_late_table(struct draft *draft);
/* Moves the sections that the table will grow over: notes to its end, others to the open segment.
 */
void displace_sections(struct draft *draft);

/* The rest are for draft_write(). */
bool section_is_filler(const struct section *section);
void draft_make_room_for_headers(struct draft *draft);
struct buffer draft_program_headers(const struct draft *draft);
/* For a file with a `lead`. It overwrites `table`, which is draft_program_headers()'s. */
int draft_lead_old_header(const struct draft *draft, struct buffer *table, struct output *output);

#endif
