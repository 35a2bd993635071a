/* Reaches what ASan's library has no interface for, through the names in its file's symbol table. A
 * library that is stripped, or has other names, stays as it is. */
#ifndef RUNTIME_ASAN_INTERNALS_H
#define RUNTIME_ASAN_INTERNALS_H

#include "runtime/asan/scope.h"

#pragma GCC visibility push(hidden)

/* Finds the functions for guard_forks(), and turns off the warning of printf's wrapper. */
void read_internals(const struct module *asan, const struct module *libc);

#pragma GCC visibility pop

#endif
