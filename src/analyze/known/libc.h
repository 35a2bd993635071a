/* What is known of the C and C++ libraries' functions, by name, which may be NULL. */
#ifndef ANALYZE_KNOWN_LIBC_H
#define ANALYZE_KNOWN_LIBC_H

#include <stdbool.h>

bool libc_never_returns(const char *name);

#endif
