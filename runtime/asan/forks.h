/* A child would wait for ever on a lock of ASan's that another thread held at the fork. From LLVM
 * 18 on, the library takes most of its locks around a fork, but not those of its quarantine. */
#ifndef RUNTIME_ASAN_FORKS_H
#define RUNTIME_ASAN_FORKS_H

#include "runtime/asan/scope.h"

#pragma GCC visibility push(hidden)

/* Has every fork take the locks. It comes after read_internals(). */
void guard_forks(const struct module *asan, const struct module *libc, struct scope all);

#pragma GCC visibility pop

#endif
