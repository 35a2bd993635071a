/* A program's own limit on its address space or data would count ASan's terabytes of shadow, and so
 * fail every later mapping. It is kept from the kernel until the program executes another. */
#ifndef RUNTIME_ASAN_LIMITS_H
#define RUNTIME_ASAN_LIMITS_H

#include "runtime/asan/scope.h"

#pragma GCC visibility push(hidden)

/* Puts stand-ins in the place of libc's functions for limits, and of its exec family. */
void hold_back_limits(const struct module *libc);
bool limits_are_held_back(void);

static inline bool exceeds_limits(uint64_t size)
{
    const uint64_t least = runtime_state()->limits.least;
    return least && size > least && limits_are_held_back();
}

#pragma GCC visibility pop

#endif
