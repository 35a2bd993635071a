#include "analyze/input/landmarks.h"

#include "support/text.h"

enum marker_trait {
    MARKER_STANDARD = 1 << 0,
    MARKER_TRAILING = 1 << 1,
    MARKER_CLONE_TABLE = 1 << 2,
};

static const char clone_table_end[] = "__TMC_END__";

static const struct marker {
    const char *name;
    unsigned traits;
} markers[] = {
    [LANDMARK_GOT] = {"_GLOBAL_OFFSET_TABLE_", 0},
    [LANDMARK_DSO_HANDLE] = {"__dso_handle", 0},
    [LANDMARK_DATA_START] = {"__data_start", MARKER_STANDARD},
    [LANDMARK_DATA_START_ALIAS] = {"data_start", MARKER_STANDARD},
    [LANDMARK_BSS_START] = {"__bss_start", MARKER_STANDARD | MARKER_TRAILING},
    [LANDMARK_END] = {"_end", MARKER_STANDARD | MARKER_TRAILING},
    {"end", MARKER_STANDARD | MARKER_TRAILING},
    {"__bss_start__", MARKER_STANDARD | MARKER_TRAILING},
    {"_edata", MARKER_STANDARD | MARKER_TRAILING},
    {"edata", MARKER_STANDARD | MARKER_TRAILING},
    {"__end__", MARKER_STANDARD},
    {"__bss_end__", MARKER_STANDARD},
    {"_bss_end__", MARKER_STANDARD},
    {"_etext", MARKER_STANDARD},
    {"__etext", MARKER_STANDARD},
    {"etext", MARKER_STANDARD},
    {"__TMC_LIST__", MARKER_CLONE_TABLE | MARKER_TRAILING},
    {clone_table_end, MARKER_CLONE_TABLE | MARKER_TRAILING},
};

static unsigned traits_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (name[0] == markers[i].name[0] && text_equal(name, markers[i].name))
            return markers[i].traits;
    return 0;
}

const char *landmark_name(enum landmark landmark)
{
    return markers[landmark].name;
}

bool is_standard_marker(const char *name)
{
    return traits_of(name) & MARKER_STANDARD;
}

bool is_toolchain_marker(const char *name)
{
    return name[0] == '$' || traits_of(name) & (MARKER_STANDARD | MARKER_CLONE_TABLE);
}

bool is_trailing_marker(const char *name)
{
    return traits_of(name) & MARKER_TRAILING;
}

bool uses_clone_table(const char *function_name)
{
    return function_name && text_ends(function_name, "register_tm_clones");
}

struct landmarks find_landmarks(struct context *ctx, const struct image *image)
{
    struct landmarks landmarks = {0};
    for (enum landmark i = 0; i < LANDMARK_COUNT; i++)
        landmarks.symbols[i] = symbols_find(&image->symbols, markers[i].name);
    EACH(const struct symbol, symbol, &image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type > STT_OBJECT)
            continue;
        if (text_equal(symbol->name, clone_table_end))
            landmarks.clone_table = symbol->value;
        else if (!symbol->size && !is_toolchain_marker(symbol->name))
            PUSH(ctx, &landmarks.labels, symbol->value);
    }
    addresses_sort(&landmarks.labels);
    return landmarks;
}
