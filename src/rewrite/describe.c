#include "rewrite/describe.h"

#include <inttypes.h>

#include "analyze/names.h"
#include "layout/guards.h"
#include "records/sections.h"
#include "support/text.h"

static enum result_state state_of(const struct defence *defence)
{
    return defence->state == GLOBAL_PROTECTED ? STATE_PROTECTED
           : defence->state == GLOBAL_GROUPED ? STATE_GROUPED
                                              : STATE_PINNED;
}

/* Why a global stays in place, else why it is grouped; or no reason. */
static struct doubt doubt_of(const struct plan *plan, uint32_t object)
{
    const struct doubt *joined = &plan->program->joined[object];
    if (plan->group_of[object] == NONE || plan_moves_alone(plan, object))
        return plan->pinned[object];
    return joined->all ? *joined : joined[-1];
}

/* Why a function is unchecked, else why it is checked only in part; or no reason. */
static struct doubt doubt_of_function(const struct rewrite *rewrite,
                                      const struct function *function)
{
    if (!function_is_checked(&rewrite->program, function))
        return *why_unchecked(&rewrite->program, function);
    struct doubt doubt = function->skipped;
    const uint64_t jump = addresses_next(&rewrite->case_maps.lost, function->start);
    if (jump < function->end)
        doubt_raise(&doubt, REASON_LOST_SWITCH, jump);
    return doubt;
}

static struct rewrite_totals count(const struct rewrite *rewrite)
{
    const struct program *program = &rewrite->program;
    struct rewrite_totals totals = {.functions = program->code->functions.count,
                                    .thread_locals = rewrite->protection.thread_locals.count,
                                    .literals.in_ranges = rewrite->protection.texts.count};
    for (uint32_t i = 0; i < program->objects->count; i++) {
        const struct defence *defence = &rewrite->protection.of[i];
        if (program->objects->at[i].is_literal) {
            totals.literals.with_redzone += defence->redzone != 0;
            totals.literals.with_bounds += !defence->redzone && defence->has_bounds;
            continue;
        }
        totals.globals[state_of(defence)]++;
        if (defence->state == GLOBAL_PROTECTED) {
            totals.moved += rewrite->plan.group_of[i] != NONE;
            totals.inferred += defence->is_inferred;
            continue;
        }
        totals.bounded += defence->has_bounds;
        totals.curable += reason_text(doubt_of(&rewrite->plan, i).reason)->remedy ==
                          reason_text(REASON_UNPROVEN)->remedy;
    }
    EACH(const struct function, function, &program->code->functions) {
        totals.code += function->end - function->start;
        totals.checked += function_is_checked(program, function);
        totals.checked_code +=
            function_is_checked(program, function) ? function->end - function->start : 0;
    }
    if (program->image->is_stripped)
        totals.code += program->code->unread_bytes;
    return totals;
}

static struct guard_totals count_guards(const struct plan *plan)
{
    if (!plan->guards)
        return (struct guard_totals){0};
    struct guard_totals guards = {true, plan->guards == GUARDS_BEFORE, .count = plan->groups.count};
    EACH(const struct group, group, &plan->groups) {
        uint64_t slack = guard_slack(plan, guards.are_before ? group->first : group->last);
        guards.loose += slack != 0;
        guards.slack += slack;
    }
    return guards;
}

static const char *function_name(struct context *ctx, const struct function *function)
{
    return function->name ? text_demangled(ctx, function->name)
                          : context_format(ctx, "%#" PRIx64, function->start);
}

static const char *unchecked_use_text(const struct rewrite *rewrite, uint32_t insn)
{
    const struct function *function = function_of(rewrite->program.code, insn);
    const struct doubt *doubt = why_unchecked(&rewrite->program, function);
    return context_format(rewrite->ctx, "yet '%s' uses it unchecked, since %s",
                          function_name(rewrite->ctx, function),
                          !doubt->all     ? "the ignore list names a function inlined there"
                          : doubt->detail ? doubt->detail
                                          : reason_text(doubt->reason)->text);
}

static struct unmet_result describe_unmet(const struct rewrite *rewrite,
                                          const struct unmet_requirement *unmet)
{
    if (unmet->object == NONE)
        return (struct unmet_result){.pattern = unmet->pattern};
    const struct doubt doubt = doubt_of(&rewrite->plan, unmet->object);
    return (struct unmet_result){
        .pattern = unmet->pattern,
        .global = source_name(rewrite->ctx, rewrite->program.objects->at[unmet->object].name),
        .state = state_of(&rewrite->protection.of[unmet->object]),
        .why = unmet->unchecked_use != NONE ? unchecked_use_text(rewrite, unmet->unchecked_use)
               : doubt.detail               ? doubt.detail
                                            : reason_text(doubt.reason)->text,
    };
}

static void list_kept_sections(const struct rewrite *rewrite, struct rewrite_result *result)
{
    const struct plan_options options = {.keep_sections = rewrite->options.keep_sections};
    EACH(const struct section, section, &rewrite->program.image->sections) {
        if (!section->size || !section_holds_data(section))
            continue;
        const char *reason = section_keep_reason(section);
        reason = reason ? reason : plan_keep_reason(&options, section);
        if (reason)
            PUSH(rewrite->ctx, &result->kept, (struct kept_section){section->name, reason});
    }
}

struct rewrite_result *rewrite_summarize(const struct rewrite *rewrite)
{
    const struct runtime_choice *runtime = &rewrite->runtime;
    struct rewrite_result *result = NEW(rewrite->ctx, struct rewrite_result, 1);
    *result = (struct rewrite_result){
        .input = rewrite->input,
        .output = rewrite->output,
        .is_stripped = rewrite->program.image->is_stripped,
        .finds_nothing = !rewrite->program.objects->count && !runtime->kind->asan,
        .runtime = {runtime->kind->name, runtime->library, runtime->why,
                    runtime->kind->shadow != SHADOW_NONE, runtime->preload},
        .totals = count(rewrite),
        .guards = count_guards(&rewrite->plan),
        .evidence_remedy = rewrite->evidence_remedy ? rewrite->evidence_remedy
                                                    : reason_text(REASON_UNPROVEN)->remedy,
        .input_size = rewrite->program.image->file->size,
        .input_memory = image_memory(rewrite->program.image),
        .output_size = rewrite->output_size,
        .output_memory = rewrite->output_memory,
        .check_count = rewrite->copies.site_count,
    };
    list_kept_sections(rewrite, result);
    EACH(const struct unmet_requirement, unmet, &rewrite->unmet)
        PUSH(rewrite->ctx, &result->unmet, describe_unmet(rewrite, unmet));
    return result;
}

/* The instruction or pointer at an address, by the function, global or section that holds it. */
static const char *place_text(struct context *ctx, const struct program *program, uint64_t site)
{
    const struct function *function = function_at(program->code, site);
    const struct object *object = object_at(program->objects, site);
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

/* By object: the instructions whose address is taken to mean it before any access shows so. */
static address_vec *find_bounded_references(struct context *ctx, const struct rewrite *rewrite)
{
    const struct bounds *bounds = &rewrite->bounds;
    address_vec *sites = NEW(ctx, address_vec, rewrite->program.objects->count);
    for (size_t i = 0; i < bounds->accesses.count; i++) {
        const struct bounds_check *check = &bounds->checks.at[bounds->roots.count + i];
        if (check->kind == BOUNDS_REFERENCE && check->global != NONE &&
            !(check->flags & BOUNDS_CONSTANT))
            PUSH(ctx, &sites[check->global],
                 rewrite->program.references->at[bounds->accesses.at[i].reference].site);
    }
    for (size_t i = 0; i < rewrite->program.objects->count; i++)
        addresses_sort(&sites[i]);
    return sites;
}

static struct reason_result describe_reason(enum reason reason)
{
    const struct reason_text *words = reason_text(reason);
    return (struct reason_result){reason ? words->code : NULL, words->text, words->remedy};
}

/* Adds the reason to `shown`. */
static struct cause describe_doubt(const struct rewrite *rewrite, const struct doubt *doubt,
                                   reason_set *shown)
{
    *shown |= REASON_BIT(doubt->reason);
    return (struct cause){describe_reason(doubt->reason), doubt->detail, doubt->site,
                          doubt->site ? place_text(rewrite->ctx, &rewrite->program, doubt->site)
                                      : NULL};
}

static struct global_result describe_global(const struct rewrite *rewrite, uint32_t index,
                                            address_vec references, reason_set *shown)
{
    const struct plan *plan = &rewrite->plan;
    const struct object *object = &rewrite->program.objects->at[index];
    const struct defence *defence = &rewrite->protection.of[index];
    const struct doubt doubt = doubt_of(plan, index);
    return (struct global_result){
        .name = source_name(rewrite->ctx, object->name),
        .symbol = object->name,
        .section = rewrite->program.image->sections.at[object->section].name,
        .source = source_file(&rewrite->program, object->file),
        .address = object->start,
        .size = object->end - object->start,
        .redzone = defence->redzone,
        .slack = guard_slack(plan, index),
        .group = plan->group_of[index] == NONE ? NO_GROUP : plan->group_of[index],
        .state = state_of(defence),
        .has_bounds = defence->has_bounds,
        .has_pointer_bounds = defence->has_pointer_bounds,
        .is_lent = defence->is_lent,
        .is_inferred = defence->is_inferred,
        .bounded_references = references,
        .cause = describe_doubt(rewrite, &doubt, shown),
    };
}

static struct function_result describe_function(const struct rewrite *rewrite,
                                                const struct function *function, reason_set *shown)
{
    const struct program *program = &rewrite->program;
    const struct doubt doubt = doubt_of_function(rewrite, function);
    return (struct function_result){
        .name = function_name(rewrite->ctx, function),
        .address = function->start,
        .size = function->end - function->start,
        .is_checked = function_is_checked(program, function),
        .cause = describe_doubt(rewrite, &doubt, shown),
    };
}

int rewrite_explain(const struct rewrite *rewrite, const char *glob,
                    struct explanation *explanation)
{
    struct context *ctx = rewrite->ctx;
    const struct program *program = &rewrite->program;
    *explanation = (struct explanation){.summary = rewrite_summarize(rewrite)};
    reason_set shown = 0;

    index_vec objects = glob ? objects_matching(program, glob) : (index_vec){0};
    for (uint32_t i = 0; !glob && i < program->objects->count; i++)
        if (!program->objects->at[i].is_literal)
            PUSH(ctx, &objects, i);
    const address_vec *references = find_bounded_references(ctx, rewrite);
    EACH(const uint32_t, index, &objects)
        PUSH(ctx, &explanation->globals,
             describe_global(rewrite, *index, references[*index], &shown));
    EACH(const struct function, function, &program->code->functions) {
        const struct doubt doubt = doubt_of_function(rewrite, function);
        if (glob ? function->name && name_matches(ctx, glob, function->name)
                 : doubt.all && !doubt_has(&doubt, REASON_NO_CHECKS))
            PUSH(ctx, &explanation->functions, describe_function(rewrite, function, &shown));
    }
    for (enum reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (shown & REASON_BIT(reason))
            PUSH(ctx, &explanation->reasons, describe_reason(reason));

    if (glob && !explanation->globals.count && !explanation->functions.count)
        return fail(ctx, ERR_USAGE, "%s: no global or function matches '%s'; try '*%s*'",
                    rewrite->input, glob, glob);
    return 0;
}
