/* A context owns everything that one piece of work allocates or opens, and holds its error.
 *
 * Allocation never returns NULL: when memory runs out, control leaves through context_run(). That
 * is safe because nothing is owned by a stack frame. Every other failure is a returned status. */
#ifndef SUPPORT_CONTEXT_H
#define SUPPORT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The same values as the public enum postsan_status. */
enum {
    ERR_MEMORY = -1,
    ERR_IO = -2,
    ERR_MALFORMED = -3,
    ERR_UNSUPPORTED = -4,
    ERR_USAGE = -5,
    ERR_LIMIT = -6,
    ERR_INTERNAL = -7,
};

/* Returns from the calling function when a step fails. */
#define TRY(step)                \
    do {                         \
        int try_status = (step); \
        if (try_status)          \
            return try_status;   \
    } while (0)

struct context;

/* Returns NULL when out of memory. */
struct context *context_new(void);
void context_free(struct context *ctx);

/* A scratch context for short-lived work. It reports errors and warnings through its parent, and
 * goes with the parent unless context_free() takes it earlier. */
struct context *context_child(struct context *parent);

/* The same for another thread to use: it shares nothing, and needs a context_run() of its own. */
struct context *context_for_thread(struct context *parent);
/* Makes it a plain child, once that thread is done. */
void context_adopt(struct context *child);

/* Calls `work`, and returns its status or ERR_MEMORY. */
typedef int task_fn(struct context *ctx, void *argument);
int context_run(struct context *ctx, task_fn *work, void *argument);
_Noreturn void context_out_of_memory(struct context *ctx);

/* Calls `release` when the context is freed, in reverse order of registration. */
void context_defer(struct context *ctx, void (*release)(void *), void *resource);

/* Zeroed memory that lives as long as the context. */
void *context_alloc(struct context *ctx, size_t count, size_t size);
#define NEW(ctx, type, count) ((type *)context_alloc(ctx, count, sizeof(type)))
/* The same for a large table that is read before it is written. Each fresh page of it would fault
 * twice, and the second fault interrupts every other thread. */
void *context_alloc_touched(struct context *ctx, size_t count, size_t size);
#define NEW_TOUCHED(ctx, type, count) ((type *)context_alloc_touched(ctx, count, sizeof(type)))

/* Like realloc, for blocks that grow; start from NULL. A size of 0 frees the block. */
void *context_resize(struct context *ctx, void *block, size_t count, size_t size);

void *context_copy(struct context *ctx, const void *bytes, size_t size);
char *context_format(struct context *ctx, const char *format, ...) PRINTF_LIKE(2);

/* Records the error and yields `status`. A message names the file, the cause and the remedy. */
#define fail(ctx, status, ...) (context_set_error(ctx, __VA_ARGS__), (status))
void context_set_error(struct context *ctx, const char *format, ...) PRINTF_LIKE(2);
const char *context_error(const struct context *ctx);

void context_warn(struct context *ctx, const char *format, ...) PRINTF_LIKE(2);
/* Returns NULL past the last warning. */
const char *context_warning(const struct context *ctx, size_t index);

/* How the work is to be done; a context shares them with its children. */
struct settings {
    unsigned threads; /* 0 follows the number of processors. */
    void (*on_progress)(void *data, const char *stage, uint64_t done, uint64_t total);
    void *progress_data;
};
struct settings *context_settings(struct context *ctx);

/* `stage` is a few words such as "reading code". A `total` of 0 stands for an unknown one. */
void context_progress(struct context *ctx, const char *stage, uint64_t done, uint64_t total);

#endif
