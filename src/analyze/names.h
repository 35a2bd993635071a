/* The names of globals and functions, as their source spells them. */
#ifndef ANALYZE_NAMES_H
#define ANALYZE_NAMES_H

#include "analyze/program.h"

/* Demangled, and without the suffix that a compiler adds to tell statics apart. */
const char *source_name(struct context *ctx, const char *symbol);

/* Appends the ways in which a user may name a symbol: as it is, by its source name, and without a
 * signature or template arguments. */
void name_spellings(struct context *ctx, const char *symbol, string_vec *names);

/* Whether a glob matches any of those. */
bool name_matches(struct context *ctx, const char *glob, const char *symbol);

/* The objects that a glob names, by any of their symbols, in order of address. If there are none,
 * the functions' statics that it names. */
index_vec objects_matching(const struct program *program, const char *glob);

/* The file name that an STT_FILE symbol gives, or NULL for 0. */
const char *source_file(const struct program *program, uint32_t file);

#endif
