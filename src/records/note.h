/* The note that marks a rewritten file, and the manifest that it points to. */
#ifndef RECORDS_NOTE_H
#define RECORDS_NOTE_H

#include "image/elf/elf_file.h"
#include "runtime/manifest.h"
#include "support/bytes.h"

#define NOTE_SECTION ".note.postsan"
#define NOTE_FORMAT_VERSION 2

/* Every section that a rewrite adds for its own use is named like this. */
#define OWN_SECTION_PREFIX ".postsan."

struct note {
    uint32_t version;
    uint64_t input_hash; /* XXH3-64 of the whole input file. */
    uint64_t manifest_address, manifest_size;
    uint32_t entry_count;
    const char *runtime;
    const char *options; /* As command-line words. */
};

struct manifest {
    const struct manifest_entry *entries; /* Their strings and ranges are validated. */
    size_t count, sorted_count;           /* The lent ones follow the others. */
    const char *strings;                  /* Add an entry's `name` or `source`. */
};

/* Sets *note to NULL for a file that postsan did not rewrite. */
int note_read(const struct image *image, const struct note **note);
/* That of a debug file is empty. */
int manifest_read(const struct image *image, const struct note *note, struct manifest *manifest);

static inline const char *placement_name(bool has_moved)
{
    return has_moved ? "moved" : "in-place";
}

/* Appends the whole ELF note, header included. */
void note_write(struct buffer *out, const struct note *note);

#endif
