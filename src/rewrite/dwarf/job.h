/* The state of one translation of DWARF, and what the files of this folder offer each other. */
#ifndef REWRITE_DWARF_JOB_H
#define REWRITE_DWARF_JOB_H

#include "image/dwarf/variables.h"
#include "rewrite/code/address_map.h"
#include "rewrite/dwarf/clobbers.h"

#define ADDRESS_SIZE 8

struct moved_table {
    uint64_t from, to;
};

/* An attribute that leads to a list: by an offset, or by an index into its unit's offsets. */
struct list_use {
    struct cursor field;
    uint64_t index; /* NO_INDEX for an offset. */
    uint64_t list;  /* Its place among the unit's lists. */
};
#define NO_INDEX UINT64_MAX

/* The range lists or the location lists of one unit. */
struct lists {
    struct buffer bytes;
    VEC(struct list_use) uses;
    bool has_indices;
};

struct debug_unit {
    Dwarf_Die root;
    enum debug_section section;
    uint64_t offset;
    Dwarf_Half version;
    uint8_t kind, offset_size;
    uint64_t base, addr_base, loclists_base;
    struct lists ranges, locations;
};

struct found_definition {
    uint32_t object;
    struct definition definition; /* Its strings belong to libdw. */
};

struct debug_job {
    struct context *scratch;
    const struct plan *plan;
    struct code_map map;
    const struct clobbered *clobbered; /* Set if there are location lists. */
    struct buffer list;                /* The location list being written. */
    uint32_t ids[DEBUG_SECTION_COUNT]; /* In the draft, or 0. */
    struct debug_info in;
    struct buffer out[DEBUG_SECTION_COUNT];
    VEC(struct moved_table) line_tables; /* By old offset. */
    struct debug_unit unit;              /* The one being translated. */
    struct definition *definitions;      /* By object. */
    uint64_t budget;                     /* How many more bytes of lists may be read or written. */
    bool has_split_units;
    const char *damage; /* The first thing found wrong, after which the output is worthless. */

    /* What a shard of the work leaves for the whole job to take over. */
    VEC(struct debug_unit) units; /* Their lists are not yet written. */
    VEC(struct found_definition) found;
};

/* Divides a section among threads. `translate` gets a copy of the job with scratch memory of its
 * own, and takes the units that start in [start, end). `merge` gets those copies in order. */
struct debug_sharding {
    enum debug_section section;
    void (*translate)(struct debug_job *shard, uint64_t start, uint64_t end);
    void (*merge)(struct debug_job *job, struct debug_job *shard);
};

static inline void debug_damaged(struct debug_job *job, const char *what)
{
    job->damage = job->damage ? job->damage : what;
}

static inline void debug_spend(struct debug_job *job, uint64_t bytes)
{
    if (bytes > job->budget)
        debug_damaged(job, "its lists are implausibly long");
    job->budget -= MIN(bytes, job->budget);
}

/* lines.c */
void translate_line_tables(struct debug_job *job);
uint64_t new_line_table(struct debug_job *job, uint64_t offset);

/* debug_frame.c */
void translate_frames(struct debug_job *job);

/* shards.c */
void debug_translate_shards(struct debug_job *job, const struct debug_sharding *sharding);

/* units.c */
void translate_units(struct debug_job *job);

/* dies.c */
void translate_entries(struct debug_job *job);

/* attributes.c. A field is a cursor over exactly the bytes of an attribute's value. */
struct cursor field_of(struct debug_job *job, const Dwarf_Attribute *attribute);
uint64_t field_value(struct debug_job *job, const Dwarf_Attribute *attribute);
bool form_is_leb(unsigned form);
/* Keeps the field's size. A value that is too large becomes the largest that fits. */
void field_store(struct debug_job *job, struct cursor field, bool is_leb, uint64_t value);
/* An entry of the unit's part of .debug_addr. */
uint64_t indexed_address(struct debug_job *job, uint64_t index);
void store_indexed_address(struct debug_job *job, uint64_t index, uint64_t address);
/* Leaves room for a unit's length, and returns where its content starts. */
size_t begin_unit(struct buffer *out, unsigned offset_size);
void end_unit(struct buffer *out, unsigned offset_size, size_t start);

/* expressions.c */
/* Makes the expression at `copy` follow moved globals. Returns the old address of a variable that
 * it places, or 0. */
uint64_t translate_expression(struct debug_job *job, uint8_t *copy, uint64_t size);
/* The general registers whose present values an expression uses. */
regset expression_registers(const struct debug_job *job, struct cursor in);

/* lists.c */
/* Writes what dwarf_ranges() says of an entry as a list, and returns its place. */
uint64_t translate_ranges(struct debug_job *job, Dwarf_Die *die);
void translate_locations(struct debug_job *job, Dwarf_Attribute *list, Dwarf_Attribute *views);
void use_list(struct debug_job *job, struct lists *lists, Dwarf_Attribute *attribute,
              uint64_t list);
void finish_lists(struct debug_job *job);
void add_unit_to_aranges(struct debug_job *job);

#endif
