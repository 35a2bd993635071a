/* What the unit tests share. Each is a program that exits 0 when its properties hold. Random input
 * comes from a fixed seed, which UNIT_SEED overrides. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <stdint.h>

#include "support/context.h"

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
_Noreturn void check_failed(const char *file, int line, const char *condition);

uint64_t random_word(void);
/* From 0 to `limit` - 1. */
uint64_t random_below(uint64_t limit);

/* Calls `property` `rounds` times, each time with a new context. */
void check_property(void (*property)(struct context *ctx), unsigned rounds);

#endif
