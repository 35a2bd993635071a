/* What a link command says, read from its words alone. */
#ifndef LINK_COMMAND_H
#define LINK_COMMAND_H

#include "support/vec.h"

struct link_command {
    string_vec given;
    /* With response files expanded, and without the options that stand in the way of evidence. */
    string_vec words;
    size_t program;      /* The index of the compiler or linker; wrappers come before it. */
    size_t first_option; /* The index of that program's first option. */
    bool has_response_file;
    bool is_direct; /* It runs a linker, not a compiler driver. */

    bool makes_no_image; /* It compiles, links partially or answers a query. */
    const char *output;
    bool names_output; /* If not, `output` is a.out. */
    const char *map;   /* Where the user wants a map, or NULL. */
    bool prints_map;   /* Asking for a map file would take text away from its standard output. */
    /* The options for these are not among `words`. */
    bool strips_all, strips_debug, strips_locals;
    bool has_script;
    bool collects, folds; /* --gc-sections and --icf */
    bool emits_relocs;
};

int link_command_read(struct context *ctx, const char *const *given, struct link_command *command);

/* Appends one of the linker's options to a command, in the way that its program takes it. */
void link_command_tell_linker(struct context *ctx, const struct link_command *command,
                              string_vec *words, const char *option);

#endif
