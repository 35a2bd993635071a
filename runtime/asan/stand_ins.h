/* Functions that come before some of ASan's wrappers, where those differ from the real ones. */
#ifndef RUNTIME_ASAN_STAND_INS_H
#define RUNTIME_ASAN_STAND_INS_H

#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

/* The stand-in for a wrapper, or 0 if it has none. It will call `wrapper` or `real`. */
uint64_t stand_in_for(const char *name, uint64_t wrapper, uint64_t real);

/* The loader keeps pointers to these four that cannot be bound again, so the executable exports
 * them. They call through the slots from IMPORT_MALLOC on. */
void *runtime_malloc(size_t size);
void *runtime_calloc(size_t count, size_t size);
void *runtime_realloc(void *block, size_t size);
void runtime_free(void *block);

/* Stands in for a function that every file compiled with ASan calls from its constructor. */
void notice_compiled_asan(void);

#pragma GCC visibility pop

#endif
