#include "report/explain.h"

#include <inttypes.h>

#include "analyze/input/names.h"
#include "layout/guards.h"
#include "report/summary.h"
#include "report/table.h"
#include "support/text.h"

static const struct doubt *doubt_of_function(const struct function *function)
{
    return function->unchecked.reason ? &function->unchecked : &function->skipped;
}

int explanation_select(const struct rewrite *rewrite, const char *glob,
                       struct explanation *explanation)
{
    struct context *ctx = rewrite->ctx;
    const struct program *program = &rewrite->program;
    *explanation = (struct explanation){.rewrite = rewrite};
    if (glob)
        explanation->objects = objects_matching(program, glob);
    for (uint32_t i = 0; !glob && i < program->objects.count; i++)
        PUSH(ctx, &explanation->objects, i);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const struct function *function = &program->functions.at[i];
        enum reason reason = doubt_of_function(function)->reason;
        if (glob ? function->name && name_matches(ctx, glob, function->name)
                 : reason && reason != REASON_NO_CHECKS)
            PUSH(ctx, &explanation->functions, i);
    }
    if (glob && !explanation->objects.count && !explanation->functions.count)
        return fail(ctx, ERR_USAGE, "%s: no global or function matches '%s'; try '*%s*'",
                    rewrite->input, glob, glob);
    return 0;
}

static const char *function_name(struct context *ctx, const struct function *function)
{
    return function->name ? text_demangled(ctx, function->name)
                          : context_format(ctx, "%#" PRIx64, function->start);
}

/* The instruction or pointer at an address, by the function, global or section that holds it. */
static const char *place_text(struct context *ctx, const struct program *program, uint64_t site)
{
    const struct function *function = function_at(program, site);
    const struct object *object = object_at(program, site);
    const struct section *section = image_section_at(program->image, site);
    if (function)
        return context_format(ctx, "%s+%#" PRIx64, function_name(ctx, function),
                              site - function->start);
    if (object)
        return context_format(ctx, "%s+%#" PRIx64, source_name(ctx, object->name),
                              site - object->start);
    return section ? context_format(ctx, "%s+%#" PRIx64, section->name, site - section->address)
                   : context_format(ctx, "%#" PRIx64, site);
}

/* NULL for a global that nothing guards. */
static const char *evidence_of(const struct rewrite *rewrite, uint32_t object)
{
    const struct defence *defence = &rewrite->protection.of[object];
    if (defence->is_inferred)
        return "inferred";
    return defence->redzone || rewrite->plan.group_of[object] != NONE ? "exact" : NULL;
}

static const char *placement_of(const struct plan *plan, uint32_t object)
{
    return placement_name(plan->group_of[object] != NONE);
}

/* The means by which an overflow of a global is caught. */
static string_vec catches_of(struct context *ctx, const struct defence *defence)
{
    string_vec means = {0};
    if (defence->redzone)
        PUSH(ctx, &means, "redzone");
    if (defence->has_bounds)
        PUSH(ctx, &means, "index");
    if (defence->has_pointer_bounds) {
        PUSH(ctx, &means, "pointer");
        PUSH(ctx, &means, "libc");
    }
    return means;
}

static const char *catches_text(struct context *ctx, const struct defence *defence)
{
    struct buffer text = {.ctx = ctx};
    string_vec means = catches_of(ctx, defence);
    EACH(const char *const, name, &means)
        buffer_printf(&text, "%s%s", text.size ? "," : "", *name);
    return text.size ? buffer_text(&text) : "nothing";
}

static void put_cell(struct table *table, const char *text)
{
    table_cell(table, TINT_NONE, text ? text_printable(table->ctx, text) : "");
}

static void doubt_cells(struct table *table, const struct program *program,
                        const struct doubt *doubt, bool *is_used)
{
    is_used[doubt->reason] = true;
    put_cell(table, doubt->reason ? reason_text(doubt->reason)->code : NULL);
    put_cell(table, doubt->site
                        ? context_format(table->ctx, "%s (%#" PRIx64 ")",
                                         place_text(table->ctx, program, doubt->site), doubt->site)
                        : doubt->detail);
}

static void text_globals(struct buffer *out, const struct explanation *explanation,
                         const struct text_style *style, bool *is_used)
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
    const struct plan *plan = &explanation->rewrite->plan;
    const struct program *program = plan->program;
    struct table table = {.ctx = out->ctx, .columns = columns};
    EACH(const uint32_t, index, &explanation->objects) {
        const struct object *object = &program->objects.at[*index];
        const struct doubt doubt = doubt_of(plan, *index);
        put_cell(&table, source_name(out->ctx, object->name));
        put_cell(&table, context_format(out->ctx, "%" PRIu64, object->end - object->start));
        uint64_t slack = guard_slack(plan, *index);
        put_cell(&table, slack == UINT64_MAX ? NULL : context_format(out->ctx, "%" PRIu64, slack));
        put_cell(&table, program->image->sections.at[object->section].name);
        put_cell(&table, source_file(program, object->file));
        const struct defence *defence = &explanation->rewrite->protection.of[*index];
        table_cell(&table, tints[defence->state], state_name(defence->state));
        put_cell(&table, placement_of(plan, *index));
        put_cell(&table, catches_text(out->ctx, defence));
        put_cell(&table, evidence_of(explanation->rewrite, *index));
        doubt_cells(&table, program, &doubt, is_used);
    }
    table_write_titled(out, "Globals", &table, style);
}

static void text_functions(struct buffer *out, const struct explanation *explanation,
                           const struct text_style *style, bool *is_used)
{
    static const struct column columns[] = {
        {.title = "NAME", .elastic = true},
        {.title = "SIZE", .right = true},
        {.title = "STATE"},
        {.title = "REASON"},
        {.title = "CAUSE", .elastic = true},
        {0},
    };
    const struct program *program = &explanation->rewrite->program;
    struct table table = {.ctx = out->ctx, .columns = columns};
    EACH(const uint32_t, index, &explanation->functions) {
        const struct function *function = &program->functions.at[*index];
        put_cell(&table, function_name(out->ctx, function));
        put_cell(&table, context_format(out->ctx, "%" PRIu64, function->end - function->start));
        put_cell(&table, function->unchecked.reason ? "unchecked"
                         : function->skipped.reason ? "partly checked"
                                                    : "checked");
        doubt_cells(&table, program, doubt_of_function(function), is_used);
    }
    table_write_titled(out, "Functions", &table, style);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct explanation *explanation = result;
    bool is_used[REASON_COUNT] = {false};
    summary_view.text(out, explanation->rewrite, style);
    text_globals(out, explanation, style, is_used);
    text_functions(out, explanation, style, is_used);
    const char *separator = "\n";
    for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        const struct reason_text *words = reason_text(reason);
        if (!is_used[reason])
            continue;
        buffer_printf(out, "%s", separator);
        separator = "";
        write_line(out, style, TINT_NONE,
                   context_format(out->ctx, "%s: %s%s%s.", words->code, words->text,
                                  words->remedy ? "; " : "", words->remedy ? words->remedy : ""));
    }
}

static void json_doubt(struct context *ctx, const struct program *program,
                       const struct doubt *doubt, json_t *object)
{
    const struct reason_text *words = reason_text(doubt->reason);
    json_put(ctx, object, "code", json_string(words->code));
    json_put(ctx, object, "text", json_text(ctx, doubt_text(doubt)));
    json_put(ctx, object, "address", doubt->site ? json_address(doubt->site) : json_null());
    json_put(ctx, object, "place",
             json_text(ctx, doubt->site ? place_text(ctx, program, doubt->site) : NULL));
    json_put(ctx, object, "remedy", json_text(ctx, words->remedy));
}

static void json_reason(struct context *ctx, json_t *parent, const struct program *program,
                        const struct doubt *doubt)
{
    if (doubt->reason)
        json_doubt(ctx, program, doubt, json_put(ctx, parent, "reason", json_object()));
    else
        json_put(ctx, parent, "reason", json_null());
}

/* By object: the instructions whose address is taken to mean it before any access shows so. */
static address_vec *find_bounded_references(struct context *ctx, const struct rewrite *rewrite)
{
    const struct bounds *bounds = &rewrite->bounds;
    address_vec *sites = NEW(ctx, address_vec, rewrite->program.objects.count);
    for (size_t i = 0; i < bounds->accesses.count; i++) {
        uint32_t global = bounds->checks.at[bounds->roots.count + i].global;
        if (global != NONE)
            PUSH(ctx, &sites[global],
                 rewrite->program.references.at[bounds->accesses.at[i].reference].site);
    }
    for (size_t i = 0; i < rewrite->program.objects.count; i++)
        addresses_sort(&sites[i]);
    return sites;
}

static void json_defence(struct context *ctx, json_t *to, const struct defence *defence,
                         const address_vec *references)
{
    string_vec means = catches_of(ctx, defence);
    json_put(ctx, to, "redzone", json_integer((json_int_t)defence->redzone));
    json_put(ctx, to, "lent", json_boolean(defence->is_lent));
    json_t *list = json_put(ctx, to, "catches", json_array());
    EACH(const char *const, name, &means)
        json_add(ctx, list, json_string(*name));
    list = json_put(ctx, to, "bounded_references", json_array());
    EACH(const uint64_t, site, references)
        json_add(ctx, list, json_address(*site));
}

static void json_global(struct context *ctx, json_t *to, const struct rewrite *rewrite,
                        uint32_t index, const address_vec *references)
{
    const struct plan *plan = &rewrite->plan;
    const struct defence *defence = &rewrite->protection.of[index];
    const struct program *program = plan->program;
    const struct object *object = &program->objects.at[index];
    const struct doubt doubt = doubt_of(plan, index);
    uint32_t group = plan->group_of[index];
    json_put(ctx, to, "name", json_text(ctx, source_name(ctx, object->name)));
    json_put(ctx, to, "symbol", json_text(ctx, object->name));
    json_put(ctx, to, "address", json_address(object->start));
    json_put(ctx, to, "size", json_integer((json_int_t)(object->end - object->start)));
    json_put(ctx, to, "section", json_text(ctx, program->image->sections.at[object->section].name));
    json_put(ctx, to, "source", json_text(ctx, source_file(program, object->file)));
    json_put(ctx, to, "state", json_string(state_name(defence->state)));
    json_put(ctx, to, "placement", json_string(placement_of(plan, index)));
    json_put(ctx, to, "evidence", json_text(ctx, evidence_of(rewrite, index)));
    json_put(ctx, to, "group", group == NONE ? json_null() : json_integer(group));
    json_defence(ctx, to, defence, references);
    uint64_t slack = guard_slack(plan, index);
    json_put(ctx, to, "slack", slack == UINT64_MAX ? json_null() : json_integer((json_int_t)slack));
    json_reason(ctx, to, program, &doubt);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct explanation *explanation = result;
    const struct program *program = &explanation->rewrite->program;
    summary_view.json(ctx, root, explanation->rewrite);
    const address_vec *references = find_bounded_references(ctx, explanation->rewrite);
    json_t *globals = json_put(ctx, root, "globals", json_array());
    EACH(const uint32_t, index, &explanation->objects)
        json_global(ctx, json_add(ctx, globals, json_object()), explanation->rewrite, *index,
                    &references[*index]);
    json_t *functions = json_put(ctx, root, "functions", json_array());
    EACH(const uint32_t, index, &explanation->functions) {
        const struct function *function = &program->functions.at[*index];
        json_t *to = json_add(ctx, functions, json_object());
        json_put(ctx, to, "name", json_text(ctx, function_name(ctx, function)));
        json_put(ctx, to, "address", json_address(function->start));
        json_put(ctx, to, "size", json_integer((json_int_t)(function->end - function->start)));
        json_put(ctx, to, "checked", json_boolean(!function->unchecked.reason));
        json_reason(ctx, to, program, doubt_of_function(function));
    }
}

const struct view explain_view = {.kind = "explain", .text = text, .json = json};
