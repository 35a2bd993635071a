/* A report is an operation's result with the functions that show it. Views print every name from
 * a binary or a command line through text_printable() or json_text(). */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>

#include "support/bytes.h"
#include "support/tree.h"

struct text_style {
    unsigned columns; /* 0 for no limit. */
    bool colour;
};

struct view {
    const char *kind; /* The "kind" member of the JSON form. */
    void (*text)(struct buffer *out, const void *result, const struct text_style *style);
    /* Adds members to `root`, which already has "kind" and "version". */
    void (*json)(struct context *ctx, json_t *root, const void *result);
    void (*html)(struct buffer *out, const void *result); /* NULL when there is no such form. */
};

struct postsan_report {
    const struct view *view;
    const void *result;
    size_t findings, failures;
};

/* The version of every JSON document. Members are added without raising it. */
#define JSON_FORMAT_VERSION 1

/* The report's JSON document, which the context owns. */
json_t *report_json(struct context *ctx, const struct view *view, const void *result);
void json_write(struct buffer *out, const json_t *value, size_t flags);

/* A printable string, or null for NULL. */
json_t *json_text(struct context *ctx, const char *text);
/* "0x..." strings, since JSON numbers lose bits past 2^53. */
json_t *json_address(uint64_t address);
/* Sixteen hexadecimal digits. */
json_t *json_hash(uint64_t hash);

/* These take over `value` and return it, so a new container can be filled afterwards. */
json_t *json_put(struct context *ctx, json_t *object, const char *key, json_t *value);
json_t *json_add(struct context *ctx, json_t *array, json_t *value);

/* The member "failures": each one's path and message. */
void json_put_failures(struct context *ctx, json_t *root, const tree_failure_vec *list);

#endif
