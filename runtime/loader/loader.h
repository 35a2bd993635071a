/* The audit library of `postsan run`, which has glibc's loader map cached copies in place of a
 * program and its libraries. See rtld-audit(7).
 *
 * The kernel starts the original program, so /proc/self/exe and $ORIGIN are its own. The loader
 * brings in this library before any other. That first instance maps the program's copy over the
 * original, and starts a fresh loader on it. A second instance then serves that loader.
 *
 * The loader holds its lock during each call, so nothing here needs one. */
#ifndef RUNTIME_LOADER_LOADER_H
#define RUNTIME_LOADER_LOADER_H

#include <link.h>
#include <linux/limits.h>

#include "runtime/loader/protocol.h"
#include "runtime/loader/system.h"

/* What the helper has said of one file. */
struct answer {
    struct answer *next;
    uint64_t stamp;
    const char *copy; /* NULL if the file runs as it is. */
};

typedef int module_visitor(struct dl_phdr_info *module, size_t size, void *data);
typedef int module_iterator(module_visitor *visit, void *data);

/* What the first instance hands to the second. */
struct session {
    const char *settings;
    const char *audit, *helper;
    const char *helper_environment[MOST_HELPER_VARIABLES + 1];
    bool traces_children, has_asan;
    struct answer *answers;   /* The newest first. */
    uint64_t tls_size;        /* Of the files in the last plan. */
    const char *program_copy; /* Or NULL. */
    /* The first instance's call_iterator(). */
    int (*call_from_outside)(module_iterator *iterate, module_visitor *visit, void *data);
};
extern struct session session;

/* The vectors that a program starts with. */
struct start {
    char **arguments, **environment;
    Elf64_auxv_t *auxiliary;
};

/* A file that the loader has mapped, or is about to. */
struct module {
    struct module *next;
    const struct link_map *map; /* NULL until it is mapped, and afterwards. */
    dev_t device;
    ino_t inode;
    const char *copy; /* Or NULL. */
    long pins[2];     /* Mappings that keep the original's inode and the copy from being reused. */
    char origin[PATH_MAX];
};

/* From environment.c. */
struct start start_of(char **arguments, char **environment);
/* The value of an entry, or 0. */
uint64_t auxiliary_value(const struct start *start, uint64_t type);
/* The last variable that starts with `prefix`, whole, or NULL. */
char *find_variable(const struct start *start, const char *prefix);
/* Fills in the session. Returns false if there are no settings. */
bool read_settings(const struct start *start);
/* Enters a loader with new vectors. `changes` replace entries of the auxiliary vector. */
_Noreturn void enter_loader(const struct start *start, uintptr_t entry, const Elf64_auxv_t *changes,
                            size_t change_count);
/* Returns false in the first instance. In the second, takes over the session and leaves the vectors
 * as the program should see them. */
bool resume_session(const struct start *start);

/* From helper.c. */
void read_plan(const char *plan);
const struct answer *find_answer(const struct stat *status);
/* Has the helper look at the file at `path`, and adds what it says to the session. `start` is for
 * a program, and otherwise NULL. Returns a pin on the file's copy, if it has one. */
long ask_helper(const char *kind, unsigned twin, const char *path, const struct start *start);
/* Opens a copy, which is safe from eviction while it is open or mapped. Negative if it is gone. */
long open_copy(const char *copy);
/* The same as a pin. */
long pin_copy(const char *copy);

/* From restart.c. Returns only if the program must run as it is, with the reason. */
const char *restart(const struct start *start);

/* From modules.c. The name that the loader should open in place of `name`. */
const char *modules_substitute(const char *name, const struct link_map *caller, bool is_searched);
void modules_opened(struct link_map *map);
void modules_closed(const struct link_map *map);
/* The copy of the module whose l_name this is, or NULL. */
const char *modules_copy_named(const char *name);

/* From symbolizer.c. */
int call_iterator(module_iterator *iterate, module_visitor *visit, void *data);
void redirect_symbolizer(const struct link_map *program, uint64_t page_size);

#endif
