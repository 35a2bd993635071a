/* What a rewrite did or would do, as plain data for reports. All of it belongs to the rewrite's
 * context. A string is NULL where there is nothing to say. */
#ifndef REWRITE_RESULT_H
#define REWRITE_RESULT_H

#include "support/tree.h"

enum result_state {
    STATE_PROTECTED,
    STATE_GROUPED,
    STATE_PINNED,
    STATE_COUNT,
};

struct rewrite_totals {
    size_t globals[STATE_COUNT];
    size_t moved, inferred; /* Of the protected ones. */
    size_t bounded;         /* Of the others. */
    size_t curable;         /* Globals that exact evidence would protect. */
    struct {
        size_t with_redzone, with_bounds; /* The second have no redzone. */
        size_t in_ranges;                 /* Only ranges given to the C library are checked. */
    } literals;                           /* They are not among the globals. */
    size_t thread_locals; /* With bounds where their address is evident. Nor are these. */
    size_t functions, checked;
    uint64_t code, checked_code;
};

struct guard_totals {
    bool are_used, are_before;
    size_t count;
    size_t loose;   /* Guard pages with slack between them and their global. */
    uint64_t slack; /* All of that, in bytes. */
};

struct kept_section {
    const char *name, *reason;
};

/* A --require pattern that a global does not meet, or that matches none. */
struct unmet_result {
    const char *pattern;
    const char *global; /* NULL if none matches. */
    enum result_state state;
    const char *why;
};
typedef VEC(struct unmet_result) unmet_result_vec;

struct rewrite_result {
    const char *input, *output; /* No output after a mere analysis. */
    bool is_stripped, is_in_place;
    bool finds_nothing; /* It names no global, and its runtime knows of no heap. */
    struct {
        const char *name;
        const char *library; /* The ASan library that it loads. */
        const char *why;     /* Why the default is not asan. */
        bool has_checks;
        const char *preload; /* What a host without ASan must preload, or NULL. */
    } runtime;
    struct rewrite_totals totals;
    struct guard_totals guards;
    const char *evidence_remedy; /* How to get exact evidence. */
    VEC(struct kept_section) kept;
    unmet_result_vec unmet;
    string_vec unchecked_libraries; /* Listed only after a rewrite in place. */
    uint64_t input_size, input_memory, output_size, output_memory;
    size_t check_count;
};

struct batch_file {
    const char *path, *runtime;
    struct rewrite_totals totals;
    bool is_stripped;
};

struct left_file {
    const char *path, *why;
};

/* What a rewrite of several files did. */
struct batch_result {
    VEC(struct batch_file) files;
    VEC(struct left_file) left;
    tree_failure_vec failures;
    string_vec unchecked_libraries;
    unmet_result_vec unmet;
};

/* A reason in general. */
struct reason_result {
    const char *code, *text, *remedy;
};

/* Why one global or function is not fully protected. The code is NULL if it is. */
struct cause {
    struct reason_result reason;
    const char *detail; /* Replaces the reason's general text. */
    uint64_t site;      /* The instruction or pointer at fault, or 0. */
    const char *place;  /* The same, as a name and an offset. */
};

#define NO_GROUP UINT32_MAX
#define NO_SLACK UINT64_MAX

struct global_result {
    const char *name, *symbol, *section, *source;
    uint64_t address, size, redzone;
    uint64_t slack; /* Between it and its guard page, or NO_SLACK. */
    uint32_t group; /* NO_GROUP if it stays in place. */
    enum result_state state;
    bool has_bounds, has_pointer_bounds, is_lent, is_inferred;
    /* The instructions whose address is taken to mean it before any access shows so. */
    address_vec bounded_references;
    struct cause cause;
};

struct function_result {
    const char *name;
    uint64_t address, size;
    bool is_checked; /* With a cause, only in part. */
    struct cause cause;
};

/* Only `explain` asks for this, since it costs a demangled name for each row. */
struct explanation {
    const struct rewrite_result *summary;
    VEC(struct global_result) globals;
    VEC(struct function_result) functions;
    VEC(struct reason_result) reasons; /* Each one that the rows give, once. */
};

#endif
