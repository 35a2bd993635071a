#include "report/explain.h"

#include <inttypes.h>

#include "records/note.h"
#include "report/summary.h"
#include "report/table.h"
#include "support/text.h"

/* NULL for a global that nothing guards. */
static const char *evidence_of(const struct global_result *global)
{
    if (global->is_inferred)
        return "inferred";
    return global->redzone || global->group != NO_GROUP ? "exact" : NULL;
}

static const char *placement_of(const struct global_result *global)
{
    return placement_name(global->group != NO_GROUP);
}

/* The means by which an overflow of a global is caught. */
static string_vec catches_of(struct context *ctx, const struct global_result *global)
{
    string_vec means = {0};
    if (global->redzone)
        PUSH(ctx, &means, "redzone");
    if (global->has_bounds)
        PUSH(ctx, &means, "index");
    if (global->has_pointer_bounds) {
        PUSH(ctx, &means, "pointer");
        PUSH(ctx, &means, "libc");
    }
    return means;
}

static const char *catches_text(struct context *ctx, const struct global_result *global)
{
    struct buffer text = {.ctx = ctx};
    string_vec means = catches_of(ctx, global);
    EACH(const char *const, name, &means)
        buffer_printf(&text, "%s%s", text.size ? "," : "", *name);
    return text.size ? buffer_text(&text) : "nothing";
}

static void put_cell(struct table *table, const char *text)
{
    table_cell(table, TINT_NONE, text ? text_printable(table->ctx, text) : "");
}

static void cause_cells(struct table *table, const struct cause *cause)
{
    put_cell(table, cause->reason.code);
    put_cell(table, cause->site
                        ? context_format(table->ctx, "%s (%#" PRIx64 ")", cause->place, cause->site)
                        : cause->detail);
}

static void text_globals(struct buffer *out, const struct explanation *explanation,
                         const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "NAME", .elastic = true},
        {.title = "SIZE", .right = true},
        {.title = "SLACK", .right = true},
        {.title = "SECTION", .spare = 2},
        {.title = "SOURCE", .spare = 3},
        {.title = "STATE"},
        {.title = "PLACEMENT"},
        {.title = "CATCHES"},
        {.title = "EVIDENCE", .spare = 1},
        {.title = "REASON"},
        {.title = "CAUSE", .elastic = true},
        {0},
    };
    static const enum tint tints[] = {TINT_GREEN, TINT_YELLOW, TINT_RED};
    struct table table = {.ctx = out->ctx, .columns = columns};
    EACH(const struct global_result, global, &explanation->globals) {
        put_cell(&table, global->name);
        put_cell(&table, context_format(out->ctx, "%" PRIu64, global->size));
        put_cell(&table, global->slack == NO_SLACK
                             ? NULL
                             : context_format(out->ctx, "%" PRIu64, global->slack));
        put_cell(&table, global->section);
        put_cell(&table, global->source);
        table_cell(&table, tints[global->state], state_name(global->state));
        put_cell(&table, placement_of(global));
        put_cell(&table, catches_text(out->ctx, global));
        put_cell(&table, evidence_of(global));
        cause_cells(&table, &global->cause);
    }
    table_write_titled(out, "Globals", &table, style);
}

static void text_functions(struct buffer *out, const struct explanation *explanation,
                           const struct text_style *style)
{
    static const struct column columns[] = {
        {.title = "NAME", .elastic = true},
        {.title = "SIZE", .right = true},
        {.title = "STATE"},
        {.title = "REASON"},
        {.title = "CAUSE", .elastic = true},
        {0},
    };
    struct table table = {.ctx = out->ctx, .columns = columns};
    EACH(const struct function_result, function, &explanation->functions) {
        put_cell(&table, function->name);
        put_cell(&table, context_format(out->ctx, "%" PRIu64, function->size));
        put_cell(&table, !function->is_checked         ? "unchecked"
                         : function->cause.reason.code ? "partly checked"
                                                       : "checked");
        cause_cells(&table, &function->cause);
    }
    table_write_titled(out, "Functions", &table, style);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct explanation *explanation = result;
    summary_view.text(out, explanation->summary, style);
    text_globals(out, explanation, style);
    text_functions(out, explanation, style);
    if (explanation->reasons.count)
        buffer_printf(out, "\n");
    EACH(const struct reason_result, words, &explanation->reasons) {
        write_line(out, style, TINT_NONE,
                   context_format(out->ctx, "%s: %s%s%s.", words->code, words->text,
                                  words->remedy ? "; " : "", words->remedy ? words->remedy : ""));
    }
}

static void json_cause(struct context *ctx, json_t *parent, const struct cause *cause)
{
    json_t *to = json_put(ctx, parent, "reason", cause->reason.code ? json_object() : json_null());
    if (!cause->reason.code)
        return;
    json_put(ctx, to, "code", json_string(cause->reason.code));
    json_put(ctx, to, "text", json_text(ctx, cause->detail ? cause->detail : cause->reason.text));
    json_put(ctx, to, "address", cause->site ? json_address(cause->site) : json_null());
    json_put(ctx, to, "place", json_text(ctx, cause->place));
    json_put(ctx, to, "remedy", json_text(ctx, cause->reason.remedy));
}

static void json_defence(struct context *ctx, json_t *to, const struct global_result *global)
{
    string_vec means = catches_of(ctx, global);
    json_put(ctx, to, "redzone", json_integer((json_int_t)global->redzone));
    json_put(ctx, to, "lent", json_boolean(global->is_lent));
    json_t *list = json_put(ctx, to, "catches", json_array());
    EACH(const char *const, name, &means)
        json_add(ctx, list, json_string(*name));
    list = json_put(ctx, to, "bounded_references", json_array());
    EACH(const uint64_t, site, &global->bounded_references)
        json_add(ctx, list, json_address(*site));
}

static void json_global(struct context *ctx, json_t *to, const struct global_result *global)
{
    json_put(ctx, to, "name", json_text(ctx, global->name));
    json_put(ctx, to, "symbol", json_text(ctx, global->symbol));
    json_put(ctx, to, "address", json_address(global->address));
    json_put(ctx, to, "size", json_integer((json_int_t)global->size));
    json_put(ctx, to, "section", json_text(ctx, global->section));
    json_put(ctx, to, "source", json_text(ctx, global->source));
    json_put(ctx, to, "state", json_string(state_name(global->state)));
    json_put(ctx, to, "placement", json_string(placement_of(global)));
    json_put(ctx, to, "evidence", json_text(ctx, evidence_of(global)));
    json_put(ctx, to, "group",
             global->group == NO_GROUP ? json_null() : json_integer(global->group));
    json_defence(ctx, to, global);
    json_put(ctx, to, "slack",
             global->slack == NO_SLACK ? json_null() : json_integer((json_int_t)global->slack));
    json_cause(ctx, to, &global->cause);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct explanation *explanation = result;
    summary_view.json(ctx, root, explanation->summary);
    json_t *globals = json_put(ctx, root, "globals", json_array());
    EACH(const struct global_result, global, &explanation->globals)
        json_global(ctx, json_add(ctx, globals, json_object()), global);
    json_t *functions = json_put(ctx, root, "functions", json_array());
    EACH(const struct function_result, function, &explanation->functions) {
        json_t *to = json_add(ctx, functions, json_object());
        json_put(ctx, to, "name", json_text(ctx, function->name));
        json_put(ctx, to, "address", json_address(function->address));
        json_put(ctx, to, "size", json_integer((json_int_t)function->size));
        json_put(ctx, to, "checked", json_boolean(function->is_checked));
        json_cause(ctx, to, &function->cause);
    }
}

const struct view explain_view = {.kind = "explain", .text = text, .json = json};
