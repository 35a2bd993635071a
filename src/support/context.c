#include "support/context.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/vec.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    LEAST_PAGE_SIZE = 4096,
    MESSAGE_SIZE = 2048,
};

/* The header of every heap block; the ring lets a block be resized or freed on its own. */
struct block {
    _Alignas(max_align_t) struct block *next;
    struct block *previous;
};

struct cleanup {
    struct cleanup *next;
    void (*release)(void *);
    void *resource;
};

struct context {
    struct context *root; /* Itself, unless this is a child. */
    struct block blocks;
    char *spare; /* The unused rest of the newest chunk. */
    size_t spare_size;
    struct cleanup *cleanups;
    struct cleanup in_parent;
    struct context *parent;
    jmp_buf *escape;
    struct settings settings;
    VEC(const char *) warnings;
    char error[MESSAGE_SIZE];
};

struct context *context_new(void)
{
    struct context *ctx = calloc(1, sizeof *ctx);
    if (ctx) {
        ctx->root = ctx;
        ctx->blocks.next = ctx->blocks.previous = &ctx->blocks;
    }
    return ctx;
}

static void release_context(void *resource)
{
    struct context *ctx = resource;
    while (ctx->cleanups) {
        struct cleanup cleanup = *ctx->cleanups;
        ctx->cleanups = cleanup.next;
        cleanup.release(cleanup.resource);
    }
    for (struct block *block = ctx->blocks.next, *next; block != &ctx->blocks; block = next) {
        next = block->next;
        free(block);
    }
    free(ctx);
}

void context_free(struct context *ctx)
{
    if (!ctx)
        return;
    if (ctx->parent) {
        struct cleanup **link = &ctx->parent->cleanups;
        while (*link != &ctx->in_parent)
            link = &(*link)->next;
        *link = ctx->in_parent.next;
    }
    release_context(ctx);
}

struct context *context_child(struct context *parent)
{
    struct context *child = context_new();
    if (!child)
        context_out_of_memory(parent);
    child->root = parent->root;
    child->parent = parent;
    child->in_parent = (struct cleanup){parent->cleanups, release_context, child};
    parent->cleanups = &child->in_parent;
    return child;
}

struct context *context_for_thread(struct context *parent)
{
    struct context *child = context_child(parent);
    child->root = child;
    return child;
}

void context_adopt(struct context *child)
{
    child->root = child->parent->root;
    for (const struct cleanup *cleanup = child->cleanups; cleanup; cleanup = cleanup->next)
        if (cleanup->release == release_context)
            context_adopt(cleanup->resource);
}

int context_run(struct context *ctx, task_fn *work, void *argument)
{
    jmp_buf escape;
    jmp_buf *outer = ctx->root->escape;
    if (setjmp(escape)) {
        ctx->root->escape = outer;
        return fail(ctx, ERR_MEMORY, "out of memory");
    }
    ctx->root->escape = &escape;
    int status = work(ctx, argument);
    ctx->root->escape = outer;
    return status;
}

_Noreturn void context_out_of_memory(struct context *ctx)
{
    longjmp(*ctx->root->escape, 1);
}

static void *link_block(struct context *ctx, struct block *block)
{
    block->next = ctx->blocks.next;
    block->previous = &ctx->blocks;
    block->next->previous = block->previous->next = block;
    return block + 1;
}

static size_t checked_size(struct context *ctx, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 4 / size)
        context_out_of_memory(ctx);
    return count * size;
}

static void *try_alloc(struct context *ctx, size_t size)
{
    size_t rounded = (size + sizeof(struct block)) & ~(sizeof(struct block) - 1);
#ifdef __SANITIZE_ADDRESS__
    bool alone = true; /* Gives each allocation redzones of its own. */
#else
    bool alone = rounded > CHUNK_SIZE / 8;
#endif
    if (alone || rounded > ctx->spare_size) {
        struct block *block = calloc(1, sizeof *block + (alone ? size : CHUNK_SIZE));
        if (!block)
            return NULL;
        if (alone)
            return link_block(ctx, block);
        ctx->spare = link_block(ctx, block);
        ctx->spare_size = CHUNK_SIZE;
    }
    ctx->spare += rounded;
    ctx->spare_size -= rounded;
    return ctx->spare - rounded;
}

void *context_alloc(struct context *ctx, size_t count, size_t size)
{
    void *memory = try_alloc(ctx, checked_size(ctx, count, size));
    if (!memory)
        context_out_of_memory(ctx);
    return memory;
}

void *context_alloc_touched(struct context *ctx, size_t count, size_t size)
{
    volatile char *memory = context_alloc(ctx, count, size);
    for (size_t at = 0; at < count * size; at += LEAST_PAGE_SIZE)
        memory[at] = 0;
    return (void *)memory;
}

void *context_resize(struct context *ctx, void *memory, size_t count, size_t size)
{
    size_t total = checked_size(ctx, count, size);
    struct block *old = memory ? (struct block *)memory - 1 : NULL;
    if (!total) {
        if (old) {
            old->next->previous = old->previous;
            old->previous->next = old->next;
        }
        free(old);
        return NULL;
    }
    struct block *block = realloc(old, sizeof *block + total);
    if (!block)
        context_out_of_memory(ctx);
    if (!memory)
        return link_block(ctx, block);
    block->next->previous = block->previous->next = block;
    return block + 1;
}

void context_defer(struct context *ctx, void (*release)(void *), void *resource)
{
    struct cleanup *cleanup = try_alloc(ctx, sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        context_out_of_memory(ctx);
    }
    *cleanup = (struct cleanup){ctx->cleanups, release, resource};
    ctx->cleanups = cleanup;
}

void *context_copy(struct context *ctx, const void *bytes, size_t size)
{
    void *copy = context_alloc(ctx, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *context_format(struct context *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = context_alloc(ctx, size ? size : 1, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void context_set_error(struct context *ctx, const char *format, ...)
{
    char message[MESSAGE_SIZE]; /* The arguments may include the previous error. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(ctx->root->error, message, strlen(message) + 1);
}

const char *context_error(const struct context *ctx)
{
    return ctx->root->error;
}

void context_warn(struct context *ctx, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *kept = context_copy(ctx->root, message, strlen(message) + 1);
    PUSH(ctx->root, &ctx->root->warnings, kept);
}

const char *context_warning(const struct context *ctx, size_t index)
{
    return index < ctx->root->warnings.count ? ctx->root->warnings.at[index] : NULL;
}

struct settings *context_settings(struct context *ctx)
{
    return &ctx->root->settings;
}

void context_progress(struct context *ctx, const char *stage, uint64_t done, uint64_t total)
{
    const struct settings *settings = context_settings(ctx);
    if (settings->on_progress)
        settings->on_progress(settings->progress_data, stage, done, total);
}
