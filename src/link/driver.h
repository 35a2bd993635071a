/* What a command will do, learnt by asking its compiler driver, and how to keep the objects that
 * the driver would delete. */
#ifndef LINK_DRIVER_H
#define LINK_DRIVER_H

#include "link/command.h"
#include "link/programs.h"
#include "support/process.h"

/* Where in the temporary directory the objects of a compile or of link-time optimization end up. */
#define KEPT_FOLDER "kept"

struct driver {
    struct context *ctx;
    const struct link_command *command;
    const struct temp_dir *temp_dir;

    enum driver_kind kind;
    const char *linker; /* The program that it runs last, or NULL if it does not link. */
    bool compiles, is_position_independent;
    bool splits_addresses; /* The target's instructions hold an address in parts. */
    bool is_fragile;       /* The linker is gold or mold. */
    bool uses_llvm;        /* The linker can compile LLVM bitcode. */
};

/* Fills in the rest from the first three members. */
int driver_probe(struct driver *driver);

/* Runs the command with further options: the user's own override `defaults`, and `overrides`
 * override those. */
int driver_run(const struct driver *driver, const string_vec *defaults, const string_vec *overrides,
               struct process *process);

/* Adds the options that leave every temporary object in KEPT_FOLDER. */
int driver_keep_objects(const struct driver *driver, string_vec *defaults, string_vec *overrides);

/* The toolchain's own copy of a program such as strip. */
int driver_find_program(const struct driver *driver, const char *name, const char **path);

#endif
