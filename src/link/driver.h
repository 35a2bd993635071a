/* What a command will do, learnt by asking its compiler driver and its linker. */
#ifndef LINK_DRIVER_H
#define LINK_DRIVER_H

#include "link/command.h"
#include "support/process.h"

struct driver {
    struct context *ctx;
    struct link_command *command;
    const struct temp_dir *temp_dir;

    /* The command that takes questions: `command`, or the one with which nvcc would link. */
    const struct link_command *host;
    enum driver_kind kind; /* Of the host. */
    const char *linker;    /* The program that it runs last, or NULL if it does not link. */
    enum linker_kind linker_kind;
    /* What the linker will get, whichever script, spec file or spelling it comes from. */
    struct linker_options options;
    bool has_temporaries, is_position_independent;
    bool splits_addresses; /* The target's instructions hold an address in parts. */
    bool uses_llvm;        /* The linker can compile LLVM bitcode. */
};

/* Fills in the rest from the first three members, and reads the command again if it turns out to
 * be of another dialect. */
int driver_probe(struct driver *driver);

/* Runs the command with further options: the user's own override `defaults`, and `overrides`
 * override those. */
int driver_run(const struct driver *driver, const string_vec *defaults, const string_vec *overrides,
               struct process *process);

/* The toolchain's own copy of a program such as strip. */
int driver_find_program(const struct driver *driver, const char *name, const char **path);

#endif
