#include "report/summary.h"

#include <inttypes.h>

#include "report/table.h"
#include "runtime/abi.h"
#include "support/text.h"

const char *state_name(enum result_state state)
{
    return state == STATE_PROTECTED ? "protected" : state == STATE_GROUPED ? "grouped" : "pinned";
}

const char stripped_advice[] =
    "A stripped file names only the globals that it exports. For the others, and for function "
    "names and lines in reports, install its -dbgsym or -debuginfo package, give --debug-file, or "
    "set DEBUGINFOD_URLS.";

const char *checked_share(struct context *ctx, const struct rewrite_totals *totals)
{
    unsigned permille = (unsigned)(1000 * totals->checked_code / MAX(totals->code, 1));
    return context_format(ctx, "%u.%u%%", permille / 10, permille % 10);
}

static const char *advice(struct context *ctx, const struct rewrite_result *summary)
{
    const struct rewrite_totals *totals = &summary->totals;
    const char *remedy = summary->evidence_remedy;
    if (summary->is_stripped)
        return summary->finds_nothing ? context_format(ctx,
                                                       "Nothing will be found: this runtime checks "
                                                       "only globals, and none has a name. %s",
                                                       stripped_advice)
                                      : stripped_advice;
    if (totals->curable)
        return context_format(ctx, "To protect %zu more, %s.", totals->curable, remedy);
    return totals->inferred ? context_format(ctx, "For exact evidence, %s.", remedy) : NULL;
}

/* What a host that was not built with ASan needs in order to load a library. */
static const char *host_environment(struct context *ctx, const struct rewrite_result *summary)
{
    if (!summary->runtime.preload)
        return NULL;
    return context_format(ctx, "LD_PRELOAD=%s ASAN_OPTIONS=" ASAN_DEFAULT_OPTIONS,
                          text_shell_word(ctx, summary->runtime.preload));
}

static const char *unmet_text(struct context *ctx, const struct unmet_result *unmet)
{
    if (!unmet->global)
        return context_format(ctx, "no global matches '%s'", unmet->pattern);
    return context_format(ctx, "'%s' is %s: %s", unmet->global, state_name(unmet->state),
                          unmet->why);
}

static const char *kept_text(struct context *ctx, const struct rewrite_result *summary)
{
    enum {
        MOST_SHOWN = 12
    };
    struct buffer names = {.ctx = ctx};
    for (size_t i = 0; i < MIN(summary->kept.count, MOST_SHOWN); i++)
        buffer_printf(&names, "%s%s", i ? " " : "", summary->kept.at[i].name);
    if (summary->kept.count > MOST_SHOWN)
        buffer_printf(&names, " and %zu more", summary->kept.count - MOST_SHOWN);
    return summary->kept.count ? buffer_text(&names) : "no section";
}

static void row(struct buffer *out, const char *title, const char *value)
{
    buffer_printf(out, "  %-10s %s\n", title, text_printable(out->ctx, value));
}

static const char *guards_text(struct context *ctx, const struct guard_totals *guards)
{
    return context_format(
        ctx, "%zu %s globals, %zu of them with slack (%" PRIu64 " bytes unguarded)", guards->count,
        guards->are_before ? "before" : "after", guards->loose, guards->slack);
}

static void text_rows(struct buffer *out, const struct rewrite_result *summary)
{
    struct context *ctx = out->ctx;
    const struct rewrite_totals *totals = &summary->totals;
    const char *remark = summary->runtime.why ? summary->runtime.why : summary->runtime.library;
    row(out, "runtime",
        remark ? context_format(ctx, "%s (%s)", summary->runtime.name, remark)
               : summary->runtime.name);
    row(out, "globals",
        context_format(ctx, "%zu protected (%zu moved, %zu in place), %zu grouped, %zu pinned",
                       totals->globals[STATE_PROTECTED], totals->moved,
                       totals->globals[STATE_PROTECTED] - totals->moved,
                       totals->globals[STATE_GROUPED], totals->globals[STATE_PINNED]));
    if (totals->bounded)
        row(out, "bounds",
            context_format(ctx, "catch most overflows of %zu of the grouped and pinned globals",
                           totals->bounded));
    if (totals->literals.with_redzone + totals->literals.with_bounds + totals->literals.in_ranges)
        row(out, "literals",
            context_format(ctx,
                           "%zu with a redzone, %zu with bounds, %zu checked only in libc ranges",
                           totals->literals.with_redzone, totals->literals.with_bounds,
                           totals->literals.in_ranges));
    if (totals->thread_locals)
        row(out, "per thread",
            context_format(ctx, "%zu with bounds where the code shows their address",
                           totals->thread_locals));
    if (summary->guards.are_used)
        row(out, "guards", guards_text(ctx, &summary->guards));
    if (summary->runtime.has_checks)
        row(out, "functions",
            context_format(ctx, "%zu of %zu checked, %s of the code", totals->checked,
                           totals->functions, checked_share(ctx, totals)));
    row(out, "kept", kept_text(ctx, summary));
    if (summary->output)
        row(out, "size",
            context_format(
                ctx, "file %s -> %s, memory %s -> %s", text_size(ctx, summary->input_size),
                text_size(ctx, summary->output_size), text_size(ctx, summary->input_memory),
                text_size(ctx, summary->output_memory)));
}

void text_unchecked_libraries(struct buffer *out, const string_vec *libraries)
{
    if (libraries->count)
        buffer_printf(out, "Libraries that remain unchecked\n");
    EACH(const char *const, library, libraries)
        buffer_printf(out, "  %s%s\n", text_printable(out->ctx, *library),
                      **library == '/' ? "" : " (not found)");
}

void text_unmet(struct buffer *out, const unmet_result_vec *all, const struct text_style *style)
{
    struct context *ctx = out->ctx;
    EACH(const struct unmet_result, unmet, all)
        write_line(out, style, TINT_RED,
                   text_printable(ctx, context_format(ctx, "--require is not met: %s",
                                                      unmet_text(ctx, unmet))));
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    struct context *ctx = out->ctx;
    const struct rewrite_result *summary = result;
    const char *hint = advice(ctx, summary), *environment = host_environment(ctx, summary);
    buffer_printf(out, "%s: %s\n",
                  text_printable(ctx, summary->output ? summary->output : summary->input),
                  summary->output ? "rewritten and verified" : "what a rewrite would do");
    text_rows(out, summary);
    if (hint)
        write_line(out, style, TINT_NONE, hint);
    if (environment && summary->output)
        buffer_printf(out, "A host that does not use ASan itself must start with:\n  %s\n",
                      text_printable(ctx, environment));
    text_unchecked_libraries(out, &summary->unchecked_libraries);
    text_unmet(out, &summary->unmet, style);
}

static void put_count(struct context *ctx, json_t *object, const char *key, uint64_t value)
{
    json_put(ctx, object, key, json_integer((json_int_t)value));
}

void json_totals(struct context *ctx, json_t *parent, const struct rewrite_totals *totals)
{
    json_t *object = json_put(ctx, parent, "totals", json_object());
    for (enum result_state state = STATE_PROTECTED; state <= STATE_PINNED; state++)
        put_count(ctx, object, state_name(state), totals->globals[state]);
    put_count(ctx, object, "moved", totals->moved);
    put_count(ctx, object, "in_place", totals->globals[STATE_PROTECTED] - totals->moved);
    put_count(ctx, object, "bounded", totals->bounded);
    put_count(ctx, object, "inferred", totals->inferred);
    put_count(ctx, object, "literals_with_redzone", totals->literals.with_redzone);
    put_count(ctx, object, "literals_with_bounds", totals->literals.with_bounds);
    put_count(ctx, object, "literals_in_ranges", totals->literals.in_ranges);
    put_count(ctx, object, "thread_locals", totals->thread_locals);
    put_count(ctx, object, "functions", totals->functions);
    put_count(ctx, object, "checked_functions", totals->checked);
    put_count(ctx, object, "code_bytes", totals->code);
    put_count(ctx, object, "checked_code_bytes", totals->checked_code);
}

void json_unchecked_libraries(struct context *ctx, json_t *root, const string_vec *libraries)
{
    json_t *list = json_put(ctx, root, "unchecked_libraries", json_array());
    EACH(const char *const, library, libraries)
        json_add(ctx, list, json_text(ctx, *library));
}

void json_unmet(struct context *ctx, json_t *root, const unmet_result_vec *all)
{
    json_t *list = json_put(ctx, root, "unmet", json_array());
    EACH(const struct unmet_result, unmet, all) {
        json_t *object = json_add(ctx, list, json_object());
        json_put(ctx, object, "pattern", json_text(ctx, unmet->pattern));
        json_put(ctx, object, "message", json_text(ctx, unmet_text(ctx, unmet)));
    }
}

static void json_output(struct context *ctx, json_t *root, const struct rewrite_result *summary)
{
    json_put(ctx, root, "output", json_text(ctx, summary->output));
    json_t *size = json_put(ctx, root, "size", json_object());
    put_count(ctx, size, "input_file", summary->input_size);
    put_count(ctx, size, "output_file", summary->output_size);
    put_count(ctx, size, "input_memory", summary->input_memory);
    put_count(ctx, size, "output_memory", summary->output_memory);
    put_count(ctx, root, "checks", summary->check_count);
    if (summary->is_in_place)
        json_unchecked_libraries(ctx, root, &summary->unchecked_libraries);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct rewrite_result *summary = result;
    json_put(ctx, root, "input", json_text(ctx, summary->input));
    if (summary->output)
        json_output(ctx, root, summary);
    json_t *runtime = json_put(ctx, root, "runtime", json_object());
    json_put(ctx, runtime, "name", json_string(summary->runtime.name));
    json_put(ctx, runtime, "library", json_text(ctx, summary->runtime.library));
    json_put(ctx, runtime, "why", json_text(ctx, summary->runtime.why));
    json_put(ctx, runtime, "host_environment", json_text(ctx, host_environment(ctx, summary)));
    json_put(ctx, root, "stripped", json_boolean(summary->is_stripped));
    json_totals(ctx, root, &summary->totals);
    json_put(ctx, root, "advice", json_text(ctx, advice(ctx, summary)));
    json_t *kept = json_put(ctx, root, "kept_sections", json_array());
    EACH(const struct kept_section, section, &summary->kept) {
        json_t *object = json_add(ctx, kept, json_object());
        json_put(ctx, object, "name", json_text(ctx, section->name));
        json_put(ctx, object, "reason", json_text(ctx, section->reason));
    }
    json_unmet(ctx, root, &summary->unmet);
}

const struct view summary_view = {.kind = "rewrite", .text = text, .json = json};
