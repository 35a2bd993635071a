/* What a link command says, read from its words alone. */
#ifndef LINK_COMMAND_H
#define LINK_COMMAND_H

#include "link/options.h"
#include "link/programs.h"

struct link_command {
    string_vec given;
    /* With response files expanded, and without the options of `linker.strips`. */
    string_vec words;
    size_t program;      /* The index of the compiler or linker; wrappers come before it. */
    size_t first_option; /* The index of that program's first option. */
    bool has_response_file;
    enum dialect dialect;

    bool makes_no_image; /* It compiles, links partially or answers a query. */
    const char *output;
    bool names_output; /* If not, `output` is a.out. */
    struct linker_options linker;
};

/* `given` ends with NULL. The dialect is a guess, which running the command may prove wrong. */
int link_command_read(struct context *ctx, const char *const *given, struct link_command *command);
int link_command_reread(struct context *ctx, struct link_command *command, enum dialect dialect);

/* Each appends an option to a command, in the way that the command's program takes it. */
void link_command_tell_linker(struct context *ctx, const struct link_command *command,
                              string_vec *words, const char *option);
void link_command_tell_compiler(struct context *ctx, const struct link_command *command,
                                string_vec *words, const char *option);

#endif
