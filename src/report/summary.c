#include "report/summary.h"

#include <inttypes.h>

#include "analyze/input/names.h"
#include "layout/guards.h"
#include "report/table.h"
#include "support/text.h"

struct totals {
    size_t globals[GLOBAL_PINNED + 1];
    size_t moved, inferred; /* Of the protected ones. */
    size_t bounded;         /* Of the others. */
    size_t curable;         /* Globals that exact evidence would protect. */
    size_t functions, checked;
    uint64_t code, checked_code;
};

const char *state_name(enum global_state state)
{
    return state == GLOBAL_PROTECTED ? "protected" : state == GLOBAL_GROUPED ? "grouped" : "pinned";
}

struct doubt doubt_of(const struct plan *plan, uint32_t object)
{
    const struct object *it = &plan->program->objects.at[object];
    if (plan->group_of[object] == NONE || plan_moves_alone(plan, object))
        return it->pinned;
    return it->joined.reason ? it->joined : it[-1].joined;
}

const char *doubt_text(const struct doubt *doubt)
{
    return doubt->detail ? doubt->detail : reason_text(doubt->reason)->text;
}

static struct totals count(const struct rewrite *rewrite)
{
    const struct program *program = &rewrite->program;
    struct totals totals = {.functions = program->functions.count};
    for (uint32_t i = 0; i < program->objects.count; i++) {
        const struct defence *defence = &rewrite->protection.of[i];
        totals.globals[defence->state]++;
        if (defence->state == GLOBAL_PROTECTED) {
            totals.moved += rewrite->plan.group_of[i] != NONE;
            totals.inferred += defence->is_inferred;
            continue;
        }
        totals.bounded += defence->has_bounds;
        totals.curable += reason_text(doubt_of(&rewrite->plan, i).reason)->remedy ==
                          reason_text(REASON_UNPROVEN)->remedy;
    }
    EACH(const struct function, function, &program->functions) {
        totals.code += function->end - function->start;
        totals.checked += !function->unchecked.reason;
        totals.checked_code += function->unchecked.reason ? 0 : function->end - function->start;
    }
    return totals;
}

static const char *advice(struct context *ctx, const struct totals *totals)
{
    const char *remedy = reason_text(REASON_UNPROVEN)->remedy;
    if (totals->curable)
        return context_format(ctx, "To protect %zu more, %s.", totals->curable, remedy);
    return totals->inferred ? context_format(ctx, "For exact evidence, %s.", remedy) : NULL;
}

/* What a host that was not built with ASan needs in order to load a library. */
static const char *host_environment(struct context *ctx, const struct rewrite *rewrite)
{
    if (!rewrite->program.is_library || !rewrite->runtime.library)
        return NULL;
    return context_format(ctx, "LD_PRELOAD=%s ASAN_OPTIONS=" ASAN_DEFAULT_OPTIONS,
                          text_shell_word(ctx, rewrite->runtime.library));
}

static const char *unmet_text(struct context *ctx, const struct rewrite *rewrite,
                              const struct unmet_requirement *unmet)
{
    if (unmet->object == NONE)
        return context_format(ctx, "no global matches '%s'", unmet->pattern);
    struct doubt doubt = doubt_of(&rewrite->plan, unmet->object);
    return context_format(
        ctx, "'%s' is %s: %s", source_name(ctx, rewrite->program.objects.at[unmet->object].name),
        state_name(rewrite->protection.of[unmet->object].state), doubt_text(&doubt));
}

static const char *kept_text(struct context *ctx, const struct rewrite *rewrite)
{
    enum {
        MOST_SHOWN = 12
    };
    struct buffer names = {.ctx = ctx};
    for (size_t i = 0; i < MIN(rewrite->kept.count, MOST_SHOWN); i++)
        buffer_printf(&names, "%s%s", i ? " " : "", rewrite->kept.at[i].section->name);
    if (rewrite->kept.count > MOST_SHOWN)
        buffer_printf(&names, " and %zu more", rewrite->kept.count - MOST_SHOWN);
    return rewrite->kept.count ? buffer_text(&names) : "no section";
}

static void row(struct buffer *out, const char *title, const char *value)
{
    buffer_printf(out, "  %-10s %s\n", title, text_printable(out->ctx, value));
}

static const char *guards_text(struct context *ctx, const struct plan *plan)
{
    const bool is_before = plan->guards == GUARDS_BEFORE;
    size_t loose = 0;
    uint64_t total = 0;
    EACH(const struct group, group, &plan->groups) {
        uint64_t slack = guard_slack(plan, is_before ? group->first : group->last);
        loose += slack != 0;
        total += slack;
    }
    return context_format(ctx,
                          "%zu %s globals, %zu of them with slack (%" PRIu64 " bytes unguarded)",
                          plan->groups.count, is_before ? "before" : "after", loose, total);
}

static void text_rows(struct buffer *out, const struct rewrite *rewrite,
                      const struct totals *totals)
{
    struct context *ctx = out->ctx;
    const struct runtime_choice *runtime = &rewrite->runtime;
    const char *remark = runtime->why ? runtime->why : runtime->library;
    row(out, "runtime",
        remark ? context_format(ctx, "%s (%s)", runtime->kind->name, remark) : runtime->kind->name);
    row(out, "globals",
        context_format(ctx, "%zu protected (%zu moved, %zu in place), %zu grouped, %zu pinned",
                       totals->globals[GLOBAL_PROTECTED], totals->moved,
                       totals->globals[GLOBAL_PROTECTED] - totals->moved,
                       totals->globals[GLOBAL_GROUPED], totals->globals[GLOBAL_PINNED]));
    if (totals->bounded)
        row(out, "bounds",
            context_format(ctx, "catch most overflows of %zu of the grouped and pinned globals",
                           totals->bounded));
    unsigned permille = (unsigned)(1000 * totals->checked_code / MAX(totals->code, 1));
    if (rewrite->plan.guards)
        row(out, "guards", guards_text(ctx, &rewrite->plan));
    if (runtime->kind->shadow != SHADOW_NONE)
        row(out, "functions",
            context_format(ctx, "%zu of %zu checked, %u.%u%% of the code", totals->checked,
                           totals->functions, permille / 10, permille % 10));
    row(out, "kept", kept_text(ctx, rewrite));
    if (rewrite->output)
        row(out, "size",
            context_format(
                ctx, "file %s -> %s, memory %s -> %s", text_size(ctx, rewrite->image->file->size),
                text_size(ctx, rewrite->output_size), text_size(ctx, image_memory(rewrite->image)),
                text_size(ctx, rewrite->output_memory)));
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    struct context *ctx = out->ctx;
    const struct rewrite *rewrite = result;
    const struct totals totals = count(rewrite);
    const char *hint = advice(ctx, &totals), *environment = host_environment(ctx, rewrite);
    buffer_printf(out, "%s: %s\n",
                  text_printable(ctx, rewrite->output ? rewrite->output : rewrite->input),
                  rewrite->output ? "rewritten and verified" : "what a rewrite would do");
    text_rows(out, rewrite, &totals);
    if (hint)
        write_line(out, style, TINT_NONE, hint);
    if (environment && rewrite->output)
        buffer_printf(out, "A host that does not use ASan itself must start with:\n  %s\n",
                      text_printable(ctx, environment));
    EACH(const struct unmet_requirement, unmet, &rewrite->unmet)
        write_line(out, style, TINT_RED,
                   text_printable(ctx, context_format(ctx, "--require is not met: %s",
                                                      unmet_text(ctx, rewrite, unmet))));
}

static void put_count(struct context *ctx, json_t *object, const char *key, uint64_t value)
{
    json_put(ctx, object, key, json_integer((json_int_t)value));
}

static void json_totals(struct context *ctx, json_t *object, const struct totals *totals)
{
    for (enum global_state state = GLOBAL_PROTECTED; state <= GLOBAL_PINNED; state++)
        put_count(ctx, object, state_name(state), totals->globals[state]);
    put_count(ctx, object, "moved", totals->moved);
    put_count(ctx, object, "in_place", totals->globals[GLOBAL_PROTECTED] - totals->moved);
    put_count(ctx, object, "bounded", totals->bounded);
    put_count(ctx, object, "inferred", totals->inferred);
    put_count(ctx, object, "functions", totals->functions);
    put_count(ctx, object, "checked_functions", totals->checked);
    put_count(ctx, object, "code_bytes", totals->code);
    put_count(ctx, object, "checked_code_bytes", totals->checked_code);
}

static void json_output(struct context *ctx, json_t *root, const struct rewrite *rewrite)
{
    json_put(ctx, root, "output", json_text(ctx, rewrite->output));
    json_t *size = json_put(ctx, root, "size", json_object());
    put_count(ctx, size, "input_file", rewrite->image->file->size);
    put_count(ctx, size, "output_file", rewrite->output_size);
    put_count(ctx, size, "input_memory", image_memory(rewrite->image));
    put_count(ctx, size, "output_memory", rewrite->output_memory);
    put_count(ctx, root, "checks", rewrite->copies.sites.count);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct rewrite *rewrite = result;
    const struct totals totals = count(rewrite);
    json_put(ctx, root, "input", json_text(ctx, rewrite->input));
    if (rewrite->output)
        json_output(ctx, root, rewrite);
    json_t *runtime = json_put(ctx, root, "runtime", json_object());
    json_put(ctx, runtime, "name", json_string(rewrite->runtime.kind->name));
    json_put(ctx, runtime, "library", json_text(ctx, rewrite->runtime.library));
    json_put(ctx, runtime, "why", json_text(ctx, rewrite->runtime.why));
    json_put(ctx, runtime, "host_environment", json_text(ctx, host_environment(ctx, rewrite)));
    json_totals(ctx, json_put(ctx, root, "totals", json_object()), &totals);
    json_put(ctx, root, "advice", json_text(ctx, advice(ctx, &totals)));
    json_t *kept = json_put(ctx, root, "kept_sections", json_array());
    EACH(const struct kept_section, section, &rewrite->kept) {
        json_t *object = json_add(ctx, kept, json_object());
        json_put(ctx, object, "name", json_text(ctx, section->section->name));
        json_put(ctx, object, "reason", json_text(ctx, section->reason));
    }
    json_t *list = json_put(ctx, root, "unmet", json_array());
    EACH(const struct unmet_requirement, unmet, &rewrite->unmet) {
        json_t *object = json_add(ctx, list, json_object());
        json_put(ctx, object, "pattern", json_text(ctx, unmet->pattern));
        json_put(ctx, object, "message", json_text(ctx, unmet_text(ctx, rewrite, unmet)));
    }
}

const struct view summary_view = {.kind = "rewrite", .text = text, .json = json};
