/* Files that were compiled with ASan in part. That code and ASan's own runtime read and write
 * shadow memory, which has no shadow, so they must get no checks; and their globals already have
 * redzones, or are not the program's. */
#ifndef ANALYZE_KNOWN_SANITIZER_H
#define ANALYZE_KNOWN_SANITIZER_H

#include "analyze/refs/references.h"
#include "records/asan.h"

struct sanitized {
    bool uses_asan;                                /* If not, the rest is empty. */
    bool *is_runtime_function, *is_runtime_object; /* Part of a runtime that is linked in. */
    bool *is_instrumented;                         /* By the head of a family. */
    asan_global_vec globals;
};

/* Whether a symbol belongs to the runtime of any sanitizer. `name` may be NULL. */
bool is_sanitizer_name(const char *name);

int find_sanitized(const struct code *code, const reference_vec *references,
                   struct sanitized *sanitized);

#endif
