/* Which sections hold ordinary globals, and which must keep their address, size and stride. */
#ifndef RECORDS_SECTIONS_H
#define RECORDS_SECTIONS_H

#include "image/binary.h"

/* What a section is a packed array of. */
enum record_kind {
    RECORD_NONE,
    RECORD_HIP_WRAPPER,
    RECORD_CUDA_WRAPPER,
    RECORD_OFFLOAD_ENTRY,
    RECORD_FUNCTION, /* A constructor's or destructor's address. */
    RECORD_USER,     /* Named by the user, with its size. */
};

enum record_kind section_record_kind(const struct binary *binary, const struct region *section);
/* Whether device images lie in the section, end to end or with zeros between them. */
bool section_holds_images(const struct binary *binary, const struct region *section);

/* Why nothing in an allocated section may be padded or moved; NULL if its globals may move. */
const char *section_keep_reason(const struct section *section);

/* Whether a section holds program data or records, as opposed to code or to tables that only the
 * dynamic loader and the unwinder read. A rewrite lists and verifies those that it keeps. */
bool section_holds_data(const struct section *section);

/* Whether an ELF section holds records of a kind that postsan knows. */
bool section_holds_records(const struct section *section);

/* Whether nothing is known of what a section holds, as with a linker set. */
bool section_is_foreign(const struct section *section);

/* Whether its addresses of code serve as names alone, and are never compared with running code. */
bool section_only_names_code(const struct section *section);

#endif
