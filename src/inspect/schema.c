#include "inspect/schema.h"

#include "inspect/layout.h"

const struct schema_field layout_fields[] = {
    {"path", offsetof(struct layout, path), FIELD_TEXT, false},
    {"format", offsetof(struct layout, format), FIELD_TEXT, false},
    {"architecture", offsetof(struct layout, architecture), FIELD_TEXT, false},
    {"file_size", offsetof(struct layout, file_size), FIELD_SIZE, false},
    {"memory_size", offsetof(struct layout, memory_size), FIELD_SIZE, false},
    {"xxh3", offsetof(struct layout, hash), FIELD_HASH, false},
    {"globals_from", offsetof(struct layout, globals_from), FIELD_TEXT, true},
    {"literals", offsetof(struct layout, literals), FIELD_SIZE, true},
    {"soname", offsetof(struct layout, soname), FIELD_TEXT, true},
    {0},
};

const struct schema_field layout_export_fields[] = {
    {"name", offsetof(struct layout_export, name), FIELD_TEXT, false},
    {"version", offsetof(struct layout_export, version), FIELD_TEXT, true},
    {"size", offsetof(struct layout_export, size), FIELD_SIZE, false},
    {0},
};

const struct schema_field layout_range_fields[] = {
    {"name", offsetof(struct layout_range, name), FIELD_TEXT, false},
    {"slice", offsetof(struct layout_range, slice), FIELD_TEXT, true},
    {"address", offsetof(struct layout_range, address), FIELD_ADDRESS, false},
    {"offset", offsetof(struct layout_range, offset), FIELD_SIZE, false},
    {"file_size", offsetof(struct layout_range, file_size), FIELD_SIZE, false},
    {"memory_size", offsetof(struct layout_range, memory_size), FIELD_SIZE, false},
    {"align", offsetof(struct layout_range, align), FIELD_SIZE, false},
    {"permissions", offsetof(struct layout_range, permissions), FIELD_TEXT, false},
    {"xxh3", offsetof(struct layout_range, hash), FIELD_HASH, false},
    {0},
};

const struct schema_field layout_section_fields[] = {
    {"keep_reason", offsetof(struct layout_section, keep_reason), FIELD_TEXT, true},
    {"xxh3_without_pointers", offsetof(struct layout_section, masked_hash), FIELD_HASH, true},
    {0},
};

const struct schema_field layout_records_fields[] = {
    {"kind", offsetof(struct layout_records, kind), FIELD_TEXT, false},
    {"size", offsetof(struct layout_records, size), FIELD_SIZE, false},
    {"count", offsetof(struct layout_records, count), FIELD_SIZE, false},
    {"stride", offsetof(struct layout_records, stride), FIELD_SIZE, true},
    {0},
};

const struct schema_field layout_global_fields[] = {
    {"name", offsetof(struct layout_global, name), FIELD_TEXT, false},
    {"file", offsetof(struct layout_global, file), FIELD_TEXT, true},
    {"unit", offsetof(struct layout_global, unit), FIELD_HASH, true},
    {"section_index", offsetof(struct layout_global, section), FIELD_SIZE, false},
    {"address", offsetof(struct layout_global, address), FIELD_ADDRESS, false},
    {"size", offsetof(struct layout_global, size), FIELD_SIZE, false},
    {"padding", offsetof(struct layout_global, padding), FIELD_SIZE, false},
    {"redzone_before", offsetof(struct layout_global, redzone_before), FIELD_SIZE, false},
    {"redzone_after", offsetof(struct layout_global, redzone_after), FIELD_SIZE, false},
    {"redzone_by", offsetof(struct layout_global, redzone_by), FIELD_TEXT, true},
    {"original_address", offsetof(struct layout_global, original_address), FIELD_ADDRESS, true},
    {"placement", offsetof(struct layout_global, placement), FIELD_TEXT, true},
    {"bounds", offsetof(struct layout_global, bounds), FIELD_TEXT, true},
    {0},
};

const struct schema_field layout_device_fields[] = {
    {"slice", offsetof(struct layout_device, slice), FIELD_TEXT, true},
    {"section", offsetof(struct layout_device, section), FIELD_TEXT, true},
    {"target", offsetof(struct layout_device, target), FIELD_TEXT, false},
    {"kind", offsetof(struct layout_device, kind), FIELD_TEXT, false},
    {"size", offsetof(struct layout_device, size), FIELD_SIZE, false},
    {"xxh3", offsetof(struct layout_device, hash), FIELD_HASH, false},
    {0},
};
