/* What a linker's options ask for, as far as it bears on the evidence or the output. */
#ifndef LINK_OPTIONS_H
#define LINK_OPTIONS_H

#include "support/vec.h"

/* These would take away what the rewrite reads, so they wait until it is done. */
struct stripping {
    bool all, debug, locals;
    const char *retained; /* The file that --retain-symbols-file names. */
};

struct linker_options {
    bool makes_no_image; /* It links partially, writes no ELF, or answers a query. */
    const char *output;  /* May be NULL. */
    const char *map;     /* Where the user wants a map, or NULL. */
    bool prints_map;     /* Asking for a map file would take text away from its standard output. */
    bool has_script;
    bool collects, folds; /* --gc-sections and --icf */
    bool emits_relocs;
    bool omits_section_headers;
    struct stripping strips;

    const char *awaiting; /* The option whose value comes next. */
};

/* Takes the linker's next word, and returns whether that belongs to an option of `strips`. */
bool linker_options_read(struct linker_options *options, const char *word);

#endif
