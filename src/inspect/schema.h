/* The members of a saved layout. The writer and the reader both follow these tables, so they
 * cannot disagree; docs/layout.md documents them. */
#ifndef INSPECT_SCHEMA_H
#define INSPECT_SCHEMA_H

#include <stdbool.h>
#include <stddef.h>

#define LAYOUT_KIND "layout"

enum field_type {
    FIELD_TEXT,    /* const char * */
    FIELD_SIZE,    /* uint64_t, as a number */
    FIELD_ADDRESS, /* uint64_t, as "0x..." */
    FIELD_HASH,    /* uint64_t, as sixteen hexadecimal digits */
};

struct schema_field {
    const char *key; /* NULL ends a table. */
    size_t offset;
    enum field_type type;
    bool nullable; /* JSON's null stands for NULL or 0. */
};

extern const struct schema_field layout_fields[], layout_range_fields[], layout_section_fields[],
    layout_records_fields[], layout_global_fields[], layout_device_fields[], layout_export_fields[];

#endif
