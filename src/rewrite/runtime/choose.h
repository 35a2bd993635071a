/* The runtimes, as the rewriter sees them: one row each, beside one file in runtime/. */
#ifndef REWRITE_RUNTIME_CHOOSE_H
#define REWRITE_RUNTIME_CHOOSE_H

#include "layout/plan.h"
#include "rewrite/base/options.h"
#include "runtime/abi.h"

enum asan_use {
    ASAN_UNUSED,
    ASAN_IF_PRESENT,
    ASAN_NEEDED,
};

struct runtime_kind {
    const char *name;
    enum shadow_kind shadow; /* SHADOW_NONE when it has no use for checks. */
    enum asan_use asan;
    bool has_guards;
    uint64_t workspace, workspace_per_entry; /* The zeroed bytes that it needs. */
};

struct runtime_choice {
    const struct runtime_kind *kind;
    const uint8_t *image; /* Starts with struct runtime_config. */
    const char *library;  /* The path of the ASan library to load, or NULL. */
    const char *needed;   /* The DT_NEEDED entry to add for it, or NULL. */
    const char *folder;   /* To add to the search path for it, or NULL. */
    const char *why;      /* Why the default is not asan, or NULL. */
    const char *preload;  /* For a library: what a plain host must have in LD_PRELOAD, or NULL. */
    enum guards guards;
};

#define OPTIONS_HOOK "__asan_default_options"
#define FUZZER_DEATH_HOOK "_ZN6fuzzer6Fuzzer19StaticDeathCallbackEv"
/* The functions that the dynamic loader allocates with. */
extern const char *const allocator_names[4];

/* Refuses the options that are wrong whatever the file. */
int runtime_check_options(struct context *ctx, const struct rewrite_options *options);
int runtime_choose(const struct input *input, const struct rewrite_options *options,
                   struct runtime_choice *choice);

/* From images.c. NULL if this build has no such image. */
const uint8_t *runtime_image(const char *arch, const char *backend);

/* From find_asan.c. Whether parts of a file were compiled with ASan. */
bool asan_is_built_in(const struct image *image);
/* Sets `library`, `needed` and `folder`, or fails with the package to install. */
int asan_library_find(const struct input *input, const char *given, struct runtime_choice *choice);

#endif
