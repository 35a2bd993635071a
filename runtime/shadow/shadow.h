/* The two shadows that checked code can test: AddressSanitizer's, and one of the file's own. Their
 * functions are those of a back end. */
#ifndef RUNTIME_SHADOW_SHADOW_H
#define RUNTIME_SHADOW_SHADOW_H

#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

void asan_poison(void);
void asan_unpoison(void);
void asan_report(const struct violation *violation);

/* It is unmapped with the data that it describes, and so needs no unpoisoning. */
void own_poison(void);
void own_report(const struct violation *violation);

/* From each architecture's vectors.S. It calls `work`, and keeps the vector and floating-point
 * registers. `hardware` is the value of AT_HWCAP. */
void call_keeping_vectors(const struct violation *violation,
                          void (*work)(const struct violation *violation), uint64_t hardware);

/* Another constructor may have started a thread, whose checks open on `start` or on `size`. */
static inline void open_window(uint64_t start, uint64_t size, uint64_t shadow)
{
    struct runtime_window *window = &runtime_state()->window;
    window->shadow = shadow;
    __atomic_store_n(&window->start, start, __ATOMIC_RELEASE);
    __atomic_store_n(&window->size, size, __ATOMIC_RELEASE);
}

#pragma GCC visibility pop

#endif
