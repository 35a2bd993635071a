/* The output file as a list of sections: the input's own, edited where need be, and new ones in
 * new segments above them. A section is known by its id, which for an old one is its index in the
 * input. Links, infos and symbols hold ids; draft_write() turns them into indices. */
#ifndef REWRITE_ELF_OUTPUT_FILE_H
#define REWRITE_ELF_OUTPUT_FILE_H

#include "image/elf/elf_file.h"
#include "records/note.h"
#include "support/output.h"

/* New segments start on a fresh block of the file, whatever the page size. */
enum {
    FILE_BLOCK = 4096
};

/* Covers loaded bytes that nothing uses any longer. */
#define FILLER_SECTION OWN_SECTION_PREFIX "unused"

struct output_section {
    struct section header;
    uint8_t *content; /* The same as header.bytes once they differ from the input's; else NULL. */
    uint64_t
        streamed; /* The bytes at its end that are in the file already, and not in `content`. */
    bool is_dropped;
};

/* Where the program header table goes. */
struct header_plan {
    uint64_t offset, size; /* In the output. The offset is 0 until a late table is reserved. */
    uint64_t end;          /* Of the table and the notes that follow it; 0 for a late table. */
    uint64_t lead;         /* Bytes put before the input's to hold these, or 0. */
};

struct draft {
    struct context *ctx;
    const struct image *image;
    struct output *output;
    uint64_t streamed_hash; /* Of all that draft_stream() has written. */
    uint64_t page_size, entry_point;
    VEC(struct output_section) sections; /* By id. */
    VEC(GElf_Phdr) segments;             /* The input's, then the new ones. */
    size_t open_segment;                 /* The load that new sections go into. */
    struct header_plan headers;
    symbol_vec symbols, dynamic_symbols;
    uint32_t symbol_table, dynamic_symbol_table; /* Their sections, or 0. */
};

struct draft *draft_new(struct context *ctx, const struct image *image, struct output *output,
                        uint64_t page_size, struct header_plan headers);

/* Bytes at an address of the input, to change or as changed so far. NULL if the file has none. */
uint8_t *draft_edit(struct draft *draft, uint64_t address, uint64_t size);
const uint8_t *draft_bytes(const struct draft *draft, uint64_t address, uint64_t size);
uint8_t *draft_edit_section(struct draft *draft, uint32_t id);

/* Starts a loadable segment with these PF_ flags. */
void draft_open_segment(struct draft *draft, uint32_t flags);
/* Where the next section with this alignment will lie. */
uint64_t draft_next_address(const struct draft *draft, uint64_t align);
/* Skips to a page boundary in the open segment, which has no SHT_NOBITS yet, and returns it. */
uint64_t draft_start_page(struct draft *draft);
/* Adds a zeroed section to the open segment. Nothing may follow SHT_NOBITS but more of it. */
uint32_t draft_add(struct draft *draft, const char *name, uint32_t type, uint64_t align,
                   uint64_t size);
/* The same for one that is too large to keep in memory. Only its first `held` bytes are, and
 * draft_stream() writes the rest. */
uint32_t draft_add_streamed(struct draft *draft, const char *name, uint64_t align, uint64_t size,
                            uint64_t held);
int draft_stream(struct draft *draft, uint32_t id, uint64_t address, const void *bytes,
                 uint64_t size);
/* Adds a section of finished content, which the draft takes over. */
uint32_t draft_add_buffer(struct draft *draft, const char *name, uint32_t type, uint64_t align,
                          const struct buffer *content);
/* Moves a section to the open segment, with new content or, for NULL, with what it has. Its old
 * bytes stay, under a section of their own. */
void draft_move(struct draft *draft, uint32_t id, const struct buffer *content);
/* Moves a section, with what it has, to a place that the caller has made free. */
void draft_move_to(struct draft *draft, uint32_t id, uint64_t address, uint64_t offset);
/* Leaves a section's bytes and symbols in place, but takes away its name and meaning. */
void draft_retire(struct draft *draft, uint32_t id);
/* Points the segment of a type at a section, adding one if the input has none or `always_new`. */
void draft_describe(struct draft *draft, uint32_t type, uint32_t id, bool always_new);

/* For sections that are not loaded. */
uint32_t draft_add_unloaded(struct draft *draft, const char *name, uint32_t type);
void draft_replace(struct draft *draft, uint32_t id, const struct buffer *content);
/* A section's present content, to append to. */
struct buffer draft_copy_section(const struct draft *draft, uint32_t id);

/* Whether the larger program header table covers a part of a section that has not moved. */
bool draft_is_in_the_way(const struct draft *draft, uint32_t id);

/* Fails for an address that no longer fits the field at `site`. */
int out_of_reach(const struct draft *draft, uint64_t site);

int draft_write(struct draft *draft);

static inline struct section *draft_section(const struct draft *draft, uint32_t id)
{
    return &draft->sections.at[id].header;
}

static inline uint8_t *draft_content(const struct draft *draft, uint32_t id)
{
    return draft->sections.at[id].content;
}

#endif
